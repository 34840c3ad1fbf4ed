// Expected output in which `...` stands for any text within a line or, alone on its line, for any lines.
import { diffArrays } from "diff";

const ANY = "...";
const MOST_EDITS = 2000;

/** A line of mended output: an expected line that stays, by its index, or a new one. */
export type Mended = number | string;

export function isAnyLines(line: string): boolean {
  return line.trim() === ANY;
}

/** Whether it asks for any text at all. */
export function hasText(expected: readonly string[]): boolean {
  return expected.some((line) => line.replaceAll(ANY, "").trim() !== "");
}

/** Each piece is taken at its first place. That is never wrong, so nothing is tried twice. */
export function lineMatches(pattern: string, line: string): boolean {
  if (!pattern.includes(ANY)) return pattern === line;
  const [first = "", ...middle] = pattern.split(ANY);
  const last = middle.pop() ?? "";
  if (!line.startsWith(first)) return false;
  let at = first.length;
  for (const piece of middle) {
    const found = line.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return line.length - last.length >= at && line.endsWith(last);
}

export function outputMatches(expected: readonly string[], found: readonly string[]): boolean {
  const runs: string[][] = [[]];
  for (const line of expected) {
    if (isAnyLines(line)) runs.push([]);
    else runs.at(-1)?.push(line);
  }
  const fits = (run: readonly string[], at: number): boolean =>
    at + run.length <= found.length && run.every((pattern, index) => lineMatches(pattern, found[at + index] ?? ""));
  const [first = [], ...middle] = runs;
  const last = middle.pop();
  if (!fits(first, 0)) return false;
  if (!last) return first.length === found.length;
  let at = first.length;
  for (const run of middle) {
    while (!fits(run, at)) if (++at > found.length) return false;
    at += run.length;
  }
  return found.length - last.length >= at && fits(last, found.length - last.length);
}

export function linesOf(mended: readonly Mended[], expected: readonly string[]): string[] {
  return mended.map((line) => (typeof line === "number" ? (expected[line] ?? "") : line));
}

/** Expected output that fits what was found, and keeps every line that still does. */
export function mend(expected: readonly string[], found: readonly string[]): Mended[] {
  const asked = [...expected.keys()].filter((at) => !isAnyLines(expected[at] ?? ""));
  const changes = diffArrays(linesOf(asked, expected), [...found], {
    comparator: lineMatches,
    maxEditLength: MOST_EDITS,
  });
  const pairs: [number, number][] = [];
  let [left, right] = [0, 0];
  for (const { added, removed, count } of changes ?? []) {
    if (!added && !removed) for (let at = 0; at < count; at++) pairs.push([asked[left + at] ?? 0, right + at]);
    if (!added) left += count;
    if (!removed) right += count;
  }
  const pieces: Mended[][] = [];
  [left, right] = [0, 0];
  for (const [kept, at] of [...pairs, [expected.length, found.length] as const]) {
    pieces.push(
      mendGap(expected.slice(left, kept), left, found.slice(right, at)),
      kept < expected.length ? [kept] : [],
    );
    [left, right] = [kept + 1, at + 1];
  }
  const mended = pieces.flat();
  const lines = linesOf(mended, expected);
  // What asked for some text must not come to ask for none.
  return outputMatches(lines, found) && (hasText(lines) || !hasText(expected)) ? mended : [...found];
}

/** Between two lines that match. The lines before and after a `...` are replaced one for one, and it covers the rest. */
function mendGap(gap: readonly string[], start: number, found: readonly string[]): Mended[] {
  const first = gap.findIndex(isAnyLines);
  const last = gap.findLastIndex(isAnyLines);
  // Of a line between two `...`, nothing tells which took its place.
  if (first < 0 || hasText(gap.slice(first, last))) return [...found];
  const rest = found.slice(first);
  const tail = rest.slice(Math.max(rest.length - (gap.length - last - 1), 0));
  const keep = (line: string, at: number): Mended => (lineMatches(gap[at] ?? "", line) ? start + at : line);
  return [
    ...found.slice(0, first).map(keep),
    start + first,
    ...tail.map((line, at) => keep(line, gap.length - tail.length + at)),
  ];
}
