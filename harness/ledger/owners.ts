// The notes in the suite that rows name as their ref, so that a report can show them.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import Slugger from "github-slugger";
import { LIMITS } from "../model/limits.ts";
import { once } from "../model/once.ts";
import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { excerpt } from "../model/words.ts";
import { headingsOf, readBlocks } from "../suite/markdown.ts";

const MOST_NOTES = 500;

/** For each ref that is a heading, the text from there to the next heading. */
export function notesOfRefs(
  { dir, configDir }: Suite,
  rows: readonly Pick<Row, "ref" | "status">[],
): Record<string, string> | undefined {
  const sectionsOf = once((path) => {
    const file =
      /\.(md|markdown)$/i.test(path) &&
      [dir, configDir].map((base) => resolve(base, path)).find((one) => existsSync(one));
    return file ? sectionsIn(file) : undefined;
  });
  const refs = [...new Set(rows.filter(({ status }) => status !== "proven").map(({ ref }) => ref))];
  const notes = refs.flatMap((ref) => {
    const [, path = "", anchor = ""] = /^([^#]+)#(.+)$/.exec(ref) ?? [];
    const text = sectionsOf(path)?.get(anchor.toLowerCase());
    return text === undefined ? [] : [[ref, excerpt(text.trim(), LIMITS.excerptCharacters)]];
  });
  return notes.length > 0 ? Object.fromEntries(notes.slice(0, MOST_NOTES)) : undefined;
}

function sectionsIn(file: string): Map<string, string> {
  const [slugger, sections] = [new Slugger(), new Map<string, string>()];
  let anchor = "";
  try {
    for (const block of readBlocks(file)) {
      const [heading] = headingsOf([block]);
      if (heading) anchor = slugger.slug(heading.text);
      sections.set(anchor, (sections.get(anchor) ?? "") + block.raw);
    }
  } catch {
    // The doctor names a file that cannot be read.
  }
  return sections;
}
