import { readFileSync, statSync } from "node:fs";
import { describeExit } from "../../model/check.ts";
import { LIMITS, megabytes } from "../../model/limits.ts";
import { codeOf } from "../../model/refusal.ts";
import type { SessionView, Sight } from "../../model/session.ts";
import { excerpt, plural } from "../../model/words.ts";
import { succeeded } from "../../sandbox/process.ts";

/** A file's text, or undefined when there is no such file. One that cannot be read is an error. */
export function readIfThere(path: string): string | undefined {
  try {
    const stat = statSync(path);
    // Reading a named pipe would never return.
    if (!stat.isFile()) throw new Error(`${path} is not a plain file`);
    if (stat.size > LIMITS.fileBytes) throw new Error(`${path} is over ${megabytes(LIMITS.fileBytes)}`);
    return readFileSync(path, "utf8");
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

export function filledLines(text = ""): string[] {
  return text.split(/\r?\n/).filter((line) => line.trim() !== "");
}

/** What a probe's command printed. Any other end than exit 0 is an error. */
export async function outputOf(view: SessionView, argv: string[], cwd?: string): Promise<string> {
  const { exit, output } = await view.run(argv, cwd);
  if (!succeeded(exit)) throw new Error(`${argv.join(" ")}: ${describeExit(exit)}: ${excerpt(output.trim(), 400)}`);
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
