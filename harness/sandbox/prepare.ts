import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { join as shellLine } from "shlex";
import { callerPath } from "../model/paths.ts";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { freshFolder } from "./folders.ts";
import { findProgram, locateCommand, standInFolders, standInNames } from "./needs.ts";
import type { TempRoot } from "./temp-root.ts";

/** What all the checks of one tree share. */
export interface PreparedCheckout {
  suite: Suite;
  temp: TempRoot;
  bash: string;
  path: string[];
  /** The folder on PATH with a script for each command and tool. */
  shims: string;
  /** The config's commands, with the checkout's files made absolute. */
  commands: Record<string, string[]>;
  standIns: string[];
}

const SHIMS = "commands";

/** Whether a path is the script of a command, for the checkout or for a clone of it. */
export function isShim({ temp }: PreparedCheckout, path: string): boolean {
  return dirname(path).startsWith(`${temp.dir}/${SHIMS}-`);
}

/** Call it after the build, whose output the config's commands may name. */
export function prepareCheckout(suite: Suite, temp: TempRoot): PreparedCheckout {
  const bash = findProgram("bash");
  if (!bash) throw new Refusal("bash is not on PATH, and checks cannot run without it");
  const commands = Object.fromEntries(
    Object.entries(suite.config.commands).map(([name, argv]) => [name, locateCommand(argv, suite.checkout)]),
  );
  const shims = freshFolder(temp.dir, SHIMS);
  for (const [name, argv] of Object.entries({ ...suite.profile.tools, ...commands })) {
    writeFileSync(join(shims, name), `#!${bash}\nexec ${shellLine(argv)} "$@"\n`, { mode: 0o755 });
  }
  const path = [...standInFolders(suite), shims, ...callerPath()];
  return { suite, temp, bash, path, shims, commands, standIns: standInNames(suite) };
}
