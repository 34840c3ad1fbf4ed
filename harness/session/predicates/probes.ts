import { readFileSync, type Stats, statSync } from "node:fs";
import { describeExit } from "../../model/exit.ts";
import { LIMITS, megabytes } from "../../model/limits.ts";
import { codeOf } from "../../model/refusal.ts";
import type { SessionView, Sight } from "../../model/session.ts";
import { excerpt, plural } from "../../model/words.ts";
import { TRUNCATED } from "../../sandbox/capture.ts";
import { succeeded } from "../../sandbox/process.ts";

/** Undefined only when there is no such file. Any other failure, such as a folder that is closed to us, is an error. */
function unlessAbsent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

export function statIfThere(path: string): Stats | undefined {
  return unlessAbsent(() => statSync(path));
}

export function readIfThere(path: string): string | undefined {
  const stat = statIfThere(path);
  if (!stat) return undefined;
  // Reading a named pipe would never return.
  if (!stat.isFile()) throw new Error(`${path} is not a plain file`);
  if (stat.size > LIMITS.fileBytes) throw new Error(`${path} is over ${megabytes(LIMITS.fileBytes)}`);
  return unlessAbsent(() => readFileSync(path, "utf8"));
}

export function filledLines(text = ""): string[] {
  return text.split(/\r?\n/).filter((line) => line.trim() !== "");
}

/** What a probe's command printed. Any other end than exit 0 is an error. */
export async function outputOf(view: SessionView, argv: string[], cwd?: string): Promise<string> {
  const { exit, output } = await view.run(argv, cwd);
  if (!succeeded(exit)) throw new Error(`${argv.join(" ")}: ${describeExit(exit)}: ${excerpt(output.trim(), 400)}`);
  return whole(output);
}

/** What is not in a part of the output may be in the rest. */
export function whole(output: string): string {
  if (output.endsWith(TRUNCATED)) throw new Error(`it printed over ${megabytes(LIMITS.outputBytes)}`);
  return output;
}

export function atLeast(least: string | undefined, count: number, noun: string): Sight {
  return { holds: count >= Number(least), found: plural(count, noun) };
}

export function containing(text: string, wanted = ""): Sight {
  return { holds: text.includes(wanted), found: `it reads ${JSON.stringify(excerpt(text, 300))}` };
}

export function missing(what: string): Sight {
  return { holds: "missing", found: `there is no ${what}` };
}
