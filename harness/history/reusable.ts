import { basename } from "node:path";
import { knownDefects as findKnownDefects } from "../ledger/gates.ts";
import { describeChanges } from "../model/inputs.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Present } from "./present.ts";
import type { Known, Standing } from "./standing.ts";

/** What a run asks of each feature, which a stored result has to have met. */
export interface Demands {
  /** The failed results that are no more than known defects. */
  knownDefects: ReadonlySet<FeatureResult>;
  repeat?: number;
  timeoutSec?: number;
  confined: boolean;
}

/** Why a feature's latest result cannot stand in for a new one. When in doubt, there is a reason. */
export function whyNotEnough(standing: Standing, name: string, demands: Demands): string | undefined {
  const [latest] = standing.results.get(name) ?? [];
  if (latest) return whyResultNotEnough(latest, demands);
  const hider = standing.leftOut.find(({ hides }) => hides.includes(name));
  return hider ? `its last run, ${basename(hider.dir)}, is damaged` : "it has not run yet";
}

export function whyResultNotEnough(
  { result, changes }: Known,
  { knownDefects, repeat = 1, timeoutSec, confined }: Demands,
): string | undefined {
  const { outcome, inputs, failedBefore, attempts } = result;
  if (!inputs) return "the evidence of its last run does not tell what it used";
  if (result.measured) return "its last run was measured";
  if (changes.length > 0) return describeChanges(changes);
  if (failedBefore) return `it is flaky, having failed on the same inputs in ${failedBefore}`;
  if (outcome !== "passed" && !(outcome === "failed" && knownDefects.has(result)))
    return `it did not pass last time (${outcome})`;
  if ((attempts?.of ?? 1) < repeat) return `it has not passed ${repeat} times yet`;
  if (Boolean(inputs.confined) !== confined) return `it ran ${confined ? "unconfined" : "confined"}`;
  // A longer deadline may be all that let it pass.
  const isSlower = timeoutSec === undefined ? inputs.timeoutSec !== undefined : result.ms > timeoutSec * 1000;
  return isSlower && inputs.timeoutSec !== timeoutSec ? "it ran under another --timeout" : undefined;
}

export function demandsOn(
  { rows, suite }: Present,
  known: readonly Known[],
  asked: Pick<Demands, "repeat" | "timeoutSec">,
): Demands {
  const knownDefects = new Set(
    findKnownDefects(
      known.map(({ result }) => result),
      rows,
    ),
  );
  return { knownDefects, repeat: asked.repeat, timeoutSec: asked.timeoutSec, confined: Boolean(suite.config.confine) };
}

export function latestOf({ results }: Standing): Known[] {
  return [...results.values()].flatMap((known) => known.slice(0, 1));
}
