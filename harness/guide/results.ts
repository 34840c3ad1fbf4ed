import { finishedRuns } from "../evidence/runs.ts";
import { checkSeal } from "../evidence/seal.ts";
import { fingerprint } from "../git/tree.ts";
import type { FeatureResult, RunResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import { describeCheckout, readCheckout, suiteFiles } from "../suite/code.ts";

/** What is known of one feature, and from which run. */
export interface Latest {
  feature: FeatureResult;
  run: string;
  /** The run was of the code and the checks as they are now. */
  isCurrent: boolean;
}

export interface Results {
  /** By name. A feature that never ran is absent. */
  latest: Latest[];
  /** Runs that would have had the last word on a feature, and whose seal does not hold. */
  unsealed: string[];
}

const MOST_RUNS_READ = 200;

/** Each feature's latest result, from however many runs: running one feature must not hide another's failure. */
export async function readResults(suite: Suite): Promise<Results> {
  const names = new Set(suite.features.map(({ name }) => name));
  const isOfPresent = presentCode(suite);
  const found = new Map<string, Latest>();
  const unsealed: string[] = [];
  let read = 0;
  for (const { dir, result } of finishedRuns(suite)) {
    const isCurrent = await isOfPresent(result);
    const news = result.features.filter((feature) => {
      const newer = found.get(feature.name)?.feature;
      return names.has(feature.name) && (!newer || (isCurrent && weight(feature) > weight(newer)));
    });
    if (news.length > 0 && checkSeal(dir).problems.length > 0) unsealed.push(dir);
    else for (const feature of news) found.set(feature.name, { feature, run: dir, isCurrent });
    if (++read === MOST_RUNS_READ || (!isCurrent && found.size === names.size)) break;
  }
  return { latest: [...names].flatMap((name) => found.get(name) ?? []), unsealed };
}

export function currentOf({ latest }: Results): FeatureResult[] {
  return latest.filter(({ isCurrent }) => isCurrent).map(({ feature }) => feature);
}

/** A later skip, or a rehearsal that passed, takes nothing from what the same code has really done. */
function weight({ outcome, grade }: FeatureResult): number {
  return outcome === "skipped" ? 0 : outcome === "passed" && grade === "rehearsal" ? 1 : 2;
}

/** As `changedSince`, for many runs at the cost of one. */
function presentCode(suite: Suite): (run: RunResult) => Promise<boolean> {
  const checks = fingerprint(suiteFiles(suite));
  const byOutputs = new Map<string, string>();
  return async ({ outputs, checkout, suite: used }) => {
    const key = outputs.join("\0");
    if (!byOutputs.has(key))
      byOutputs.set(key, describeCheckout(suite, await readCheckout(suite, outputs)).fingerprint);
    return byOutputs.get(key) === checkout.fingerprint && checks === used.fingerprint;
  };
}
