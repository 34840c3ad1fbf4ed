import { join } from "node:path";
import { trackedFiles } from "../git/history.ts";
import { differences, hashFile } from "../git/tree.ts";
import type { Receipt } from "../ledger/lock.ts";
import { receiptsByRow } from "../ledger/lock.ts";
import type { Row } from "../model/row.ts";
import { hashRow } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import type { Receipts } from "../model/verdict.ts";
import { ignoredBy, readCheckout } from "../suite/code.ts";
import { filesMatching } from "../usage/changed-files.ts";
import { asPattern, patternMatcher } from "../usage/file-index.ts";
import { readingOf } from "../usage/read-text.ts";
import { ANY, STAR } from "../usage/reading.ts";
import { contentOf } from "../usage/scripts.ts";
import { realPathOf } from "../usage/starts.ts";
import { surveyOf } from "../usage/survey.ts";
import { filesUsed } from "../usage/used.ts";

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
    [...receipts].map((receipt) => [receipt, changesTo(receipt, suite, now, (path) => tracked.has(path))]),
  );
}

/** The files of a receipt that have changed or gone, then those that the session would now use and did not. */
function changesTo(receipt: Receipt, suite: Suite, now: Survey, isTracked: (path: string) => boolean): string[] {
  const { uses = [] } = receipt;
  const declared = [...filesMatching(suite, uses).keys()];
  const ignores = ignoredBy(suite);
  // A file that is gone matches no glob, so with `uses` nothing that the receipt lists is ignored.
  const isIgnored = (path: string): boolean => uses.length === 0 && ignores(path);
  const used = new Map(Object.entries(receipt.files));
  const hashNow = (path: string): string | undefined =>
    path.startsWith("../") ? hashFile(realPathOf(join(suite.checkout, path)) ?? "") : now.checkout.get(path);
  const ran = [...used.keys(), ...gathered(receipt, suite, now)];
  const present = filesUsed(suite, now, { name: receipt.feature, check: receipt.check, grade: "session", ran });
  return [
    ...differences(new Map(Object.entries(receipt.suiteFiles)), present.suite),
    ...[...used.keys()].filter((path) => hashNow(path) !== used.get(path) && !isIgnored(path)),
    ...[...new Set([...present.checkout.keys(), ...declared])].filter((path) => !used.has(path) && isTracked(path)),
  ];
}

/** A script that takes in a whole folder, as with `for file in lib/*.sh`, also takes in what is added to it. */
function gathered({ globs, files }: Receipt, { checkout }: Suite, now: Survey): string[] {
  const named = patternMatcher([...now.watched], checkout);
  if (globs) return named(globs);
  // A receipt of the first release has no globs, so they are read from its scripts. Only one that matched then counts.
  const written = Object.keys(files)
    .filter((path) => now.watched.has(path))
    .flatMap((path) => loopGlobsIn(join(checkout, path)));
  return named(written.filter((glob) => named([glob]).some((path) => Object.hasOwn(files, path))));
}

function loopGlobsIn(file: string): string[] {
  const text = contentOf(file)?.toString() ?? "";
  const { assignments } = readingOf(text.includes("*") ? text : "", { language: "shell", isCheck: false });
  const words = [...assignments.values()]
    .flat()
    .map((word) => word.map((piece) => (typeof piece === "string" ? piece : ANY)).join(""));
  return words.filter((word) => word.includes(STAR)).map((word) => asPattern(word, "/"));
}
