import { Refusal, unknownName } from "../model/refusal.ts";
import { type Row, splitSource } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Holes } from "../model/verdict.ts";
import { SOURCE_KINDS } from "../suite/sources/table.ts";
import { readTable } from "./edit.ts";
import { type FoundHoles, findHoles } from "./holes.ts";
import { refChecker } from "./refs.ts";
import type { Table } from "./table.ts";

const KIND_NAMES = SOURCE_KINDS.map(({ name }) => name);

export const NO_BEHAVIOR: string =
  'the ledger has no behavior, so there is no feature to run and nothing to prove; name the product\'s "commands" or "sources" in the config, and run `verify check --fix --ref REF`';

/** The ledger, held to the product. */
export interface Ledger extends Pick<FoundHoles, "lenient" | "doubts"> {
  rows: Row[];
  holes: Holes;
  /** Rows that could not be read. No verdict is given while there are any. */
  malformed: string[];
  /** Rows that were read and cannot stand: a source of no known kind, or a ref that leads nowhere. */
  faults: string[];
  /** Sources that yield nothing or are at fault, and holes that do not count in this suite. */
  warnings: string[];
}

export function readLedger(suite: Suite, table: Table = readTable(suite.ledgerFile)): Ledger {
  const { translation } = suite;
  const rows = translation ? table.rows.map(translation.row) : table.rows;
  const checkRef = refChecker(suite);
  const faults = rows.flatMap((row) => {
    const fault = sourceFault(row) ?? checkRef(row);
    return fault ? `${table.file}:${row.line}: ${row.id}: ${fault}` : [];
  });
  const { holes, lenient, doubts, warnings: ofSources } = findHoles(suite, rows);
  const translated = translation?.holes(rows, holes);
  const warnings = [
    ...ofSources,
    ...describeHoles(lenient),
    ...(translated ? describeHoles(translated.uncounted) : []),
  ];
  return { rows, holes: translated?.counted ?? holes, lenient, doubts, malformed: table.faults, faults, warnings };
}

/** For every command that counts rows. */
export function readSoundLedger(suite: Suite, table?: Table): Ledger {
  const ledger = readLedger(suite, table);
  if (ledger.malformed.length > 0) throw new Refusal(ledger.malformed.slice(0, 20).join("\n"));
  return ledger;
}

export function describeHoles({ withoutRow, gone, unread = [] }: Holes): string[] {
  return [
    ...unread.map(({ behavior }) => behavior),
    ...withoutRow.map(({ source }) => `${source} has no row in the ledger`),
    ...[...gone].map(([id, why]) => `row ${id}: ${why}`),
  ];
}

function sourceFault({ source }: Row): string | undefined {
  const { kind } = splitSource(source);
  if (kind === "")
    return `the source ${JSON.stringify(source)} has no kind; it starts with one of ${KIND_NAMES.join(":, ")}:`;
  return KIND_NAMES.includes(kind) ? undefined : unknownName("source kind", kind, KIND_NAMES);
}
