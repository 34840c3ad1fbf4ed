// The tags at the end of a claim's text: [rows: a b] and [known].

import type { LostAssertion } from "../model/lost.ts";
import { splitNames } from "../model/words.ts";

export interface TaggedText {
  text: string;
  rows: string[];
  known: boolean;
}

export function readTags(written: string): TaggedText {
  const outer = withoutKnown(written);
  const open = outer.text.endsWith("]") ? outer.text.lastIndexOf("[") : -1;
  // Read as text, a typed `[row: b]` would give its pass to the rows of the `# proves:` header.
  const rows = splitNames(/^\[rows?:([^[\]]*)\]$/i.exec(outer.text.slice(Math.max(open, 0)))?.[1] ?? "");
  if (rows.length === 0) return { ...outer, rows };
  const inner = withoutKnown(outer.text.slice(0, open).trimEnd());
  return { text: inner.text, rows, known: outer.known || inner.known };
}

export function withoutKnown(text: string): { text: string; known: boolean } {
  const known = text.slice(-7).toLowerCase() === "[known]";
  return { text: known ? text.slice(0, -7).trimEnd() : text, known };
}

const NEAR_TAG = /([[({<]?) ?\b(?:rows?|proves)\b ?([:=]?) ?([^[\](){}<>]{0,200})([\])}>]?)/gi;

/** For a claim that names no row of its own, and so bears on `defaults`: what was meant for a tag and is none. */
export function mistypedTag(
  text: string,
  defaults: readonly string[],
  knownRows: ReadonlySet<string>,
): Pick<LostAssertion, "problem" | "cure"> | undefined {
  for (const match of text.matchAll(NEAR_TAG)) {
    const [whole, open, sign, list = "", close] = match;
    const names = splitNames(list.replace(/["'`]|[.;]\s*$/g, ""));
    const namesRow = Boolean(open || sign) && knownRows.has(names[0] ?? "");
    const isAtEnd = !/[\p{L}\p{N}]/u.test(text.slice(match.index + whole.length));
    const hasForm = open === "[" && sign === ":" && close === "]" && isAtEnd;
    const isHarmless = names.length > 0 && [...names].sort().join() === [...defaults].sort().join();
    if ((namesRow || hasForm) && !isHarmless)
      return {
        problem: `"${whole.trim()}" ${names.length > 0 ? "is not read as the claim's rows" : "names no row"}`,
        cure: `end the text with [rows: ${names.join(" ") || "ID"}]`,
      };
  }
  return undefined;
}
