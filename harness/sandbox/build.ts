import { join } from "node:path";
import { describeExit } from "../model/exit.ts";
import { freshFolder } from "./folders.ts";
import { MARK_VARIABLE } from "./leftovers.ts";
import { runToEnd, succeeded } from "./process.ts";
import type { TempRoot } from "./temp-root.ts";

export type Built = { ok: true; output: string } | { ok: false; output: string; ending: string };

const BUILD_TIMEOUT_SEC = 3600;

/** Runs the config's `build` in a tree, with the caller's toolchain. */
export async function buildTree(command: string, root: string, temp: TempRoot, signal?: AbortSignal): Promise<Built> {
  // Inside a git hook these point at the caller's repository, whichever tree is being built.
  const toolchain = Object.entries(process.env).filter(
    ([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name),
  );
  const { watchFailures } = await import("./hidden-failure.ts");
  const { script, hidden } = watchFailures(command, join(freshFolder(temp.dir, "build"), "statuses"));
  const { exit, output } = await runToEnd({
    argv: ["bash", "-c", script],
    cwd: root,
    env: { ...Object.fromEntries(toolchain), [MARK_VARIABLE]: `${temp.mark}build.` },
    timeoutSec: BUILD_TIMEOUT_SEC,
    signal,
  });
  if (!succeeded(exit)) return { ok: false, output, ending: describeExit(exit) };
  const failure = hidden(0).find(({ by }) => by !== "a !");
  if (!failure) return { ok: true, output };
  const ending = `exit ${failure.status} in \`${failure.text}\`, hidden by ${failure.by}; add \`|| true\` if that part may fail`;
  return { ok: false, output, ending };
}
