import { Refusal, unknownName } from "../model/refusal.ts";
import { hasRecordedEvidence, type Status } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { editLedger, linesWithId, setCells } from "./edit.ts";
import { requireOwner } from "./fill.ts";
import { readLock, withoutRows, writeLock } from "./lock.ts";

/** Sets a row's status and owner, drops its receipt, and returns the status it had. It also mends a row whose status is misspelt. */
export function markRow(suite: Suite, id: string, status: Exclude<Status, "proven">, ref: string): Promise<string> {
  requireOwner(suite, ref);
  return editLedger(suite, async (table) => {
    const [line, twin] = linesWithId(table, id);
    if (line === undefined)
      throw new Refusal(
        unknownName(
          "row",
          id,
          table.rows.map((row) => row.id),
        ),
      );
    if (twin !== undefined) throw new Refusal(`${table.file}: the id ${id} is on lines ${line} and ${twin}; keep one`);
    const row = table.rows.find((candidate) => candidate.line === line);
    const receipts = readLock(suite);
    if (receipts.some(({ rows }) => Object.hasOwn(rows, id))) await writeLock(suite, withoutRows(receipts, [id]));
    setCells(table, line, { status, ref, evidence: row && hasRecordedEvidence(row) ? "" : undefined });
    return row?.status ?? "malformed";
  });
}
