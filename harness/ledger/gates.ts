import { defectsBy } from "../model/known.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { Verdict } from "../model/verdict.ts";
import { someOf } from "../model/words.ts";

export type Threshold = { rows: number } | { percent: number };

export interface Gates {
  minProven?: Threshold;
  minExercised?: Threshold;
  noSkips?: boolean;
  /** The ratchet: what this verdict proved or exercised must still be. */
  baseline?: Verdict;
}

/** One line for each gate that misses. For every gate, a stale row is unproven. */
export function missedGates(gates: Gates, verdict: Verdict, features: readonly FeatureResult[]): string[] {
  const proven = freshlyProven(verdict);
  const exercised = exercisedRows(verdict);
  const skipped = features.filter(({ skip }) => skip && skip.cause !== "session").map(({ name }) => name);
  const here = new Set(features.map(({ name }) => name));
  const claimsThen = new Map(gates.baseline?.rows.map(({ id, claims }) => [id, claims]));
  const isLeftOut = (id: string): boolean => claimsThen.get(id)?.some(({ feature }) => !here.has(feature)) ?? false;
  const lost = (word: string, before: Set<string>, now: Set<string>): string | undefined => {
    const ids = [...before].filter((id) => !now.has(id));
    const hint = ids.some(isLeftOut)
      ? "; features of theirs did not run here, and with --reuse the two runs are comparable"
      : "";
    return ids.length > 0 ? `--baseline: no longer ${word}: ${someOf(ids, 20)}${hint}` : undefined;
  };
  return [
    shortfall("proven", gates.minProven, proven.size, verdict.counts.total),
    shortfall("exercised", gates.minExercised, exercised.size, verdict.counts.total),
    gates.noSkips && skipped.length > 0 ? `--no-skips: skipped ${someOf(skipped, 20)}` : undefined,
    gates.baseline && lost("proven", freshlyProven(gates.baseline), proven),
    gates.baseline && lost("exercised", exercisedRows(gates.baseline), exercised),
  ].filter((miss) => miss !== undefined);
}

/**
 * The features that ended cleanly, and whose every failed claim is a known defect: all the rows that it names are
 * `broken`, and it is marked `[known]` if any claim of its check is. Its feature's own row counts when it names no other.
 */
export function knownDefects(
  features: readonly FeatureResult[],
  rows: readonly Pick<Row, "id" | "source" | "status">[],
): FeatureResult[] {
  return features.filter(defectsBy(rows).has);
}

function shortfall(word: string, threshold: Threshold | undefined, count: number, total: number): string | undefined {
  if (!threshold) return undefined;
  // In whole numbers, so that 57% of 100 is not missed by a rounding error.
  const isMet =
    "rows" in threshold
      ? count >= threshold.rows
      : count * 1e6 >= Math.round(threshold.percent * 1e4) * Math.max(total, 1);
  const wanted = "rows" in threshold ? threshold.rows : `${threshold.percent}%`;
  return isMet ? undefined : `--min-${word} ${wanted}: ${count} of ${total} behaviors are ${word}`;
}

function freshlyProven({ rows }: Verdict): Set<string> {
  return new Set(rows.filter((row) => row.counts === "proven" && !row.stale).map(({ id }) => id));
}

function exercisedRows({ rows }: Verdict): Set<string> {
  return new Set(rows.filter((row) => row.exercised).map(({ id }) => id));
}
