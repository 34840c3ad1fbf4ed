import { existsSync, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { join as shellLine } from "shlex";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { callerPath } from "./environment.ts";
import { freshFolder } from "./folders.ts";
import { findProgram, standInFolders, standInNames } from "./needs.ts";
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

/** Call it after the build, whose output the config's commands may name. */
export function prepareCheckout(suite: Suite, temp: TempRoot): PreparedCheckout {
  const bash = findProgram("bash");
  if (!bash) throw new Refusal("bash is not on PATH, and checks cannot run without it");
  const commands = Object.fromEntries(
    Object.entries(suite.config.commands).map(([name, argv]) => [name, locateCommand(argv, suite.checkout)]),
  );
  const shims = freshFolder(temp.dir, "commands");
  for (const [name, argv] of Object.entries({ ...suite.profile.tools, ...commands })) {
    writeFileSync(join(shims, name), `#!${bash}\nexec ${shellLine(argv)} "$@"\n`, { mode: 0o755 });
  }
  const path = [...standInFolders(suite), shims, ...callerPath()];
  return { suite, temp, bash, path, shims, commands, standIns: standInNames(suite) };
}

/**
 * A command is written relative to the checkout and run from a home. So its program, and each
 * argument that looks like a path and is one there, is made absolute. A plain word stays a word.
 */
export function locateCommand(argv: readonly string[], root: string): string[] {
  return argv.map((written, index) => {
    const word = written.replace(/\$\{VERIFY_ROOT\}/g, () => root);
    if (isAbsolute(word)) return word;
    if (index === 0 && word.includes("/")) return join(root, word);
    const program = index === 0 ? findProgram(word) : undefined;
    const looksLikePath = index === 0 || /[./]/.test(word);
    return program ?? (looksLikePath && existsSync(join(root, word)) ? join(root, word) : word);
  });
}
