import { join, relative } from "node:path";
import { filesAt, mergeBase } from "../git/history.ts";
import { differences } from "../git/tree.ts";
import type { Present } from "../history/present.ts";
import { demandsOn, latestOf, whyNotEnough } from "../history/reusable.ts";
import type { Standing } from "../history/standing.ts";
import { isWithin } from "../model/paths.ts";
import { messageOf, Refusal } from "../model/refusal.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { plural, someOf } from "../model/words.ts";
import { isAmong } from "../suite/code.ts";
import { changedInputs } from "../usage/changed-files.ts";
import { suitePathsIn } from "../usage/used.ts";

/** `--changed`: those of `features` that a change can affect, and lines that say why. When in doubt, all of them. */
export async function affectedByChange(
  present: Present,
  standing: Standing,
  features: readonly Feature[],
  ref: string | undefined,
): Promise<{ features: Feature[]; notes: string[] }> {
  const { suite, tree, survey } = present;
  const base = ref === undefined ? tree.commit : await baseOf(suite, ref);
  const outputs = latestOf(standing).flatMap(({ run }) => run.result.outputs);
  const apart = [...new Set(outputs)];
  const sinceBase = changedInputs(
    suite,
    base === undefined ? survey : await surveyAt(suite, base, survey),
    survey,
    (path) => isAmong(apart, path),
  );
  const demands = demandsOn(present, latestOf(standing), {});

  const whyRun = ({ name, reuse }: Feature): string | undefined => {
    const result = standing.results.get(name)?.[0]?.result;
    const why = whyNotEnough(standing, name, demands);
    if (why || !result) return why;
    if (result.grade === "rehearsal" && process.env.VERIFY_REAL_SESSION === "1") return "it was only rehearsed";
    if (reuse === false) return "its check says that its result does not last";
    const paths = sinceBase(result);
    return paths.length > 0 ? `${someOf(paths, 3)} changed` : undefined;
  };

  const reasons = new Map(features.map((feature) => [feature, whyRun(feature)]));
  const chosen = features.filter((feature) => reasons.get(feature));
  const defects = new Set([...demands.knownDefects].map(({ name }) => name));
  const stillRed = features
    .filter((feature) => !reasons.get(feature) && defects.has(feature.name))
    .map(({ name }) => name);
  const notes = [
    ...chosen.map((feature) => `# ${feature.name} runs: ${reasons.get(feature)}`),
    ...(stillRed.length > 0 ? [`# red on known defects last time, and not affected: ${someOf(stillRed)}`] : []),
    `# --changed: ${chosen.length} of ${plural(features.length, "feature")} can be affected; the rest do not run and prove nothing here`,
  ];
  return { features: chosen, notes };
}

async function baseOf({ checkout, features }: Suite, ref: string): Promise<string> {
  try {
    return await mergeBase(checkout, ref);
  } catch (error) {
    if (!features.some(({ name }) => name === ref)) throw error;
    throw new Refusal(
      `${messageOf(error)}\n${ref} is a feature, and --changed took it for its ref; write \`verify run ${ref} --changed\``,
    );
  }
}

/** A suite that is kept apart has no past in the checkout's history, and is taken as it is now. */
async function surveyAt(suite: Suite, commit: string, now: Survey): Promise<Survey> {
  const root = suite.checkout;
  const checkout = await filesAt(root, commit);
  for (const file of [suite.ledgerFile, suite.lockFile]) checkout.delete(relative(root, file));
  const isSuites = suitePathsIn(suite, now);
  const files = new Map(now.suite);
  for (const path of isWithin(root, suite.checksDir) ? differences(checkout, now.checkout).filter(isSuites) : [])
    files.set(relative(suite.configDir, join(root, path)), checkout.get(path) ?? "absent");
  return { ...now, checkout, suite: files };
}
