import type { Config } from "../model/config.ts";
import { type Row, splitSource } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Holes, Source } from "../model/verdict.ts";
import { SOURCE_KINDS } from "../suite/sources/table.ts";

export interface FoundHoles {
  holes: Holes;
  /** Holes that only warn in this suite. */
  lenient: Holes;
  /** By row id: why a source that seems gone may only not have been read. */
  doubts: Map<string, string>;
  /** Of a source that yields nothing, or is at fault. */
  warnings: string[];
}

/** Holds the rows to the product's sources, both ways. */
export function findHoles(suite: Suite, rows: readonly Row[]): FoundHoles {
  const counted = { withoutRow: [] as Source[], gone: new Map<string, string>() };
  const lenient = { withoutRow: [] as Source[], gone: new Map<string, string>() };
  const unread: Source[] = [];
  const doubts = new Map<string, string>();
  const warnings = new Set<string>();
  for (const kind of SOURCE_KINDS) {
    const itsRows = rows.filter(({ source }) => source.startsWith(`${kind.name}:`));
    const targets = itsRows.map(({ source }) => splitSource(source).target);
    const holding = kind.hold(suite, targets);
    for (const [found, into] of [
      [holding, counted],
      [holding.lenient, isOfFirstRelease(suite.config) ? lenient : counted],
    ] as const) {
      for (const source of found?.withoutRow ?? []) into.withoutRow.push(source);
      for (const [index, { id, source }] of itsRows.entries()) {
        if (!found?.gone[index]) continue;
        into.gone.set(id, `${source} ${found.gone[index]}`);
        const doubt = holding.doubtOf?.(targets[index] ?? "");
        if (doubt) doubts.set(id, doubt);
      }
    }
    unread.push(...(holding.unread ?? []));
    for (const warning of holding.warnings ?? []) warnings.add(warning);
    if (holding.barren) warnings.add(holding.barren);
  }

  const named = withFreeIds([...counted.withoutRow, ...lenient.withoutRow, ...unread], rows);
  const inOrder = (gone: ReadonlyMap<string, string>): Holes["gone"] =>
    new Map(rows.filter(({ id }) => gone.has(id)).map(({ id }) => [id, gone.get(id) ?? ""]));
  const withoutRow = named.splice(0, counted.withoutRow.length);
  const lenientWithoutRow = named.splice(0, lenient.withoutRow.length);
  return {
    holes: { withoutRow, gone: inOrder(counted.gone), unread: named },
    lenient: { withoutRow: lenientWithoutRow, gone: inOrder(lenient.gone) },
    doubts,
    warnings: [...warnings],
  };
}

/** A suite that names no source of a later release must go on running, whatever more is found in it. */
function isOfFirstRelease({ sources }: Config): boolean {
  return Object.keys(sources).every((key) => ["bin", "readme", "agents"].includes(key));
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
