// What a comparison says of how it came about.
import type { SideName } from "../model/comparison.ts";
import type { Feature } from "../model/suite.ts";
import { plural, someOf } from "../model/words.ts";
import type { Challenge } from "./copies.ts";
import type { ProductChange } from "./product-change.ts";
import type { Range } from "./range.ts";
import { differsFor, type Round } from "./round.ts";

const SIDES: readonly SideName[] = ["change", "base"];

export function noDifference({ base, change }: Range, { isEmpty, changed }: ProductChange): string | undefined {
  if (changed.length > 0) return undefined;
  if (!isEmpty) return "no difference in the product: only the suite changed, and both sides run today's";
  const start = `${base.label} (${base.commit.slice(0, 7)})`;
  return `no difference: ${start} and ${change.label} have the same files`;
}

export function differenceNotes(
  { tree, suite, features }: Challenge,
  { change }: Range,
  product: ProductChange,
  round: Round,
): string[] {
  const { paths } = product.fixtures;
  const renames = [...product.renamed].map(([path, old]) => `${old} to ${path}`);
  const oldNames = new Set(product.renamed.values());
  const removed = product.removed.filter((path) => !oldNames.has(path));
  const leavesWorkOut = change.commit === tree.commit && tree.uncommitted.length > 0;
  const unnamed = suite.features.length - features.length;
  return [
    unnamed > 0 && `the suite has ${plural(unnamed, "more feature")}, not named and so not run`,
    leavesWorkOut && `uncommitted work is no part of a range of commits: ${someOf(tree.uncommitted)}`,
    product.hasOtherSuite &&
      `the suite at ${change.label} differs from the checkout's, and both sides run the checkout's`,
    renames.length > 0 && `renamed: ${someOf(renames, 20)}`,
    removed.length > 0 && `removed: ${someOf(removed, 20)}`,
    paths.length > 0 && `new, named only by checks, and given to both sides: ${someOf(paths, 20)}`,
    ...SIDES.map(
      (side) =>
        round[side].changedByRun.length > 0 &&
        `the checks changed their copy of the ${side}: ${someOf(round[side].changedByRun)}`,
    ),
  ].filter((note) => note !== false);
}

/** Under `--changed`: what ran on each side and why, and how much did not. */
export function reuseNotes(features: readonly Feature[], round: Round, changed: readonly string[]): string[] {
  const differs = differsFor(round, changed);
  const affected = features.filter(({ name }) => !round.outOfReach.has(name) && differs(name));
  const ofSides = SIDES.map((side) => {
    const { reasons, results } = round[side];
    const ran = [...reasons].filter(([name]) => results.get(name)?.outcome !== "skipped");
    const alike = new Map<string, string[]>();
    for (const [name, why] of ran) alike.set(why, [...(alike.get(why) ?? []), name]);
    const reused = [...results.values()].filter((result) => result.reused).length;
    return {
      lines: [...alike].map(([why, names]) => `${someOf(names, 20)} ran on the ${side}: ${why}`),
      count: `on the ${side} ${ran.length} ran and ${reused} reused`,
    };
  });
  const counts = ofSides.map(({ count }) => count).join("; ");
  return [
    ...ofSides.flatMap(({ lines }) => lines),
    `--changed: ${affected.length} of ${plural(features.length, "feature")} can be affected; ${counts}`,
  ];
}
