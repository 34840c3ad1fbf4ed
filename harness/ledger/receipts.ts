import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Receipts } from "../model/verdict.ts";

/** The rows that have a receipt in `behaviors.lock`, each with what has changed since. */
export async function readReceipts(_suite: Suite, _rows: readonly Row[]): Promise<Receipts> {
  return new Map();
}
