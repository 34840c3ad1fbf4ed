// The mark by which a check says which of its claims are expected to fail.
import type { Claim } from "./result.ts";

const MARK = "[known]";
/** The end of a claim as a check's source has it: perhaps a row tag, and then a quote or the end of the line. */
const WRITTEN_MARK = /\[known\] *(?:\[rows:[^\]]*\] *)?(?:["'`]|\r?$)/i;

/** Takes the mark off the end of a claim's text. */
export function readMark(written: string): Pick<Claim, "text" | "known"> {
  const text = written.trimEnd();
  const isMarked = text.slice(-MARK.length).toLowerCase() === MARK;
  return isMarked ? { text: text.slice(0, -MARK.length).trimEnd(), known: true } : { text: written };
}

export function markedText({ text, known }: Pick<Claim, "text" | "known">): string {
  return known ? `${text} ${MARK}` : text;
}

/** A check may end before its marked claim, so its source counts too. A wrong yes only makes the judgement stricter. */
export function writesMark(source: string): boolean {
  return source.split("\n").some((line) => WRITTEN_MARK.test(line) && !/^\s*(#|\/\/|\/?\*)/.test(line));
}
