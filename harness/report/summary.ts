// What every format says of a run and of a failure, so that no two can disagree.
import { quote } from "shlex";
import type { Defects } from "../model/known.ts";
import { defectsBy } from "../model/known.ts";
import { type Claim, type Code, type FeatureResult, isFailure, type RunResult, tally } from "../model/result.ts";
import { describeDoubt } from "../model/script-state.ts";
import { plural, someOf } from "../model/words.ts";

export interface Headline {
  /** `good` only when every feature passed for real on code that stood still, and no row is broken or stale. */
  tone: "good" | "mixed" | "bad";
  text: string;
}

export function headline(result: RunResult): Headline {
  const { tone, text } = judge(result);
  return { tone, text: result.shard ? `Shard ${result.shard.index}/${result.shard.of}: ${text}` : text };
}

function judge({ state, features, notRun, missedGates, verdict, changedByRun }: RunResult): Headline {
  const { passed, failed, skipped } = tally(features);
  if (state !== "finished") return { tone: "bad", text: "Interrupted: this run proves nothing" };
  const rehearsed = features.filter(({ outcome, grade }) => outcome === "passed" && grade === "rehearsal").length;
  const defects = features.filter(defectsBy(verdict.rows).has).length;
  const known = defects > 0 ? ` (${defects} on known defects)` : "";
  const troubles = [
    failed > 0 && `${plural(failed, "feature")} failed${known}`,
    notRun.length > 0 && `${notRun.length} not run`,
    missedGates.length > 0 && `${plural(missedGates.length, "gate")} missed`,
  ].filter(Boolean);
  if (troubles.length > 0) return { tone: "bad", text: troubles.join(", ") };
  if (passed === 0) return { tone: "mixed", text: `No feature ran${skipped > 0 ? `: ${skipped} skipped` : ""}` };
  const reused = features.filter((feature) => feature.reused).length;
  const caveats = [
    rehearsed > 0 && `${rehearsed} of them only rehearsed`,
    skipped > 0 && `${skipped} skipped`,
    verdict.counts.broken > 0 && `${plural(verdict.counts.broken, "behavior")} known broken`,
    verdict.counts.stale > 0 && plural(verdict.counts.stale, "stale proof"),
    changedByRun.length > 0 && "the checkout changed meanwhile",
  ].filter(Boolean);
  return {
    tone: caveats.length > 0 ? "mixed" : "good",
    text: [`${plural(passed, "feature")} passed${reused > 0 ? ` (${reused} reused)` : ""}`, ...caveats].join(", "),
  };
}

/** Why the run did not get through its selection, if it did not. */
export function whyUnfinished({ state, notRun }: RunResult): string | undefined {
  const reasons = [
    ...(state === "finished" ? [] : ["interrupted: this run proves nothing"]),
    ...(notRun.length > 0 ? [`not run: ${someOf(notRun, 20)}`] : []),
  ];
  return reasons.join("; ") || undefined;
}

export interface Problem {
  text: string;
  detail?: string;
  claim?: Claim;
}

/** The failed claims and the fault of a feature. A failure always has at least one. */
export function problemsOf(feature: FeatureResult): Problem[] {
  if (!isFailure(feature)) return [];
  const { claims, outcome, fault, attempts } = feature;
  const problems: Problem[] = claims.filter(({ ok }) => !ok).map((claim) => ({ ...claim, claim }));
  if (fault !== undefined) {
    const [text, ...detail] = fault.split("\n");
    problems.push({ text: `${outcome === "error" ? "environment: " : ""}${text}`, detail: detail.join("\n") });
  }
  if (outcome === "flaky" && attempts) problems.push({ text: `flaky: passed ${attempts.passed} of ${attempts.of}` });
  return problems.length > 0 ? problems : [{ text: outcome }];
}

/** A problem's detail, then the commands that led to it. */
export function explain({ detail, claim }: Problem, { commands }: FeatureResult): string {
  const ran = (claim?.commands ?? []).slice(-3).flatMap((index) => commands[index] ?? []);
  return [detail, ...ran.flatMap(({ command, ending, output }) => [`$ ${command}  (${ending})`, output.trimEnd()])]
    .filter(Boolean)
    .join("\n");
}

/** The same, and last the line at which its claim was made. */
export function explainWithPlace(problem: Problem, feature: FeatureResult): string {
  return [explain(problem, feature), problem.claim?.at && `at ${problem.claim.at}`].filter(Boolean).join("\n");
}

export function rerunCommand({ name, grade, attempts }: FeatureResult, where: readonly string[] = []): string {
  const flags = [...(grade === "rehearsal" ? ["--rehearse"] : []), ...(attempts ? ["--repeat", `${attempts.of}`] : [])];
  const words = ["verify", "run", name, ...flags, ...where].map((word) => quote(word));
  return `${grade === "session" ? "VERIFY_REAL_SESSION=1 " : ""}${words.join(" ")}`;
}

/** New failures, then known defects, then skips, then passes. */
export function failuresFirst(features: readonly FeatureResult[], defects: Defects): FeatureResult[] {
  const rank = (feature: FeatureResult): number =>
    isFailure(feature) ? Number(defects.has(feature)) : feature.outcome === "skipped" ? 2 : 3;
  return features.toSorted((a, b) => rank(a) - rank(b));
}

export function describeCommit({ commit, branch, uncommitted }: Code): string {
  const dirty = uncommitted.length > 0 ? `, with ${plural(uncommitted.length, "uncommitted path")}` : "";
  return `${commit ? `commit ${commit.slice(0, 12)}` : "no commit"}${branch ? ` on ${branch}` : ""}${dirty}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** What is amiss with the scripts of a claim's rows. */
export function scriptRemarks({ unearned = [], unobserved = [] }: Claim): string[] {
  return [
    ...unearned.map((id) => `this earns ${id} nothing: its script was seen not to run`),
    ...unobserved.map(
      (doubt) => `this earns ${doubt.row}, though its script was not observed: ${describeDoubt(doubt)}`,
    ),
  ];
}

/** The same for a whole feature, each said once. */
export function scriptRemarksOf({ claims }: FeatureResult): string[] {
  return [...new Set(claims.flatMap(scriptRemarks))];
}

/** The claims that are marked `[known]` and held, each after its feature's name. */
export function heldThoughKnown(features: readonly FeatureResult[]): string[] {
  return features.flatMap(({ name, claims }) =>
    claims.filter(({ ok, known }) => ok && known).map(({ text }) => `${name}: ${text}`),
  );
}
