import { latestRun } from "../history/runs.ts";
import { Refusal } from "../model/refusal.ts";
import { isFailure } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";

/** `--failed`: those of `features` that failed in the latest run. */
export function failedLastTime(suite: Suite, features: readonly Feature[]): Feature[] {
  const last = latestRun(suite);
  if (!last) throw new Refusal("--failed: this checkout has no finished run yet; run without it");
  const failed = new Set(last.result.features.filter(isFailure).map(({ name }) => name));
  const selected = features.filter(({ name }) => failed.has(name));
  if (selected.length === 0)
    throw new Refusal(`--failed: nothing to run, since nothing selected failed in ${last.dir}`);
  return selected;
}

/** Starts what took longest last time first, so that no slow feature is left to run alone at the end. */
export function longestFirst(suite: Suite, features: readonly Feature[]): Feature[] {
  const last = latestRun(suite);
  const times = new Map(last?.result.features.map(({ name, ms }) => [name, ms]));
  const timeOf = ({ name }: Feature): number => times.get(name) ?? Number.MAX_SAFE_INTEGER;
  return features.toSorted((a, b) => timeOf(b) - timeOf(a));
}
