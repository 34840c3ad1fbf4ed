import { checkSeal } from "../evidence/seal.ts";
import { RESULT_FILE, readResult, sealedFolders } from "../history/runs.ts";
import { type FeatureResult, isFailure, type RunResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import { changeFinder } from "../suite/code.ts";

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
  /** Failures that no later result of as much weight has taken back. */
  failures: Latest[];
  /** Runs that would have had the last word on a feature, and whose seal does not hold. */
  unsealed: string[];
}

const MOST_RUNS_READ = 200;
const FULL_WEIGHT = 2;

/** Each feature's latest result, from however many runs: running one feature must not hide another's failure. */
export async function readResults(suite: Suite): Promise<Results> {
  const names = new Set(suite.features.map(({ name }) => name));
  const changeSince = changeFinder(suite);
  const found = new Map<string, Latest>();
  const heaviest = new Map<string, number>();
  const failures: Latest[] = [];
  const unsealed: string[] = [];
  for (const { dir, result } of recentRuns(suite)) {
    if (!result) {
      // It may have had any feature's failure, so nothing older can stand in for it.
      if (found.size < names.size) unsealed.push(dir);
      break;
    }
    const isCurrent = (await changeSince(result)) === undefined;
    const heavier = result.features.filter((f) => names.has(f.name) && weight(f) > (heaviest.get(f.name) ?? -1));
    const news = heavier.filter((f) => isCurrent || !heaviest.has(f.name) || (isFailure(f) && f.outcome !== "error"));
    const isDamaged = news.length > 0 && checkSeal(dir).problems.length > 0;
    if (isDamaged) unsealed.push(dir);
    for (const feature of isDamaged ? [] : news) {
      const known = { feature, run: dir, isCurrent };
      if (isCurrent || !found.has(feature.name)) found.set(feature.name, known);
      if (isFailure(feature)) failures.push(known);
    }
    for (const feature of heavier) heaviest.set(feature.name, isDamaged ? FULL_WEIGHT : weight(feature));
    if ([...names].every((name) => heaviest.get(name) === FULL_WEIGHT)) break;
  }
  return { latest: [...names].flatMap((name) => found.get(name) ?? []), failures, unsealed };
}

/** This suite's finished runs, the latest first. One that is too damaged to read has no result. */
function* recentRuns({ checkout, configDir }: Suite): Generator<{ dir: string; result?: RunResult }> {
  for (const { dir } of sealedFolders(checkout).slice(0, MOST_RUNS_READ)) {
    try {
      const result = readResult(dir);
      if (result.state === "finished" && result.suite.root === configDir) yield { dir, result };
    } catch {
      // The evidence of compare and sabotage has no result, and its seal misses none.
      if (checkSeal(dir).problems.some((problem) => problem.startsWith(RESULT_FILE))) yield { dir };
    }
  }
}

export function currentOf({ latest }: Results): FeatureResult[] {
  return latest.filter(({ isCurrent }) => isCurrent).map(({ feature }) => feature);
}

/** A later skip, rehearsal or fault of the environment takes nothing from what a feature has really done. */
function weight({ outcome, grade }: FeatureResult): number {
  return outcome === "skipped" ? 0 : outcome === "error" || grade === "rehearsal" ? 1 : FULL_WEIGHT;
}
