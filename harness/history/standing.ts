// The one owner of "the latest result". It reads nothing but its input.

import { basename } from "node:path";
import type { Change } from "../model/inputs.ts";
import type { FeatureResult } from "../model/result.ts";
import { isFailure } from "../model/result.ts";
import type { StoredRun } from "./runs.ts";
import type { Listed, Opened } from "./stored.ts";

/** A stored result, held to the present. */
export interface Known {
  /** With the outcome `flaky` where it passed after failing on the same inputs. */
  result: FeatureResult;
  run: StoredRun;
  /** Empty when it is current. */
  changes: Change[];
}

export interface LeftOut {
  dir: string;
  endedMs: number;
  why: string;
  /** The features whose latest result it may have held. They have none until they run again. */
  hides: string[];
}

export interface Standing {
  /** For each feature its latest result, and behind it each older one that weighs more. */
  results: ReadonlyMap<string, Known[]>;
  leftOut: LeftOut[];
}

/** One stored folder. Opening it is slow, so that is done only where it may have a say. */
export interface StoredFolder extends Pick<Listed, "dir" | "endedMs" | "outcomes" | "foreign"> {
  open():
    | Exclude<Opened, { kind: "run" }>
    | { kind: "run"; run: StoredRun; changesOf(result: FeatureResult): Change[] };
}

const FULL_WEIGHT = 2;
/** The passes in a row that clear a feature that stands as flaky. */
export const STEADY_REPEATS = 3;

/** Goes back through the folders, the latest first, until nothing older could have a say on any of the features. */
export function standingOf(names: readonly string[], folders: readonly StoredFolder[]): Standing {
  const results = new Map<string, Known[]>();
  const leftOut: LeftOut[] = [];
  /** For each feature that is still open, the weight that an older result has to beat. */
  const open = new Map(names.map((name) => [name, -1]));
  let hasMetRun = false;

  for (const [at, folder] of folders.entries()) {
    if (!folder.foreign && !hasSay(folder, open, hasMetRun)) continue;
    const { dir, endedMs } = folder;
    const opened = folder.open();
    if (opened.kind === "foreign") leftOut.push({ dir, endedMs, why: opened.why, hides: [] });
    if (opened.kind === "damaged") {
      const held = (opened.features ?? names).filter((name) => open.has(name));
      const hides = held.filter((name) => !results.has(name));
      if (held.length > 0 || !hasMetRun) leftOut.push({ dir, endedMs, why: opened.why, hides });
      for (const name of held) open.delete(name);
    }
    if (opened.kind !== "run") continue;
    hasMetRun = true;
    for (const stored of opened.run.result.features) {
      const result = opened.run.result.state === "finished" ? stored : asInterrupted(stored);
      if (!result || weightOf(result) <= (open.get(result.name) ?? FULL_WEIGHT)) continue;
      const known = { result, run: opened.run, changes: opened.changesOf(result) };
      results.set(result.name, [...(results.get(result.name) ?? []), withFlakiness(known, folders, at)]);
      if (weightOf(result) === FULL_WEIGHT) open.delete(result.name);
      else open.set(result.name, weightOf(result));
    }
  }
  return { results, leftOut };
}

/** What stands for a feature: its weightiest current result, or else its latest. */
export function standingResult({ results }: Standing, name: string): Known | undefined {
  const known = results.get(name) ?? [];
  return known.findLast(isCurrent) ?? known[0];
}

export function standingResults(standing: Standing): Known[] {
  return [...standing.results.keys()].sort().map((name) => standingResult(standing, name) as Known);
}

export function currentResults(standing: Standing): FeatureResult[] {
  return standingResults(standing)
    .filter(isCurrent)
    .map(({ result }) => result);
}

