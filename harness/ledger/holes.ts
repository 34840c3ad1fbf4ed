import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Row, splitSource } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Holes, Source } from "../model/verdict.ts";
import type { Sources } from "./sources.ts";

export const SOURCE_KINDS = ["bin", "feature", "readme", "agents", "doc", "upstream"];

/** Stands for any one bullet, so such rows are matched by count. */
const ANY_BULLET = "readme:features";

/** Holds the rows to the sources, both ways. */
export function findHoles(suite: Suite, rows: readonly Row[], sources: Sources): Holes {
  const named = new Set(rows.map((row) => row.source));
  const existing = new Set(
    [...sources.entryPoints, ...sources.features, ...sources.bullets].map(({ source }) => source),
  );
  const withoutRow = (list: Source[]): Source[] => list.filter(({ source }) => !named.has(source));
  const unmatchedBullets = withoutRow(sources.bullets);
  const coveredSections = new Set<string>();
  const documents = new Map<string, boolean>();
  let bulletsTaken = 0;

  const whyGone = ({ source }: Row): string | undefined => {
    if (existing.has(source)) return undefined;
    const { kind, target } = splitSource(source);
    switch (kind) {
      case "bin":
        return "is not an entry point of this checkout";
      case "feature":
        return "has no feature file";
      case "readme":
        if (source !== ANY_BULLET) return "matches no bullet of the README";
        return ++bulletsTaken <= unmatchedBullets.length ? undefined : "is one more than the README has bullets";
      case "agents": {
        const number = /^(\d+)(?:-|$)/.exec(target)?.[1] ?? "";
        coveredSections.add(number);
        const exists = sources.sections.has(number) || sources.headings.some((heading) => hasWords(heading, target));
        return exists ? undefined : "names no section of the agents' instructions";
      }
      case "doc": {
        const [path = ""] = target.split("#");
        if (!documents.has(path)) documents.set(path, path !== "" && existsSync(join(suite.checkout, path)));
        return documents.get(path) ? undefined : "names a file that does not exist";
      }
      default:
        return undefined;
    }
  };

  const gone = new Map<string, string>();
  for (const row of rows) {
    const why = whyGone(row);
    if (why) gone.set(row.id, `${row.source} ${why}`);
  }
  const missing = [
    ...withoutRow(sources.entryPoints),
    ...withoutRow(sources.features),
    ...unmatchedBullets.slice(bulletsTaken),
    ...[...sources.sections].flatMap(([number, source]) => (coveredSections.has(number) ? [] : source)),
  ];
  return { withoutRow: withFreeIds(missing, rows), gone };
}

/** `captain-precedence` names the heading `captain-instruction-precedence`. */
function hasWords(heading: string, slug: string): boolean {
  const words = heading.split("-");
  return slug.split("-").every((word) => words.includes(word));
}

function withFreeIds(sources: Source[], rows: readonly Row[]): Source[] {
  const taken = new Set(sources.length > 0 ? rows.map((row) => row.id) : []);
  const lastSuffix = new Map<string, number>();
  return sources.map((source) => {
    let id = source.id;
    while (taken.has(id)) {
      lastSuffix.set(source.id, (lastSuffix.get(source.id) ?? 1) + 1);
      id = `${source.id}-${lastSuffix.get(source.id)}`;
    }
    taken.add(id);
    return { ...source, id };
  });
}
