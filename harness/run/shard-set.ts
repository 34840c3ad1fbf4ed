import type { StoredRun } from "../history/runs.ts";
import { Refusal } from "../model/refusal.ts";
import type { RunResult } from "../model/result.ts";
import { someOf } from "../model/words.ts";

export interface NamedRun extends StoredRun {
  /** As the user wrote it. */
  named: string;
}

export type Shard = NamedRun & NonNullable<RunResult["shard"]>;

/** The shards in order, once they are known to be all of one run, each exactly once. */
export function wholeSet(runs: readonly NamedRun[]): [Shard, ...Shard[]] {
  const [first, ...rest] = runs.map(asShard).sort((a, b) => a.index - b.index);
  if (!first) throw new Refusal("name the shards to merge");
  const shards: [Shard, ...Shard[]] = [first, ...rest];
  for (const [at, shard] of rest.entries()) {
    const difference = differenceOf(first, shard);
    if (difference) throw new Refusal(`${label(first)} and ${label(shard)} ${difference}; run all shards alike`);
    const before = shards[at];
    if (before?.index === shard.index)
      throw new Refusal(
        `shard ${shard.index}/${shard.of} is given twice: ${before.named} and ${shard.named}; name each shard once`,
      );
  }
  const given = new Set(shards.map(({ index }) => index));
  const missing = Array.from({ length: first.of }, (_, at) => at + 1).filter((index) => !given.has(index));
  if (missing.length > 0) {
    const names = missing.map((index) => `${index}/${first.of}`);
    throw new Refusal(`missing shard ${someOf(names, 20)}; a part of a run has no verdict, so name all ${first.of}`);
  }
  refuseMisdeal(shards, first.selection);
  return shards;
}

export function label({ index, of, named }: Shard): string {
  return `shard ${index}/${of} (${named})`;
}

function asShard(run: NamedRun): Shard {
  if (!run.result.shard) throw new Refusal(`${run.named} is no shard; merge takes runs made with \`run --shard I/N\``);
  const shard = { ...run, ...run.result.shard };
  if (run.result.state !== "finished")
    throw new Refusal(`${label(shard)} was interrupted, and proves nothing; run it again`);
  return shard;
}

function differenceOf(one: Shard, other: Shard): string | undefined {
  const [a, b] = [one.result.checkout, other.result.checkout];
  if (one.of !== other.of) return "split the run into different numbers of shards";
  if (Boolean(one.result.coverage) !== Boolean(other.result.coverage)) return "differ in --coverage";
  if (a.commit !== b.commit) return `drove different code: commits ${a.commit ?? "(none)"} and ${b.commit ?? "(none)"}`;
  if (one.result.suite.fingerprint !== other.result.suite.fingerprint)
    return "ran different code: their suites' checks or configs differ";
  if (a.fingerprint !== b.fingerprint) {
    const uncommitted = [...new Set([...a.uncommitted, ...b.uncommitted])];
    return `drove different code${uncommitted.length > 0 ? ` (uncommitted: ${someOf(uncommitted)})` : ""}`;
  }
  return one.selection.join() === other.selection.join() ? undefined : "were given different selections of features";
}

/** Shards that were balanced by different baselines overlap, and leave gaps. */
function refuseMisdeal(shards: readonly Shard[], selection: readonly string[]): void {
  const times = new Map(selection.map((name) => [name, 0]));
  for (const { result } of shards)
    for (const name of [...result.features.map((feature) => feature.name), ...result.notRun])
      times.set(name, (times.get(name) ?? 0) + 1);
  const wrong = [...times].filter(([, count]) => count !== 1).map(([name, count]) => `${name} is in ${count} shards`);
  if (wrong.length > 0)
    throw new Refusal(`the shards were dealt differently: ${someOf(wrong)}; give all the same --baseline, or none`);
}
