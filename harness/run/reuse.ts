import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { RunFolder } from "../evidence/folder.ts";
import { listEntries } from "../evidence/seal.ts";
import type { Present } from "../history/present.ts";
import { leftOutLines } from "../history/read-standing.ts";
import type { Demands } from "../history/reusable.ts";
import { demandsOn, latestOf, whyNotEnough, whyResultNotEnough } from "../history/reusable.ts";
import type { StoredRun } from "../history/runs.ts";
import type { Known, Standing } from "../history/standing.ts";
import { isCurrent } from "../history/standing.ts";
import type { FeatureResult } from "../model/result.ts";
import { isFailure } from "../model/result.ts";
import type { Feature } from "../model/suite.ts";
import { plural } from "../model/words.ts";

export interface ReuseRequest {
  /** Another run to take from, where this checkout has no result of its own. */
  baseline?: StoredRun;
  /** Features that were not selected. They never run, but a current pass of theirs is taken over. */
  bystanders: readonly Feature[];
}

export interface ReusePlan {
  taken: Known[];
  /** The features that have to run, each with the reason. */
  due: Map<Feature, string>;
}

/** `--reuse`: sorts the features into those that have a result to take over, and those that run. */
export function planReuse(
  present: Present,
  standing: Standing,
  features: readonly Feature[],
  { baseline, bystanders }: ReuseRequest,
  asked: Pick<Demands, "repeat" | "timeoutSec"> & { allowBroken?: boolean; outputs: readonly string[] },
): ReusePlan {
  const changesOf = baseline && present.changesSince(baseline, asked.outputs);
  const theirs = new Map<string, Known>();
  for (const result of changesOf ? baseline.result.features : [])
    theirs.set(result.name, { result, run: baseline as StoredRun, changes: changesOf?.(result) ?? [] });
  const demands = demandsOn(present, [...latestOf(standing), ...theirs.values()], asked);
  const hidden = new Set(standing.leftOut.flatMap(({ hides }) => hides));

  const choose = ({ name, grade, reuse }: Feature): Known | string => {
    if (grade === "session") return "a session is never reused";
    if (reuse === false) return "its check says that it is never reused";
    const own = standing.results.get(name) ?? [];
    const why = whyNotEnough(standing, name, demands);
    if (!why) return own[0] as Known;
    // What this checkout has seen on these very inputs, or may have, comes before another's word.
    const other =
      own.some((known) => isCurrent(known) && known.result.inputs) || hidden.has(name) ? undefined : theirs.get(name);
    // An outdated failure may stand in front of one on these very inputs.
    const speaksAgainst = (known: Known): boolean =>
      isFailure(known.result) && (isCurrent(known) || other?.result.outcome === "passed");
    if (!other || own.some(speaksAgainst)) return why;
    return whyResultNotEnough(other, demands) ?? other;
  };

  const plan: ReusePlan = { taken: [], due: new Map() };
  for (const feature of features) {
    const choice = choose(feature);
    if (typeof choice === "string") plan.due.set(feature, choice);
    else plan.taken.push(choice);
  }
  for (const choice of bystanders.map(choose))
    if (typeof choice !== "string" && (asked.allowBroken || !isFailure(choice.result))) plan.taken.push(choice);
  return plan;
}

/** Copies a result's evidence into this run, so that its folder stands alone. */
export function takeOver({ result, run }: Known, evidence: RunFolder, machine: string, prefix = ""): FeatureResult {
  const from = join(run.dir, result.name);
  for (const path of listEntries(from).keys())
    evidence.writeRedacted(`${prefix}${result.name}/${path}`, readFileSync(join(from, path)));
  return {
    ...result,
    reused: result.reused ?? basename(run.dir),
    inputs: result.inputs && { ...result.inputs, machine },
  };
}

/** Says why each feature runs, unless an earlier line has. */
export function reuseLines({ taken, due }: ReusePlan, standing: Standing, earlier: readonly string[]): string[] {
  const said = new Set(earlier);
  return [
    ...leftOutLines(standing).map((line) => `warn - ${line}`),
    ...[...due].map(([{ name }, why]) => `# ${name} runs: ${why}`),
    `# --reuse: ${taken.length} of ${plural(taken.length + due.size, "feature")} taken over, evidence included`,
  ].filter((line) => !said.has(line));
}
