import { join, relative } from "node:path";
import { checkSeal } from "../evidence/seal.ts";
import { readSurvey } from "../evidence/survey.ts";
import { filesAt, mergeBase } from "../git/history.ts";
import { differences, type Tree } from "../git/tree.ts";
import { finishedRuns } from "../history/runs.ts";
import { readTable } from "../ledger/edit.ts";
import { knownDefects } from "../ledger/gates.ts";
import { computeVerdict } from "../ledger/verdict.ts";
import { isWithin } from "../model/paths.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { plural, someOf } from "../model/words.ts";
import { readCheckout } from "../suite/code.ts";
import { surveyOf } from "../usage/survey.ts";
import { changesTo, filesUsed, suitePathsIn } from "../usage/used.ts";

/** A feature's latest result, and the code that it was of. */
interface LastTime {
  result: FeatureResult;
  /** Absent when the evidence cannot be trusted to tell. */
  survey?: Survey;
}

/** `--changed`: those of `features` that a change can affect, and lines that say why. When in doubt, all of them. */
export async function affectedByChange(
  suite: Suite,
  features: readonly Feature[],
  ref: string | undefined,
): Promise<{ features: Feature[]; notes: string[] }> {
  const { last, outputs } = lastTimes(suite, features);
  const tree = await readCheckout(suite, outputs);
  const now = surveyOf(suite, tree.files);
  const base = ref === undefined ? tree.commit : await mergeBase(suite.checkout, ref);
  const atBase = base === undefined ? now : await surveyAt(suite, base, tree, now);
  const results = [...last.values()].map(({ result }) => result);
  const verdict = computeVerdict({
    rows: readTable(suite.ledgerFile).rows,
    features: results,
    proof: suite.config.proof,
  });
  const defects = new Set(knownDefects(results, verdict).map(({ name }) => name));

  const whyRun = ({ name }: Feature): string | undefined => {
    const { result, survey } = last.get(name) ?? {};
    if (!result) return "it has not run yet";
    if (result.outcome !== "passed" && !defects.has(name)) return `it did not pass last time (${result.outcome})`;
    if (result.grade === "rehearsal" && process.env.VERIFY_REAL_SESSION === "1") return "it was only rehearsed";
    if (!survey) return "the evidence of its last run does not tell what it used";
    // What it ran last time holds today only if nothing that it used has changed since, whatever REF is.
    const watched = new Set([...now.watched, ...[...survey.watched].filter((path) => !now.checkout.has(path))]);
    const paths = [survey, { ...atBase, watched }].flatMap((then) => {
      const { changed, added } = changesTo(filesUsed(suite, then, result), suite, now, result);
      return [...changed, ...added];
    });
    return paths.length > 0 ? `${someOf([...new Set(paths)], 3)} changed` : undefined;
  };

  const chosen = features.flatMap((feature) => [whyRun(feature) ?? []].flat().map((why) => ({ feature, why })));
  const stillRed = [...defects].filter((name) => !chosen.some(({ feature }) => feature.name === name));
  const notes = [
    ...chosen.map(({ feature, why }) => `# ${feature.name} runs: ${why}`),
    ...(stillRed.length > 0 ? [`# red on known defects last time, and not affected: ${someOf(stillRed)}`] : []),
    `# --changed: ${chosen.length} of ${plural(features.length, "feature")} can be affected; the rest do not run and prove nothing here`,
  ];
  return { features: chosen.map(({ feature }) => feature), notes };
}

/** Goes back through the runs, since any of them may have been of some features only. */
function lastTimes(suite: Suite, features: readonly Feature[]): { last: Map<string, LastTime>; outputs: string[] } {
  const wanted = new Set(features.map(({ name }) => name));
  const last = new Map<string, LastTime>();
  const outputs: string[] = [];
  for (const { dir, result: run } of finishedRuns(suite)) {
    const results = run.features.filter(({ name }) => wanted.delete(name));
    const isSound = results.length > 0 && run.changedByRun.length === 0 && checkSeal(dir).problems.length === 0;
    const survey = isSound ? readSurvey(dir) : undefined;
    for (const result of results) last.set(result.name, { result, survey });
    outputs.push(...run.outputs);
    if (wanted.size === 0) break;
  }
  return { last, outputs };
}

/** A suite that is kept apart has no past in the checkout's history, and is taken as it is now. */
async function surveyAt(suite: Suite, commit: string, { root }: Tree, now: Survey): Promise<Survey> {
  const checkout = await filesAt(root, commit);
  for (const file of [suite.ledgerFile, suite.lockFile]) checkout.delete(relative(root, file));
  const isSuites = suitePathsIn(suite, now);
  const files = new Map(now.suite);
  for (const path of isWithin(root, suite.checksDir) ? differences(checkout, now.checkout).filter(isSuites) : [])
    files.set(relative(suite.configDir, join(root, path)), checkout.get(path) ?? "absent");
  return { ...now, checkout, suite: files };
}
