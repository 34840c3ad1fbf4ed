import { trackedFiles } from "../git/history.ts";
import type { Receipt } from "../ledger/lock.ts";
import { hashRow, receiptsByRow } from "../ledger/lock.ts";
import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Receipts } from "../model/verdict.ts";
import { readCheckout } from "../suite/code.ts";
import { surveyOf } from "../usage/survey.ts";
import { changesTo } from "../usage/used.ts";

/** The rows that have a receipt in `behaviors.lock`, each with what has changed since. It writes nothing. */
export async function readReceipts(suite: Suite, rows: readonly Row[]): Promise<Receipts> {
  const held = receiptsByRow(suite, rows);
  const changes = await changesSince(suite, new Set(held.values()));
  return new Map(
    [...held].map(([row, receipt]) => {
      const reworded = receipt.rows[row.id] === hashRow(row) ? [] : ["the row's text"];
      return [row.id, { stale: [...reworded, ...(changes.get(receipt) ?? [])] }];
    }),
  );
}

async function changesSince(suite: Suite, receipts: ReadonlySet<Receipt>): Promise<Map<Receipt, string[]>> {
  if (receipts.size === 0) return new Map();
  const tree = await readCheckout(suite);
  const now = surveyOf(suite, tree.files);
  // A stray file that git does not know of is not yet part of the product.
  const tracked = tree.repository && tree.uncommitted.length > 0 ? await trackedFiles(tree.root) : tree.files;
  return new Map(
    [...receipts].map((receipt) => {
      const used = {
        checkout: new Map(Object.entries(receipt.files)),
        suite: new Map(Object.entries(receipt.suiteFiles)),
      };
      const feature = {
        name: receipt.feature,
        check: receipt.check,
        grade: "session" as const,
        ran: [...used.checkout.keys()],
      };
      const { changed, added } = changesTo(used, suite, now, feature);
      return [receipt, [...changed, ...added.filter((path) => tracked.has(path))]];
    }),
  );
}
