import { type Cells, setCells } from "../ledger/edit.ts";
import { type Receipt, readLock, receiptOf, sortedHashes, withoutRows } from "../ledger/lock.ts";
import type { Table } from "../ledger/table.ts";
import { hashRow, hasRecordedEvidence, type Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Taken } from "./choose.ts";
import { sessionEvidence } from "./record-session.ts";

export interface Flip {
  id: string;
  from: Row["status"];
  feature: string;
}

/** The ledger and its receipts while `record` changes them, before either is written. */
export class Draft {
  readonly flipped: Flip[] = [];
  receipts: readonly Receipt[];
  hasNewReceipts = false;

  constructor(
    private readonly suite: Suite,
    private readonly table: Table,
  ) {
    this.receipts = readLock(suite);
  }

  /** A drive needs no evidence, since every run earns its rows again. A note of the user's own stays. */
  takeDrive({ candidate: { result }, rows }: Taken): void {
    for (const row of rows.filter(({ status }) => status !== "proven")) {
      const note = hasRecordedEvidence(row) ? "" : row.evidence;
      this.#flip(row, result.name, { ref: result.name, evidence: joined(oldOwner(row), note) });
    }
  }

  hasNewerSession(rows: readonly Row[], { startedAt }: Receipt): boolean {
    return rows.every((row) => this.#recordedAt(row) > startedAt);
  }

  /** Takes the rows that have no receipt, or an older one. */
  takeSession({ candidate: { result, where }, rows }: Taken, receipt: Receipt): void {
    const { features, keepsReceipts } = this.suite;
    const due = rows.filter((row) => this.#recordedAt(row) < receipt.startedAt);
    const ref = features.find(({ name }) => name === result.name)?.ref ?? result.name;
    for (const row of due) {
      const evidence = sessionEvidence(row, result, receipt.commit, where);
      const isThere = !keepsReceipts && row.status === "proven" && row.evidence.startsWith(evidence);
      if (!isThere) this.#flip(row, result.name, { ref, evidence: joined(evidence, oldOwner(row)) });
    }
    if (due.length > 0 && keepsReceipts) this.#addReceipt(receipt, due);
  }

  #flip(row: Row, feature: string, cells: Cells): void {
    this.flipped.push({ id: row.id, from: row.status, feature });
    setCells(this.table, row.line, { ...cells, status: "proven" });
    Object.assign(row, cells, { status: "proven" });
  }

  #recordedAt(row: Row): string {
    return receiptOf(row, this.receipts)?.startedAt ?? "";
  }

  /** Each row has one receipt, and each session one entry. */
  #addReceipt(receipt: Receipt, rows: readonly Row[]): void {
    const hashes = Object.fromEntries(rows.map((row) => [row.id, hashRow(row)]));
    const rest = withoutRows(this.receipts, Object.keys(hashes));
    const twin = rest.find(({ seal, feature }) => seal === receipt.seal && feature === receipt.feature);
    const whole = { ...receipt, rows: sortedHashes(Object.entries({ ...twin?.rows, ...hashes })) };
    this.receipts = [...rest.filter((other) => other !== twin), whole];
    this.hasNewReceipts = true;
  }
}

/** The evidence cell keeps what owned a known gap. */
function oldOwner({ status, ref }: Row): string {
  return status === "unproven" || status === "proven" ? "" : `was ${status}: ${ref}`;
}

function joined(...notes: string[]): string {
  return notes.filter(Boolean).join("; ");
}
