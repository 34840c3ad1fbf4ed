import type { Standing } from "../history/standing.ts";
import { standingFailures } from "../history/standing.ts";
import { Refusal } from "../model/refusal.ts";
import type { Feature } from "../model/suite.ts";

/** `--failed`: those of `features` whose failure still stands. */
export function stillFailed(standing: Standing, features: readonly Feature[]): Feature[] {
  if (standing.results.size === 0 && standing.leftOut.length === 0)
    throw new Refusal("--failed: this checkout has no finished run yet; run without it");
  // A damaged run may have held a failure.
  const failed = new Set([
    ...standingFailures(standing).map(({ result }) => result.name),
    ...standing.leftOut.flatMap(({ hides }) => hides),
  ]);
  const selected = features.filter(({ name }) => failed.has(name));
  if (selected.length === 0) throw new Refusal("--failed: nothing to run, since nothing selected stands as failed");
  return selected;
}

/** Starts what took longest last time first, so that no slow feature is left to run alone at the end. */
export function longestFirst(standing: Standing, features: readonly Feature[]): Feature[] {
  const timeOf = ({ name }: Feature): number => standing.results.get(name)?.[0]?.result.ms ?? Number.MAX_SAFE_INTEGER;
  return features.toSorted((a, b) => timeOf(b) - timeOf(a));
}
