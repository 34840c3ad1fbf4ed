// The results that a side of a comparison may take over: those of stored runs, of stored comparisons and of a baseline.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { checkSeal } from "../evidence/seal.ts";
import type { Present } from "../history/present.ts";
import { demandsOn, whyResultNotEnough } from "../history/reusable.ts";
import { locateRun, readResult, readSealedRun, type StoredRun } from "../history/runs.ts";
import { isCurrent, type Known, STEADY_REPEATS } from "../history/standing.ts";
import { listRuns, openRun } from "../history/stored.ts";
import { lazily } from "../model/once.ts";
import { Refusal } from "../model/refusal.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";

export const COMPARISON_FILE = "comparison.json";
/** In the folder of a side: its results with their inputs, in the form of a run's. */
export const SIDE_FILE = "_results.json";
const FOLDERS_LOOKED_BACK = 20;

export type Source =
  /** A second round ignores what a check needs, so its results can only speak against others. */
  | { kind: "results"; name: string; run: StoredRun; isSecond?: boolean }
  /** Without `features`, it may have held a failure of any. */
  | { kind: "damaged"; name: string; features?: string[] };

/** What is stored for this checkout, the latest first. */
export function storedSources(suite: Suite): Source[] {
  const isComparison = (dir: string): boolean => existsSync(join(dir, "change"));
  return listRuns(suite)
    .filter(({ dir, foreign, outcomes }) => !foreign && (outcomes?.().size !== 0 || isComparison(dir)))
    .slice(0, FOLDERS_LOOKED_BACK)
    .flatMap((listed): Source[] => {
      const [opened, name] = [openRun(listed, suite), basename(listed.dir)];
      if (opened.kind === "run") return [{ kind: "results", name, run: opened.run }];
      if (opened.kind !== "damaged") return opened.kind === "no run" ? sidesIn(listed.dir) : [];
      return [{ kind: "damaged", name, features: isComparison(listed.dir) ? undefined : opened.features }];
    });
}

/** Of `--baseline`, which names a run or a comparison. */
export async function baselineSources(named: string): Promise<Source[]> {
  const dir = await locateRun(named);
  if (!existsSync(join(dir, COMPARISON_FILE)))
    return [{ kind: "results", name: basename(dir), run: readSealedRun(dir) }];
  const { problems } = checkSeal(dir);
  if (problems.length > 0) throw new Refusal(`--baseline: the seal of ${named} is broken: ${someOf(problems)}`);
  return sidesIn(dir);
}

export function sideSource(comparisonDir: string, folder: string): Source {
  const dir = join(comparisonDir, folder);
  const run = { dir, result: readResult(dir, SIDE_FILE) };
  return { kind: "results", name: `${basename(comparisonDir)}/${folder}`, run, isSecond: folder.endsWith("-again") };
}

function sidesIn(dir: string): Source[] {
  return ["change-again", "base-again", "base", "change"]
    .filter((folder) => existsSync(join(dir, folder, SIDE_FILE)))
    .map((folder) => sideSource(dir, folder));
}

interface Found {
  source: Extract<Source, { kind: "results" }>;
  result: FeatureResult;
  /** Holding a result to a tree takes time, so it is done only where the answer matters. */
  known(): Known;
}

/**
 * Returns a function that gives a feature's result on the code of `present`, or why it has to run. Unlike the standing,
 * it looks behind outdated results, since those may be of the other side.
 */
export function earlierResults(
  present: Present,
  sources: readonly Source[],
  asked: { timeoutSec?: number; outputs: readonly string[] },
): (feature: Feature) => Known | string {
  const opened = sources.map((source) => {
    if (source.kind === "damaged") return source;
    const changesOf = lazily(() => present.changesSince(source.run, asked.outputs));
    const found = source.run.result.features.map((stored): [string, Found] => {
      const result = { ...stored, reused: stored.reused ?? source.name };
      const known = lazily(() => ({ result, run: source.run, changes: changesOf()(stored) }));
      return [result.name, { source, result, known }];
    });
    return { kind: source.kind, found: new Map(found) };
  });
  const whyNot = ({ source, known }: Found): string | undefined =>
    source.run.result.state === "finished"
      ? whyResultNotEnough(known(), demandsOn(present, [known()], asked))
      : `${source.name} was interrupted`;

  return ({ name, grade, reuse }) => {
    if (grade === "session") return "a session is never reused";
    if (reuse === false) return "its check says that it is never reused";
    // A damaged folder may have held a failure, so nothing behind it counts.
    const end = opened.findIndex((one) => one.kind === "damaged" && (one.features?.includes(name) ?? true));
    const all = opened
      .slice(0, end < 0 ? undefined : end)
      .flatMap((one) => (one.kind === "results" && one.found.get(name)) || []);
    const candidates = all.filter(({ source }) => !source.isSecond);
    const best = candidates.find((found) => whyNot(found) === undefined);
    if (!best) {
      const nearest = candidates.find(({ known }) => isCurrent(known())) ?? candidates[0];
      return (nearest && whyNot(nearest)) ?? (end < 0 ? "no result is stored" : `${sources[end]?.name} is damaged`);
    }
    const isSteady = (best.result.attempts?.of ?? 1) >= STEADY_REPEATS;
    const rival = all
      .slice(0, isSteady ? all.indexOf(best) : undefined)
      .find(({ result, known }) => contradicts(result, best.result) && isCurrent(known()));
    return rival ? `it went otherwise on the same inputs in ${rival.source.name}` : best.known();
  };
}

function contradicts(one: FeatureResult, other: FeatureResult): boolean {
  return one.outcome !== "skipped" && one.outcome !== "error" && !wentAlike(one, other);
}

export function wentAlike(one: FeatureResult, other: FeatureResult): boolean {
  const course = ({ outcome, claims }: FeatureResult): string => [outcome, ...claims.map(({ ok }) => ok)].join();
  return course(one) === course(other);
}
