import type { Ledger } from "../ledger/ledger.ts";
import { computeVerdict } from "../ledger/verdict.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import type { Verdict } from "../model/verdict.ts";
import { readReceipts } from "./receipts.ts";

/** Gathers what the verdict needs from a suite, and computes it. */
export async function score(
  suite: Suite,
  ledger: Ledger,
  features: readonly FeatureResult[],
  { fresh = false } = {},
): Promise<Verdict> {
  return computeVerdict({
    rows: ledger.rows,
    features,
    proof: suite.config.proof,
    holes: suite.config.holes === "count" ? ledger.holes : undefined,
    receipts: await readReceipts(suite, ledger.rows),
    fresh,
  });
}
