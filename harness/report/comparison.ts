// What every format says of a comparison, and its plain lines.
import type { ChangedScript, ComparedFeature, Comparison, StaleReceipt } from "../model/comparison.ts";
import { COMPARISON_WORDS, GREEN_ON_BOTH } from "../model/comparison.ts";
import type { CommandState } from "../model/coverage.ts";
import type { FeatureResult } from "../model/result.ts";
import { oneLine, plural, someOf } from "../model/words.ts";
import { verdictLines } from "./plain.ts";
import { explain, type Problem, problemsOf } from "./summary.ts";

/** One thing that a feature shows about the change. */
export interface Showing {
  text: string;
  /** `file:line` or `file`, from the config's folder. */
  at: string;
  rows: string[];
  /** What was expected and found, and the commands before it. */
  evidence: string;
}

const COLOURS = { held: "green", failed: "red", absent: "not made" };
const UNMATCHED =
  "bash does not say which commands of it ran, as inside a trap or a $( ), or where the same command stands twice";
export const EDITED_CHECKS =
  "Neither side runs these as they were, so a claim that was weakened or dropped shows no regression.";

export function comparisonLines(comparison: Comparison, dir: string): string[] {
  const { base, change, features, changedAndNotRun, noDifference, coverage, editedChecks = [] } = comparison;
  const commit = comparison.range.includes("..") ? ` (${change.commit?.slice(0, 7)})` : "";
  return [
    `# base ${base.label} (${base.commit?.slice(0, 7)}), against ${change.label}${commit}`,
    ...[...(noDifference ? [noDifference] : []), ...comparison.notes].map((note) => `# ${note}`),
    ...features.flatMap(({ name, word, reason, claims }) => [
      `${name}: ${word}`,
      ...(word === "proves nothing" && reason === GREEN_ON_BOTH ? [] : [`#   ${reason}`]),
      ...claims
        .filter((claim) => claim.base !== claim.change)
        .map((claim) => `#   ${COLOURS[claim.base]} -> ${COLOURS[claim.change]}: ${claim.text}`),
    ]),
    ...(changedAndNotRun.length > 0
      ? [`# changed, and seen to run in no feature: ${someOf(changedAndNotRun, 50)}`]
      : []),
    ...(coverage ? [...coverage.flatMap(scriptLines), `# coverage: ${coverageSummary(coverage)}`] : []),
    ...(editedChecks.length > 0 ? [`# checks that the change edits or removes: ${someOf(editedChecks, 50)}`] : []),
    ...comparison.staleReceipts.map((receipt) => `# stale receipt: ${describeStale(receipt)}`),
    `# base: ${verdictLines(base.counts)[0]}`,
    `# change: ${verdictLines(change.counts)[0]}`,
    `# ${countSteps(comparison)}`,
    `# evidence: ${dir}`,
  ].map(oneLine);
}

function scriptLines(script: ChangedScript): string[] {
  const { path, commands, doubt } = script;
  const unrun = commands.filter(({ state }) => state === "did not run");
  return [
    ...unrun.map(({ line, text }) => `# changed, and no check ran it: ${path}:${line}: ${text}`),
    ...(doubt && unrun.length > 0 ? [`#   more of ${path} may have run than was seen: ${doubt}`] : []),
    ...unmeasuredIn(script).map(({ place, why }) => `# not measurable: ${place}: ${why}`),
  ];
}

/** The whole script, or each line of which it could not be told whether it ran. */
export function unmeasuredIn({
  path,
  commands,
  notMeasurable,
  doubt,
}: ChangedScript): { place: string; why: string }[] {
  if (notMeasurable) return [{ place: path, why: notMeasurable }];
  const lines = new Set(commands.filter(({ state }) => state === "not measurable").map(({ line }) => line));
  return [...lines].map((line) => ({ place: `${path}:${line}`, why: doubt ?? UNMATCHED }));
}

export function countCommands(scripts: readonly ChangedScript[], state: CommandState): number {
  return scripts.flatMap(({ commands }) => commands).filter((command) => command.state === state).length;
}

