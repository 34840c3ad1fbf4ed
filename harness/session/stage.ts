// What a trace puts in place before its agent starts: a user's workspace, and whatever its `setup` does.
import { mkdirSync, statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { copyTree } from "../model/copy-tree.ts";
import { describeExit } from "../model/exit.ts";
import { Refusal } from "../model/refusal.ts";
import type { SessionView } from "../model/session.ts";
import type { Suite } from "../model/suite.ts";
import { excerpt } from "../model/words.ts";
import { removeTree } from "../sandbox/folders.ts";
import { succeeded } from "../sandbox/process.ts";
import { outputOf, readIfThere } from "./predicates/probes.ts";

/** Both are as the trace has them, from the suite's folder. */
export interface Stage {
  workspace?: string;
  setup?: string;
}

export function stageFaults({ dir }: Suite, { workspace, setup }: Stage): string[] {
  const lacks = (path: string, kind: "isFile" | "isDirectory"): boolean =>
    !statSync(resolve(dir, path), { throwIfNoEntry: false })?.[kind]();
  return [
    ...(workspace && lacks(workspace, "isDirectory") ? [`"workspace": there is no folder ${workspace} in ${dir}`] : []),
    ...(setup && lacks(setup, "isFile") ? [`"setup": there is no file ${setup} in ${dir}`] : []),
  ];
}

/** Makes the workspace, if there is one, and points the view at it. */
export async function makeWorkspace(suite: Suite, { workspace }: Stage, view: SessionView, dir: string): Promise<void> {
  if (!workspace) return;
  const source = resolve(suite.dir, workspace);
  view.work = join(dir, "work", basename(source));
  mkdirSync(view.work, { recursive: true });
  copyTree(source, view.work, { links: "follow" });
  removeTree(join(view.work, ".git"));
  const git = (...args: string[]): Promise<string> => outputOf(view, ["git", ...args], view.work);
  await git("init", "--quiet", "--initial-branch=main");
  await git("add", "--all");
  await git("commit", "--quiet", "--allow-empty", "--message=Start");
}

/** It runs as a probe does, unobserved, so that what it starts earns no row. Returns what it printed. */
export async function runSetup(suite: Suite, setup: string, view: SessionView): Promise<string> {
  const file = resolve(suite.dir, setup);
  const text = readIfThere(file) ?? "";
  const shown = relative(suite.configDir, file);
  if (/^\uFEFF|\r\n/.test(text)) throw new Refusal(`${shown} has CRLF line ends or a byte order mark; save it without`);
  const runsItself = text.startsWith("#!") && (statSync(file).mode & 0o100) !== 0;
  const origin = view.project ? [`VERIFY_PROJECT_ORIGIN=${view.project.origin}`] : [];
  const { exit, output } = await view.run(
    ["env", ...origin, "bash", "-c", runsItself ? '"$0"' : 'bash "$0"', file],
    view.work,
  );
  if (succeeded(exit)) return output;
  throw new Refusal(`the setup ${shown} ended with ${describeExit(exit)}\n${excerpt(output, 2000)}`.trimEnd());
}
