// Gives each feature of a round its word, and holds every flip to a second round.
import { knownDefects } from "../ledger/gates.ts";
import type { ComparedFeature } from "../model/comparison.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { findScripts } from "../suite/entry-points.ts";
import type { Challenge, Copies } from "./copies.ts";
import { type Circumstances, isFlip, judgeAgain, judgeFeature } from "./judge.ts";
import { ignoredEntryPoints, type ProductChange, wayToOwnTree } from "./product-change.ts";
import { differsFor, type Round } from "./round.ts";

export async function judgeRound(
  { suite, features, ledger: { rows }, signal }: Challenge,
  { ignored }: Copies,
  product: ProductChange,
  round: Round,
  driveAgain: (features: Feature[]) => Promise<Round>,
): Promise<ComparedFeature[]> {
  const [then, now] = [scriptsByRow(round.base.suite, rows), scriptsByRow(round.change.suite, rows)];
  const [added, removed] = [onlyIn(now, then), onlyIn(then, now)];
  const differs = differsFor(round, product.changed);
  // A library is found by the product itself on each side, so its new name fails no check on the base.
  const entryPoints = new Set(findScripts(round.change.suite).values());
  // While the old script has a row, it is gone and the other is new, however alike they are.
  const gone = new Set(removed.values());
  const renamed = new Map([...product.renamed].filter(([path, old]) => entryPoints.has(path) && !gone.has(old)));
  const known = (change: FeatureResult): Circumstances => ({
    added,
    removed,
    newFiles: product.added,
    renamed,
    isSameCode: !differs(change.name),
    isKnownRed: knownDefects([change], rows).length > 0,
  });
  const unbuilt = [...ignoredEntryPoints(suite, ignored)];

  const judge = (feature: Feature): ComparedFeature => {
    const { name } = feature;
    const pair = resultsOf(round, name);
    if (typeof pair === "string" && round.outOfReach.has(name))
      return { name, word: "proves nothing", reason: "not run: no changed file can be among its inputs", claims: [] };
    if (typeof pair === "string") return notCompared(name, pair);
    const usage = round.change.usages.get(name);
    const [, file] = unbuilt.find(([script]) => usage && usage.stateOf(script)?.state !== "did not run") ?? [];
    if (file)
      return notCompared(
        name,
        `git ignores ${file}, so the base has none of its own; give the config a \`build\` that makes it`,
      );
    const way = wayToOwnTree(suite, ignored.top, feature);
    if (way)
      return notCompared(
        name,
        `its check finds your own tree by ${way}; go by VERIFY_ROOT, or keep the suite in the repository`,
      );
    const judged = judgeFeature(...pair, known(pair[1]));
    if (judged.word !== "already broken" || ignored.leftOut.length === 0) return judged;
    return { ...judged, word: "not compared", reason: `${judged.reason}, and neither has ${someOf(ignored.leftOut)}` };
  };
  const first = features.map(judge);

  // A real session is too dear to hold four times.
  const flips = first.filter((judged) => isFlip(judged) && round.change.results.get(judged.name)?.grade !== "session");
  const due = features.filter(({ name }) => flips.some((flip) => flip.name === name));
  const second = due.length > 0 && !signal.aborted ? await driveAgain(due) : undefined;
  return first.map((judged) => {
    if (signal.aborted) return notCompared(judged.name, "interrupted");
    if (!second || !flips.includes(judged)) return judged;
    const pair = resultsOf(second, judged.name);
    if (typeof pair === "string") return notCompared(judged.name, pair);
    return judgeAgain(judged, round.base.results.get(judged.name)?.outcome === "skipped", pair, known(pair[1]));
  });
}

/** On the base and on the change, or why there are none. */
function resultsOf({ base, change }: Round, name: string): [FeatureResult, FeatureResult] | string {
  const [before, after] = [base.results.get(name), change.results.get(name)];
  return before && after ? [before, after] : (change.failure ?? base.failure ?? "interrupted");
}

function notCompared(name: string, reason: string): ComparedFeature {
  return { name, word: "not compared", reason, claims: [] };
}

function onlyIn(one: Map<string, string>, other: Map<string, string>): Map<string, string> {
  return new Map([...one].filter(([id]) => !other.has(id)));
}

function scriptsByRow(suite: Suite, rows: readonly Row[]): Map<string, string> {
  const paths = new Map([...findScripts(suite)].map(([name, path]) => [`bin:${name}`, path]));
  return new Map(rows.flatMap(({ id, source }) => (paths.has(source) ? [[id, paths.get(source) as string]] : [])));
}
