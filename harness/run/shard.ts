import type { RunResult } from "../model/result.ts";
import type { Feature } from "../model/suite.ts";
import type { Verdict } from "../model/verdict.ts";
import { plural } from "../model/words.ts";

export interface ShardName {
  index: number;
  of: number;
}

export interface Share {
  shard: NonNullable<RunResult["shard"]>;
  features: Feature[];
  /** The baseline less the rows that other shards have a part in. `merge` holds those to it. */
  baseline?: Verdict;
  note: string;
}

export function takeShard(features: readonly Feature[], { index, of }: ShardName, baseline?: RunResult): Share {
  const selection = features.map(({ name }) => name).sort();
  const ours = new Set(deal(selection, of, baseline)[index - 1]);
  const theirs = new Set(selection.filter((name) => !ours.has(name)));
  const rows = baseline?.verdict.rows.filter(
    ({ ref, claims }) => !theirs.has(ref) && !claims.some(({ feature }) => theirs.has(feature)),
  );
  return {
    shard: { index, of, selection },
    features: features.filter(({ name }) => ours.has(name)),
    baseline: baseline && rows && { ...baseline.verdict, rows },
    note: `# shard ${index}/${of}: ${ours.size} of ${plural(selection.length, "feature")}; \`verify merge\` gives the whole verdict`,
  };
}

/** The longest feature first, each to the lightest hand. Nothing of this machine has a say, so all deal alike. */
function deal(sortedNames: readonly string[], count: number, baseline: RunResult | undefined): string[][] {
  const times = new Map(baseline?.features.map(({ name, ms }) => [name, Math.max(ms, 1)]));
  const median = [...times.values()].sort((a, b) => a - b)[times.size >> 1] ?? 1;
  const timeOf = (name: string): number => times.get(name) ?? median;
  const hands = Array.from({ length: count }, () => ({ ms: 0, names: [] as string[] }));
  for (const name of sortedNames.toSorted((a, b) => timeOf(b) - timeOf(a))) {
    const lightest = hands.reduce((best, hand) => (hand.ms < best.ms ? hand : best));
    lightest.ms += timeOf(name);
    lightest.names.push(name);
  }
  return hands.map(({ names }) => names);
}
