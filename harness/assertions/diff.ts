import { structuredPatch } from "diff";
import { makeRedactor } from "../evidence/redact.ts";
import { excerpt, plural } from "../model/words.ts";

const MOST_LINES = 30;
const MOST_EDITS = 1000;
const WIDTH = 160;

/** Whether a text is too long to compare by eye. */
export function isLong(text: string): boolean {
  return text.length > 200 || text.split("\n", 5).length > 4;
}

/** The first lines in which two texts differ, with a little context. */
export function shortDiff(expected: string, found: string): string {
  // A secret that spans lines is no longer known for one once each has a mark in front.
  const { text: redact } = makeRedactor([]);
  const [before, after] = [wrapped(redact(expected)), wrapped(redact(found))];
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, maxEditLength: MOST_EDITS });
  const lines = patch
    ? patch.hunks.flatMap((hunk) => [`@@ line ${hunk.oldStart}`, ...hunk.lines])
    : fromFirstDifference(before.split("\n"), after.split("\n"));
  if (lines.length === 0) return "they differ only in a secret";
  const rest = lines.length > MOST_LINES ? [`[${plural(lines.length - MOST_LINES, "more line")}]`] : [];
  return ["a difference (- expected, + found)", ...lines.slice(0, MOST_LINES).map(visible), ...rest].join("\n");
}

/** Long lines are broken between words, so that a difference in the middle of one shows. */
function wrapped(text: string): string {
  const words = new RegExp(`[^\\n]{${WIDTH}}[^ \\n]* ?`, "g");
  const pieces = (line: string): string => line.replace(words, (piece) => `${piece.replace(/ $/, " \\")}\n`);
  const lines = text.split("\n").map((line) => (line.length > WIDTH ? pieces(line).replace(/\n$/, "") : line));
  return text === "" ? "" : `${lines.join("\n")}\n`;
}

/** For texts that have too little in common to be aligned quickly. */
function fromFirstDifference(before: readonly string[], after: readonly string[]): string[] {
  const at = before.findIndex((line, index) => line !== after[index]);
  const some = (lines: readonly string[], mark: string): string[] => lines.slice(at, at + 10).map((one) => mark + one);
  return [`@@ line ${at + 1}`, ...some(before, "-"), ...some(after, "+"), "[they differ in many more lines]"];
}

function visible(line: string): string {
  const shown = /^[-+].*\s$/s.test(line) ? line[0] + JSON.stringify(line.slice(1)) : line;
  return excerpt(shown, 2 * WIDTH).replaceAll("\n", " ");
}