/** `3 of 5 changed commands ran; 1 did not run; 1 not measurable` */
export function coverageSummary(scripts: readonly ChangedScript[]): string {
  if (scripts.length === 0)
    return "no command of the product's shell is new or changed; removed lines, and the head of a `case` or a loop, are not counted";
  const all = scripts.flatMap(({ commands }) => commands).length;
  const [unrun, unsure] = [countCommands(scripts, "did not run"), countCommands(scripts, "not measurable")];
  const unread = scripts.filter(({ commands }) => commands.length === 0).length;
  return [
    all > 0 && `${countCommands(scripts, "ran")} of ${plural(all, "changed command")} ran`,
    unrun > 0 && `${unrun} did not run`,
    unsure > 0 && `${unsure} not measurable`,
    unread > 0 && `${plural(unread, "changed script")} could not be read`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** What a reviewer has to look at, besides regressions. */
export function openPoints({ features, coverage = [], staleReceipts }: Comparison): string[] {
  const unrun = countCommands(coverage, "did not run");
  const unmeasured = coverage.filter((script) => unmeasuredIn(script).length > 0).length;
  const uncompared = features.filter(({ word }) => word === "not compared").length;
  return [
    unrun > 0 && `${plural(unrun, "changed command")} that no check ran`,
    unmeasured > 0 && `${plural(unmeasured, "changed script")} not wholly measured`,
    staleReceipts.length > 0 && plural(staleReceipts.length, "stale receipt"),
    uncompared > 0 && `${plural(uncompared, "feature")} not compared`,
  ].filter((point) => point !== false);
}

/** `1 regressed, 2 prove, 4 prove nothing` */
export function countWords(features: readonly ComparedFeature[]): string {
  const counted = COMPARISON_WORDS.flatMap((word) => {
    const count = features.filter((feature) => feature.word === word).length;
    return count === 0 ? [] : `${count} ${count === 1 ? word : word.replace("proves", "prove")}`;
  });
  return counted.join(", ") || "Nothing was compared";
}

export function countSteps({ base, change }: Comparison): string {
  return (["proven", "exercised", "broken"] as const)
    .map((word) => `${word} ${base.counts[word]} -> ${change.counts[word]}`)
    .join("; ");
}

export function describeStale({ feature, rows, by }: StaleReceipt): string {
  return `${feature}, for ${someOf(rows, 10)}: ${someOf(by)} changed`;
}

export function resultOn({ features }: Comparison["base"], name: string): FeatureResult | undefined {
  return features.find((result) => result.name === name);
}

/** What is red on the change and was not on the base: the claims first, then a fault, then the claims no longer reached. */
export function regressionsOf({ name, claims }: ComparedFeature, comparison: Comparison): Showing[] {
  const [base, change] = [resultOn(comparison.base, name), resultOn(comparison.change, name)];
  if (!base || !change) return [];
  const wasRed = new Set(
    claims.flatMap((pair) => (pair.base === "failed" ? (change.claims[pair.index.change ?? -1] ?? []) : [])),
  );
  const problems = problemsOf(change).filter(({ claim }) => !claim || !wasRed.has(claim));
  const unreached = claims.filter((pair) => pair.base === "held" && pair.change === "absent");
  return [
    ...problems.map((problem) => ({
      text: problem.text,
      at: problem.claim?.at ?? change.check,
      rows: problem.claim?.rows ?? [],
      evidence: evidenceOf(problem, change) || change.output.trimEnd(),
    })),
    ...unreached.map(({ text, rows, index }) => ({
      text: `no longer reached: ${text}`,
      at: base.claims[index.base ?? -1]?.at ?? base.check,
      rows,
      evidence: "",
    })),
  ];
}

/** The claims that hold only on the change, each with what the base did. */
export function proofsOf({ name, claims }: ComparedFeature, comparison: Comparison): Showing[] {
  const [base, change] = [resultOn(comparison.base, name), resultOn(comparison.change, name)];
  if (!base || !change) return [];
  const held = claims.filter((pair) => pair.change === "held" && pair.base !== "held");
  const won = held.filter((pair) => pair.base === "failed");
  return (won.length > 0 ? won : held).map(({ text, rows, index }) => {
    const claim = base.claims[index.base ?? -1];
    const evidence = claim ? evidenceOf({ ...claim, claim }, base) : "";
    return { text, at: change.claims[index.change ?? -1]?.at ?? change.check, rows, evidence };
  });
}

/** Room is short in a comment, so output that the claim's detail already quotes is not given again. */
function evidenceOf(problem: Problem, result: FeatureResult): string {
  const commands = result.commands.map((one) =>
    problem.detail?.includes(one.output.trim()) ? { ...one, output: "" } : one,
  );
  return explain(problem, { ...result, commands });
}
