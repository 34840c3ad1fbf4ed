import { type Row, splitSource } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Holes, Source } from "../model/verdict.ts";
import { SOURCE_KINDS } from "../suite/sources/table.ts";

/** Holds the rows to the product's sources, both ways. It warns of a source that yields nothing, or is at fault. */
export function findHoles(suite: Suite, rows: readonly Row[]): { holes: Holes; warnings: string[] } {
  const missing: Source[] = [];
  const warnings = new Set<string>();
  const whyGone = new Map<Row, string | undefined>();
  for (const kind of SOURCE_KINDS) {
    const itsRows = rows.filter(({ source }) => source.startsWith(`${kind.name}:`));
    const holding = kind.hold(
      suite,
      itsRows.map(({ source }) => splitSource(source).target),
    );
    missing.push(...holding.withoutRow);
    for (const warning of holding.warnings ?? []) warnings.add(warning);
    if (holding.barren) warnings.add(holding.barren);
    for (const [index, row] of itsRows.entries()) whyGone.set(row, holding.gone[index]);
  }
  const gone = new Map(
    rows.filter((row) => whyGone.get(row)).map((row) => [row.id, `${row.source} ${whyGone.get(row)}`]),
  );
  return { holes: { withoutRow: withFreeIds(missing, rows), gone }, warnings: [...warnings] };
}

export function withFreeIds(sources: Source[], rows: readonly Row[]): Source[] {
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
