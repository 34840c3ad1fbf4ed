import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { LIMITS, overLimit } from "../model/limits.ts";
import { Refusal } from "../model/refusal.ts";
import { hasRecordedEvidence, type Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { readJson } from "../suite/json.ts";
import { validate } from "../suite/validate.ts";
import { replaceFile } from "./edit.ts";

const hashes = z.record(z.string(), z.string());

const receiptSchema = z.looseObject({
  feature: z.string(),
  startedAt: z.string(),
  commit: z.string(),
  /** The remote-tracking branch that held the commit. */
  head: z.string(),
  suiteCommit: z.string(),
  agent: z.string(),
  model: z.string(),
  endpoint: z.string(),
  terminal: z.string(),
  standIns: z.array(z.string()),
  platform: z.string(),
  seal: z.string(),
  check: z.string(),
  rows: hashes,
  suiteFiles: hashes,
  files: hashes,
  /** Patterns by which it may have read scripts. */
  globs: z.optional(z.array(z.string())),
  /** The check's own `uses`. What git tracks of their files is among `files`. */
  uses: z.optional(z.array(z.string())),
});

/** What one recorded session rests on. */
export type Receipt = z.infer<typeof receiptSchema>;

export function readLock({ lockFile, keepsReceipts }: Suite): Receipt[] {
  if (!keepsReceipts || !existsSync(lockFile)) return [];
  const lock = withCure(() => readJson(lockFile, LIMITS.receiptsBytes));
  const format = Number((lock as { format?: unknown } | null)?.format);
  if (format > 1) throw new Refusal(`${lockFile} has format ${format}, which needs a newer verify`);
  const lockSchema = z.object({ format: z.literal(1), receipts: z.array(receiptSchema) });
  return withCure(() => validate(lockSchema, lock, lockFile)).receipts;
}

function withCure<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(
      `${error.message}\nOnly \`verify record\` writes this file: restore it from git, or remove it and record again`,
    );
  }
}

/** The rows that a receipt stands for. A receipt does not outlive its feature. */
export function receiptsByRow(suite: Suite, rows: readonly Row[]): Map<Row, Receipt> {
  const receipts = readLock(suite);
  const sessions = new Set(suite.features.filter(({ grade }) => grade === "session").map(({ name }) => name));
  const found = new Map<Row, Receipt>();
  for (const row of rows) {
    const receipt = sessions.has(row.ref) ? receiptOf(row, receipts) : undefined;
    if (receipt) found.set(row, receipt);
  }
  return found;
}

/** Call it while the ledger is locked. A receipt that has no row left goes. */
export async function writeLock(suite: Suite, receipts: readonly Receipt[]): Promise<void> {
  const keyOf = ({ feature, startedAt }: Receipt): string => `${feature} ${startedAt}`;
  const kept = receipts
    .filter(({ rows }) => Object.keys(rows).length > 0)
    .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const text = `${JSON.stringify({ format: 1, receipts: kept }, null, 2)}\n`;
  if (Buffer.byteLength(text) > LIMITS.receiptsBytes)
    throw new Refusal(`${suite.lockFile} with this change: ${overLimit(LIMITS.receiptsBytes)}`);
  await replaceFile(suite.lockFile, text);
}

export function sortedHashes(entries: Iterable<[string, string]>): Record<string, string> {
  return Object.fromEntries([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function withoutRows(receipts: readonly Receipt[], ids: readonly string[]): Receipt[] {
  return receipts.map((receipt) => ({
    ...receipt,
    rows: sortedHashes(Object.entries(receipt.rows).filter(([id]) => !ids.includes(id))),
  }));
}

/** A receipt counts only for a row that still reads as `record` left it. */
export function receiptOf(row: Row, receipts: readonly Receipt[]): Receipt | undefined {
  if (row.status !== "proven" || !hasRecordedEvidence(row)) return undefined;
  return receipts.find(
    ({ rows, feature, commit }) =>
      Object.hasOwn(rows, row.id) && feature === row.ref && row.evidence.startsWith(`${commit} `),
  );
}

/** Drops what a receipt says of rows that were removed or set back by hand. */
export function withoutOrphans(receipts: readonly Receipt[], rows: readonly Row[]): Receipt[] {
  const held = new Set(rows.filter((row) => receiptOf(row, receipts)).map(({ id }) => id));
  const ids = receipts.flatMap((receipt) => Object.keys(receipt.rows));
  return withoutRows(
    receipts,
    ids.filter((id) => !held.has(id)),
  );
}
