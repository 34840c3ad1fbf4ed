import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { isWithin } from "../../model/paths.ts";
import { readBytes } from "../../suite/text.ts";
import type { Citation } from "./answers.ts";

/** Only a place in a file can be checked by us. An address or a command's output is the agent's word. */
export type Cited = Citation & { checked: boolean };

/** Keeps the citations that hold in the files below `root`, and says what is wrong with the others. */
export function checkCitations(root: string, citations: readonly Citation[]): { held: Cited[]; faults: string[] } {
  const held: Cited[] = [];
  const faults: string[] = [];
  for (const citation of citations) {
    const outcome = "at" in citation ? checkPlace(root, citation) : { ...citation, checked: false };
    if (typeof outcome === "string") faults.push(outcome);
    else held.push(outcome);
  }
  return { held, faults };
}

function checkPlace(root: string, { at, quote }: { at: string; quote: string }): Cited | string {
  const [, path = "", first, last] = /^(.+):([1-9]\d*)(?:-(\d+))?$/.exec(at.trim()) ?? [];
  if (!first) return `${at}: not a file:line`;
  let file: string;
  let lines: string[];
  try {
    file = realpathSync(resolve(root, path));
    if (!isWithin(root, file)) return `${at}: outside the checkout`;
    lines = readBytes(file).toString().replace(/\n$/, "").split("\n");
  } catch {
    return `${at}: there is no such file`;
  }
  const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();
  const [from, to] = [Number(first), Number(last ?? first)];
  if (Math.max(from, to) > lines.length) return `${at}: the file ends at line ${lines.length}`;
  if (squeezed(quote) === "") return `${at}: nothing is quoted`;
  const cited = lines.slice(from - 1, Math.max(to, from + quote.trim().split("\n").length - 1));
  if (!squeezed(cited.join("\n")).includes(squeezed(quote))) return `${at}: the quote is not there`;
  return { at: `${relative(root, file)}:${first}${last ? `-${last}` : ""}`, quote, checked: true };
}
