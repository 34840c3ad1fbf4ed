import { Refusal, unknownName } from "../model/refusal.ts";
import { type Row, splitSource } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Holes } from "../model/verdict.ts";
import { readTable } from "./edit.ts";
import { findHoles, SOURCE_KINDS } from "./holes.ts";
import { refChecker } from "./refs.ts";
import { entryPointSource, findSources, type Sources } from "./sources.ts";
import type { Table } from "./table.ts";

/** The ledger, held to the product. */
export interface Ledger {
  rows: Row[];
  holes: Holes;
  /** Rows that could not be read. No verdict is given while there are any. */
  malformed: string[];
  /** Rows that were read and cannot stand: a source of no known kind, or a ref that leads nowhere. */
  faults: string[];
  /** Sources that yield nothing, and holes that this layout never counted. */
  warnings: string[];
}

export function readLedger(suite: Suite, table: Table = readTable(suite.ledgerFile)): Ledger {
  const { rows } = table;
  const sources = findSources(suite);
  const checkRef = refChecker(suite);
  const faults = rows.flatMap((row) => {
    const fault = sourceFault(row) ?? checkRef(row);
    return fault ? `${table.file}:${row.line}: ${row.id}: ${fault}` : [];
  });
  const all = findHoles(suite, rows, sources);
  const { holes, uncounted } = suite.legacy ? legacyHoles(suite, rows, sources, all) : { holes: all, uncounted: [] };
  return { rows, holes, malformed: table.faults, faults, warnings: [...sources.barren, ...uncounted] };
}

/** For every command that counts rows. */
export function readSoundLedger(suite: Suite, table?: Table): Ledger {
  const ledger = readLedger(suite, table);
  if (ledger.malformed.length > 0) throw new Refusal(ledger.malformed.slice(0, 20).join("\n"));
  return ledger;
}

export function describeHoles({ withoutRow, gone }: Holes): string[] {
  return [
    ...withoutRow.map(({ source }) => `${source} has no row in the ledger`),
    ...[...gone].map(([id, why]) => `row ${id}: ${why}`),
  ];
}

function sourceFault({ source }: Row): string | undefined {
  const { kind } = splitSource(source);
  if (kind === "")
    return `the source ${JSON.stringify(source)} has no kind; it starts with one of ${SOURCE_KINDS.join(":, ")}:`;
  return SOURCE_KINDS.includes(kind) ? undefined : unknownName("source kind", kind, SOURCE_KINDS);
}

/** A legacy layout is held to its own list of entry points, its features and its bullets. Any other hole only warns. */
function legacyHoles(suite: Suite, rows: Row[], sources: Sources, all: Holes): { holes: Holes; uncounted: string[] } {
  const entryPoints = (suite.legacy?.entryPoints ?? []).map(entryPointSource);
  const held = rows.filter(({ source }) => /^(bin|feature|readme):/.test(source));
  const own = findHoles(suite, held, { ...sources, entryPoints, sections: new Map() });
  const holes = { ...own, gone: new Map([...own.gone].filter(([, why]) => !why.startsWith("bin:"))) };
  const counted = new Set(describeHoles(holes));
  const listed = new Set(entryPoints.map(({ source }) => source));
  const gone = new Map([...all.gone].filter(([, why]) => !listed.has(why.split(" ")[0] ?? "")));
  return { holes, uncounted: describeHoles({ ...all, gone }).filter((hole) => !counted.has(hole)) };
}
