import { endRun } from "../history/summary.ts";
import { knownDefects } from "../ledger/gates.ts";
import type { ComparedFeature, Comparison, Side } from "../model/comparison.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { oneLine, someOf } from "../model/words.ts";
import { score } from "../proof/score.ts";
import { renderComparison } from "../report/html/comparison.ts";
import { verdictLines } from "../report/plain.ts";
import { describeCode } from "../run/code-record.ts";
import { withTempRoot } from "../sandbox/temp-root.ts";
import { ignoredBy } from "../suite/code.ts";
import { findScripts } from "../suite/entry-points.ts";
import { type Challenge, type Copies, prepareCopies } from "./copies.ts";
import { type Circumstances, GREEN_ON_BOTH, isFlip, judgeAgain, judgeFeature } from "./judge.ts";
import { ignoredEntryPoints, type ProductChange, readProductChange, wayToOwnTree } from "./product-change.ts";
import { type DrivenSide, differsFor, driveRound, type Round } from "./round.ts";

export interface Base {
  /** As the user named it. */
  label: string;
  commit: string;
}

/** Runs today's checks on private copies of the base and of the change. */
export function compare(
  challenge: Challenge,
  from: Base,
): Promise<{ comparison: Comparison; lines: string[]; dir: string }> {
  return withTempRoot(async (temp) => {
    const copies = await prepareCopies(challenge, temp);
    const { evidence, ignored } = copies;
    const product = await readProductChange(challenge, ignored.top, from.commit);
    const { fixtures, changed } = product;
    const plan = { features: challenge.features, commit: from.commit, fixtures, isSecond: false };
    const round = await driveRound(challenge, copies, plan);
    const again = (features: Feature[]): Promise<Round> =>
      driveRound(challenge, copies, { ...plan, features, isSecond: true });
    const features = await judgeAll(challenge, copies, product, round, again);

    const side = async ({ suite, results }: DrivenSide, label: string, commit?: string): Promise<Side> => {
      // With its inputs a result could be taken for one to reuse.
      const kept = [...results.values()].map((result) => ({ ...result, inputs: undefined }));
      return { label, commit, counts: (await score(suite, challenge.ledger, kept)).counts, features: kept };
    };
    const base = await side(round.base, from.label, from.commit);
    const change = await side(round.change, "the working tree", challenge.tree.commit);
    const ran = new Set([...base.features, ...change.features].flatMap((feature) => feature.ran ?? []));
    const isIgnored = ignoredBy(challenge.suite);
    const changedAndNotRun = changed.filter((path) => !path.startsWith("../") && !ran.has(path) && !isIgnored(path));
    const comparison: Comparison = { base, change, features, changedAndNotRun };

    const given =
      fixtures.length > 0 ? [`# new, named only by checks, and given to both sides: ${someOf(fixtures, 20)}`] : [];
    const lines = comparisonLines(comparison, [...ignored.notes(), ...given], evidence.dir);
    evidence.write("code.txt", await describeCode(challenge.tree));
    evidence.writeRedacted("run.log", `${lines.join("\n")}\n`);
    evidence.writeRedacted("comparison.json", `${JSON.stringify({ format: 1, ...comparison }, null, 1)}\n`);
    evidence.writeRedacted("report.html", renderComparison(comparison));
    endRun(evidence, challenge.suite, []);
    return { comparison, lines, dir: evidence.dir };
  });
}

async function judgeAll(
  { suite, features, ledger: { rows }, signal }: Challenge,
  { ignored }: Copies,
  product: ProductChange,
  round: Round,
  driveAgain: (features: Feature[]) => Promise<Round>,
): Promise<ComparedFeature[]> {
  const [then, now] = [scriptsByRow(round.base.suite, rows), scriptsByRow(round.change.suite, rows)];
  const [added, removed] = [onlyIn(now, then), onlyIn(then, now)];
  const differs = differsFor(round, product.changed);
  const known = (change: FeatureResult): Circumstances => ({
    added,
    removed,
    newFiles: product.added,
    isSameCode: !differs(change.name),
    isKnownRed: knownDefects([change], rows).length > 0,
  });
  const unbuilt = [...ignoredEntryPoints(suite, ignored)];

  const judge = (feature: Feature): ComparedFeature => {
    const { name } = feature;
    const pair = resultsOf(round, name);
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

function comparisonLines(
  { base, change, features, changedAndNotRun }: Comparison,
  notes: readonly string[],
  dir: string,
): string[] {
  const colour = { held: "green", failed: "red", absent: "not made" };
  const step = (word: "proven" | "exercised" | "broken"): string =>
    `${word} ${base.counts[word]} -> ${change.counts[word]}`;
  return [
    `# base ${base.label} (${base.commit?.slice(0, 7)}), against ${change.label}`,
    ...notes,
    ...features.flatMap(({ name, word, reason, claims }) => [
      `${name}: ${word}`,
      ...(word === "proves nothing" && reason === GREEN_ON_BOTH ? [] : [`#   ${reason}`]),
      ...claims
        .filter((claim) => claim.base !== claim.change)
        .map((claim) => `#   ${colour[claim.base]} -> ${colour[claim.change]}: ${claim.text}`),
    ]),
    ...(changedAndNotRun.length > 0
      ? [`# changed, and seen to run in no feature: ${someOf(changedAndNotRun, 50)}`]
      : []),
    `# base: ${verdictLines(base.counts)[0]}`,
    `# change: ${verdictLines(change.counts)[0]}`,
    `# ${step("proven")}; ${step("exercised")}; ${step("broken")}`,
    `# evidence: ${dir}`,
  ].map(oneLine);
}
