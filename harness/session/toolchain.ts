import { appendFileSync, chmodSync, copyFileSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, join, resolve } from "node:path";
import { quote } from "shlex";
import type { SandboxPaths } from "../model/check.ts";
import { callerPath } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import { expand } from "../sandbox/environment.ts";
import { MARK_VARIABLE } from "../sandbox/leftovers.ts";
import { findProgram } from "../sandbox/needs.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import { prepareCheckout } from "../sandbox/prepare.ts";
import { without } from "./agents/agent.ts";
import type { Script } from "./rehearsal/script.ts";

/** Ends the mark of the session's processes, which tells them from those of a check that holds the session. */
export const SESSION_MARK = "session.";

function toolsDirOf({ checkout }: Suite): string {
  return resolve(process.env.VERIFY_TOOLS_DIR || join(checkout, ".tools"));
}

/** The folders that a pane has on PATH ahead of the caller's. */
function paneFolders(suite: Suite): string[] {
  const tools = toolsDirOf(suite);
  const extra = (process.env.VERIFY_PANE_PATH_EXTRA ?? "").split(delimiter).filter(Boolean);
  return [
    ...[tools, join(tools, "node_modules/.bin")].filter((dir) => existsSync(dir)),
    ...extra.map((dir) => resolve(dir)),
  ];
}

/** An agent or a terminal is never taken from among the stand-ins. */
export function findRealProgram(suite: Suite, name: string): string | undefined {
  return findProgram(name, [...paneFolders(suite), ...callerPath()].join(delimiter));
}

/** The environment of a session's panes: the check's own, aimed at the clone. */
export function paneEnvironment(
  prepared: PreparedCheckout,
  paths: SandboxPaths,
  root: string,
  script?: Script,
): Record<string, string> {
  const { suite } = prepared;
  const rehearsed = join(paths.dir, "rehearsal-stand-ins");
  mkdirSync(rehearsed);
  for (const [name, file] of Object.entries(script?.standIns ?? {})) {
    copyFileSync(file, join(rehearsed, name));
    chmodSync(join(rehearsed, name), 0o755);
  }
  // The config's commands must run the clone's scripts, not the checkout's.
  const caller = callerPath();
  const own = prepareCheckout({ ...suite, checkout: root }, prepared.temp).path.filter((dir) => !caller.includes(dir));
  const env: Record<string, string> = {
    LANG: "C.UTF-8",
    ...without(paths.env, /^(TMUX|TMUX_PANE|VERIFY_KEEP)$/),
    VERIFY_ROOT: root,
    PATH: [paths.standIns, ...(script ? [rehearsed] : []), ...own, ...paneFolders(suite), ...caller].join(delimiter),
    [MARK_VARIABLE]: paths.env[MARK_VARIABLE] + SESSION_MARK,
  };
  const settings = { ...suite.config.env.set, ...script?.env };
  for (const [name, template] of Object.entries(settings)) env[name] = expand(template, env);
  // The hook has taken in the config's own.
  if (paths.env.BASH_ENV) env.BASH_ENV = paths.env.BASH_ENV;
  // A worker's pane is a login shell, which would lose this PATH.
  writeFileSync(join(paths.userHome, ".profile"), `export PATH=${quote(env.PATH ?? "")}\n`);
  return env;
}

/** Gives the clone the checkout's `.tools`, which git does not carry. */
export function linkTools(suite: Suite, root: string): void {
  const [tools, link] = [toolsDirOf(suite), join(root, ".tools")];
  if (!existsSync(tools) || existsSync(link)) return;
  symlinkSync(tools, link);
  // An ignore rule for a folder does not match a link to one.
  if (existsSync(join(root, ".git/info"))) appendFileSync(join(root, ".git/info/exclude"), `\n/${basename(link)}\n`);
}
