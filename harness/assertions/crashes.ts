import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { once } from "../model/once.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { escapePattern } from "../model/words.ts";

/** The shell library reads the same list. */
const LINES = readFileSync(join(PACKAGE_ROOT, "harness/api/crashes.txt"), "utf8")
  .split("\n")
  .filter((line) => line !== "" && !line.startsWith("#"));
const OF_BASH = LINES.filter((line) => line.startsWith("bash:")).map((line) => line.slice("bash:".length));

const patternsIn = once((locale: string): RegExp[] => [
  ...LINES.filter((line) => !line.startsWith("bash:")).map((line) => new RegExp(line)),
  ...[...OF_BASH.map((words) => `: ${words}`), ...translated(locale)].map(
    (words) => new RegExp(`[0-9]: [^\\n]*${escapePattern(words)}\\n`),
  ),
]);

/** The words by which an output shows a crash, if it does. */
export function crashIn(output: string): string | undefined {
  // No crash needs more of a line, and a pattern would be slow on it.
  const text = `\n${output.replace(/([^\n]{300})[^\n]{700,}([^\n]{300})/g, "$1$2")}\n`;
  const locale = process.env.LC_ALL || process.env.LC_MESSAGES || process.env.LANG || "C";
  for (const pattern of patternsIn(locale)) {
    const words = pattern.exec(text)?.[0];
    if (words) return words.trim().replaceAll("\n", " ");
  }
  return undefined;
}

/** Asks bash what it says in the check's language. */
function translated(locale: string): string[] {
  if (/^(C|POSIX|en)([._]|$)/.test(locale)) return [];
  const script = `printf '%s\\n' ${OF_BASH.map((words) => `$"%s: ${words}"`).join(" ")}`;
  const env = { PATH: process.env.PATH, LANG: locale, TEXTDOMAIN: "bash" };
  const lines = execFileSync(process.env.SHELL ?? "bash", ["-c", script], { env, encoding: "utf8", stdio: "pipe" });
  return lines.split("\n").flatMap((line) => line.split("%s").at(-1) || []);
}

/** Those of a timeout, "cannot run" and "not found", and what a shell makes of death by a signal. */
export function isCrashStatus(status: number): boolean {
  return [124, 126, 127].includes(status) || (status > 128 && status <= 192);
}
