import { Refusal } from "../model/refusal.ts";
import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Source } from "../model/verdict.ts";
import { appendRow, editLedger } from "./edit.ts";
import { type Ledger, readSoundLedger } from "./ledger.ts";
import { ownerChecker } from "./refs.ts";
import type { Table } from "./table.ts";

/** Adds an unproven row for each source that has none, and returns those. */
export function fillHoles(suite: Suite, ref: string): Promise<Source[]> {
  requireOwner(suite, ref);
  return editLedger(suite, (table) => addRows(table, readSoundLedger(suite, table), ref));
}

export interface Pruning {
  removed: { row: Row; why: string }[];
  /** Rows whose source was not found, and may only not have been read. */
  spared: { row: Row; why: string }[];
}

/**
 * Removes the rows whose source is gone, once `announce` has been told of them. With a ref it also fills the holes, and
 * no new row takes a removed one's id, which a claim may still name.
 */
export function pruneRows(
  suite: Suite,
  ref: string | undefined,
  announce: (pruning: Pruning) => void,
): Promise<Pruning & { added: Source[] }> {
  if (ref !== undefined) requireOwner(suite, ref);
  return editLedger(suite, (table) => {
    const ledger = readSoundLedger(suite, table);
    const pruning: Pruning = { removed: [], spared: [] };
    for (const row of table.rows) {
      const why = ledger.holes.gone.get(row.id) ?? ledger.lenient.gone.get(row.id);
      const doubt = ledger.doubts.get(row.id);
      if (why) pruning[doubt ? "spared" : "removed"].push({ row, why: doubt ?? why });
    }
    announce(pruning);
    const added = ref === undefined ? [] : addRows(table, ledger, ref);
    const lines = new Set(pruning.removed.map(({ row }) => row.line));
    table.lines = table.lines.filter((_, index) => !lines.has(index + 1));
    return { ...pruning, added };
  });
}

function addRows(table: Table, { holes, lenient }: Ledger, ref: string): Source[] {
  const sources = [...holes.withoutRow, ...lenient.withoutRow];
  for (const source of sources) appendRow(table, { ...source, status: "unproven", ref });
  return sources;
}

export function requireOwner(suite: Suite, ref: string): void {
  const fault = ownerChecker(suite)(ref.trim());
  if (fault) throw new Refusal(`--ref: ${fault}`);
}