/** A failure stands, current or not, until that feature passes again. A passing rehearsal clears only a failed rehearsal. */
export function standingFailures({ results }: Standing): Known[] {
  const stands = (known: Known, index: number, all: readonly Known[]): boolean => {
    if (!isFailure(known.result)) return false;
    if (index === 0 || isCurrent(known)) return true;
    return known.result.outcome !== "error" && !all.slice(0, index).some(({ result }) => isSpoiledPass(result));
  };
  return [...results.values()].flatMap((all) => all.filter(stands));
}

export function isCurrent({ changes }: Known): boolean {
  return changes.length === 0;
}

/** The name of the run folder by which a new pass is flaky: it holds a failure on the inputs that the pass had too. */
export function failureBehind(pass: FeatureResult, earlier: readonly Known[]): string | undefined {
  if (pass.outcome !== "passed" || (pass.attempts?.of ?? 1) >= STEADY_REPEATS) return undefined;
  const failure = earlier.find(
    (known) =>
      isCurrent(known) &&
      ["failed", "flaky"].includes(known.result.outcome) &&
      known.result.grade === pass.grade &&
      (known.result.failedBefore !== undefined || ranAlike(known.result, pass)),
  );
  return failure && (failure.result.failedBefore ?? failure.result.reused ?? basename(failure.run.dir));
}

/** A flag can be all that made one fail and the other pass. */
function ranAlike(one: FeatureResult, other: FeatureResult): boolean {
  const flagsOf = ({ inputs, measured }: FeatureResult): string =>
    [inputs?.timeoutSec, inputs?.confined, measured].join();
  return flagsOf(one) === flagsOf(other);
}

/** A run knows of the failures before it began. One that ended while it went on is found here. */
function withFlakiness(known: Known, folders: readonly StoredFolder[], at: number): Known {
  const { result, run } = known;
  if (result.outcome !== "passed" || !isCurrent(known)) return known;
  const meanwhile: Known[] = [];
  const startedMs = Date.parse(run.result.startedAt);
  for (let older = at + 1; older < folders.length && (folders[older]?.endedMs ?? 0) >= startedMs; older++) {
    const outcome = folders[older]?.outcomes?.().get(result.name)?.outcome;
    const opened = outcome === "failed" || outcome === "flaky" ? folders[older]?.open() : undefined;
    const failure = opened?.kind === "run" && opened.run.result.features.find(({ name }) => name === result.name);
    if (failure) meanwhile.push({ result: failure, run: opened.run, changes: opened.changesOf(failure) });
  }
  const failedBefore = result.failedBefore ?? failureBehind(result, meanwhile);
  return failedBefore ? { ...known, result: { ...result, outcome: "flaky", failedBefore } } : known;
}

function hasSay({ outcomes }: StoredFolder, open: ReadonlyMap<string, number>, hasMetRun: boolean): boolean {
  if (open.size === 0) return false;
  const held = outcomes?.();
  // The latest run is always opened, so that damage to it is named.
  if (!held || (!hasMetRun && held.size > 0)) return true;
  for (const [name, weight] of open) {
    const result = held.get(name);
    if (result && weightOf(result) > weight) return true;
  }
  return false;
}

/** An interrupted run proves nothing. What failed in it still failed, and what was cut short has to run again. */
function asInterrupted(result: FeatureResult): FeatureResult | undefined {
  if (result.outcome !== "error") return isFailure(result) ? result : undefined;
  return { ...result, outcome: "skipped", fault: undefined, skip: { cause: "check", reason: "it was interrupted" } };
}

type Weighed = Pick<FeatureResult, "outcome" | "grade" | "changedUnder">;

/** A later skip, rehearsal, spoiled pass or fault of the environment takes nothing from what a feature has really done. */
function weightOf(result: Weighed): number {
  if (result.outcome === "skipped") return 0;
  return result.outcome === "error" || result.grade === "rehearsal" || isSpoiledPass(result) ? 1 : FULL_WEIGHT;
}

/** Its inputs changed while it ran, so nobody knows what code it was that passed. */
function isSpoiledPass({ outcome, changedUnder }: Weighed): boolean {
  return outcome === "passed" && changedUnder !== undefined;
}
