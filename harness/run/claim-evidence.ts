// What a reviewer wants beside a claim, and the check did not ask to keep: its source, and the files that it read.
import { readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { LIMITS } from "../model/limits.ts";
import { once } from "../model/once.ts";
import { isWithin } from "../model/paths.ts";
import type { Claim, FileRead } from "../model/result.ts";
import { excerpt } from "../model/words.ts";
import { realPathOf } from "../usage/starts.ts";

const MOST_SOURCE_LINES = 12;
const MOST_FILES_A_CLAIM = 4;

/** The statement at each place where a claim was made. */
export function sourcesOf(claims: readonly Claim[], configDir: string): Record<string, string> | undefined {
  const linesOf = once((file) => {
    const stat = statSync(join(configDir, file), { throwIfNoEntry: false });
    return stat?.isFile() && stat.size <= LIMITS.shellBytes
      ? readFileSync(join(configDir, file), "utf8").split(/\r?\n/)
      : [];
  });
  const sources = [...new Set(claims.flatMap(({ at }) => at ?? []))].flatMap((at) => {
    const [, file = "", line] = /^(.*):(\d+)$/s.exec(at) ?? [];
    const statement = line && statementAt(linesOf(file), Number(line) - 1);
    return statement ? [[at, excerpt(statement, LIMITS.excerptCharacters)]] : [];
  });
  return sources.length > 0 ? Object.fromEntries(sources) : undefined;
}

/** A line, with those after it that are indented further. */
function statementAt(lines: readonly string[], first: number): string {
  const indentOf = (line: string): number => line.length - line.trimStart().length;
  const [head = "", ...rest] = lines.slice(first, first + MOST_SOURCE_LINES);
  const end = rest.findIndex((line) => indentOf(line) <= indentOf(head));
  return [head, ...(end < 0 ? rest : rest.slice(0, end))].map((line) => line.slice(indentOf(head))).join("\n");
}

/** Takes the files that one check's claims read, while there is room. A failed claim has room of its own. */
export function fileKeeper(
  { dir, home }: { dir: string; home: string },
  redact: (text: string) => string,
): (files: readonly FileRead[], ok: boolean) => FileRead[] | undefined {
  const room = { held: LIMITS.claimFilesBytes, failed: LIMITS.claimFilesBytes };
  return (files, ok) => {
    const side = ok ? "held" : "failed";
    // A file of the checkout or of the user may be a secret that no redactor knows.
    const own = files.filter(({ path }) => room[side] > 0 && isWithin(dir, realPathOf(path) ?? path));
    const kept = [...new Map(own.map((file) => [file.path, file])).values()]
      .slice(0, MOST_FILES_A_CLAIM)
      .map(({ path, text, isCut }) => {
        // Whole lines only, so that no part of a secret outlives redaction.
        const shown = redact(isCut ? text.slice(0, text.lastIndexOf("\n") + 1) : text);
        room[side] -= shown.length + 100;
        return { path: relative(home, path), text: shown, isCut };
      });
    return kept.length > 0 ? kept : undefined;
  };
}
