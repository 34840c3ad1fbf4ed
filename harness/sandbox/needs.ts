import { existsSync, readdirSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import which from "which";
import { callerPath } from "../model/paths.ts";
import type { Skip } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";

const found = new Map<string, string | undefined>();

/** Where a program is, on the caller's PATH or on the one given. */
export function findProgram(name: string, path: string = callerPath().join(delimiter)): string | undefined {
  const key = `${path}\0${name}`;
  if (!found.has(key)) found.set(key, which.sync(name, { path, nothrow: true }) ?? undefined);
  return found.get(key);
}

/** The suite's and the profile's folders of stand-ins, where they exist. */
export function standInFolders(suite: Suite): string[] {
  return [...new Set([suite.standInsDir, suite.profile.standIns ?? suite.standInsDir])].filter((dir) =>
    existsSync(dir),
  );
}

export function standInNames(suite: Suite): string[] {
  const names = standInFolders(suite).flatMap((dir) => readdirSync(dir).filter((name) => findProgram(name, dir)));
  return [...new Set(names)].sort();
}

/** Whether a check of this suite would find the program, without building the check's PATH. */
export function suiteHasProgram(suite: Suite): (name: string) => boolean {
  const supplied = new Set([
    ...Object.keys({ ...suite.config.commands, ...suite.profile.tools }),
    ...standInNames(suite),
  ]);
  return (name) => supplied.has(name) || findProgram(name) !== undefined;
}

/** A need with a slash is a file of the checkout; any other is a program. */
export function unmetNeed(
  needs: readonly string[],
  root: string,
  hasProgram: (name: string) => boolean,
): Skip | undefined {
  const files = needs.filter((need) => need.includes("/") && !existsSync(join(root, need)));
  if (files.length > 0) return { cause: "script", reason: `this checkout has no ${files.join(", ")}` };
  const tools = needs.filter((need) => !need.includes("/") && !hasProgram(need));
  return tools.length > 0 ? { cause: "tool", reason: `needs ${tools.join(", ")}` } : undefined;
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
