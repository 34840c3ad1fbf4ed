// What `run --update` is going to write. Checks only ask for it, so it also works when they are confined.
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { placeOf } from "../model/lost.ts";
import { messageOf } from "../model/refusal.ts";
import { writeWhole } from "../model/write-whole.ts";
import { readText } from "../suite/text.ts";

/** Replaces a stretch of a file. */
export interface Rewrite {
  file: string;
  shown: string;
  /** The whole file as it was read; undefined when there was none. */
  source: string | undefined;
  from: number;
  to: number;
  /** The stretch's own text where a check agrees with it, since another that shares it may not. */
  text: string;
  line?: number;
}

export interface Rewritten {
  /** The places that changed. */
  written: string[];
  /** Why others did not. */
  refused: string[];
}

export function applyRewrites(rewrites: readonly Rewrite[]): Rewritten {
  const byFile = new Map<string, Rewrite[]>();
  for (const rewrite of rewrites) if (!byFile.get(rewrite.file)?.push(rewrite)) byFile.set(rewrite.file, [rewrite]);
  const done: Rewritten = { written: [], refused: [] };
  for (const [file, ofFile] of [...byFile].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const changes = agreedChanges(ofFile, done.refused);
    if (changes.length === 0) continue;
    try {
      rewriteFile(file, changes);
      done.written.push(...changes.map(({ shown, line }) => placeOf({ file: shown, line })));
    } catch (error) {
      done.refused.push(`${changes[0]?.shown}: ${messageOf(error)}`);
    }
  }
  return done;
}

function agreedChanges(rewrites: readonly Rewrite[], refused: string[]): Rewrite[] {
  const byStart = new Map<number, Rewrite[]>();
  for (const rewrite of rewrites) byStart.set(rewrite.from, [...(byStart.get(rewrite.from) ?? []), rewrite]);
  const changes: Rewrite[] = [];
  for (const [first, ...others] of byStart.values()) {
    if (!first) continue;
    if (others.some(({ text }) => text !== first.text))
      refused.push(`${placeOf({ file: first.shown, line: first.line })}: two features got different output for it`);
    else if (first.source?.slice(first.from, first.to) !== first.text) changes.push(first);
  }
  return changes.sort((a, b) => a.from - b.from);
}

function rewriteFile(file: string, changes: readonly Rewrite[]): void {
  const now = existsSync(file) ? readText(file, { keepMark: true }) : undefined;
  if (changes.some(({ source }) => source !== now)) throw new Error("it was edited during the run");
  const pieces = changes.map(({ from, text }, at) => (now ?? "").slice(changes[at - 1]?.to ?? 0, from) + text);
  mkdirSync(dirname(file), { recursive: true });
  writeWhole(file, pieces.join("") + (now ?? "").slice(changes.at(-1)?.to));
}
