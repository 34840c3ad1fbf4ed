// One round of a comparison: the same features on fresh copies of both sides.
import { relative } from "node:path";
import { learnSubcommands } from "../doctor/subcommands.ts";
import { redactFreeText } from "../evidence/redact-result.ts";
import { differences } from "../git/tree.ts";
import { Present } from "../history/present.ts";
import { readLedger } from "../ledger/ledger.ts";
import type { SideName } from "../model/comparison.ts";
import type { FeatureResult, RunResult } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { score } from "../proof/score.ts";
import { InputsRecorder } from "../run/inputs.ts";
import { takeOver } from "../run/reuse.ts";
import { describeCheckout, describeSuite, readCheckout } from "../suite/code.ts";
import { changedInputs, filesMatching } from "../usage/changed-files.ts";
import type { CheckUsage } from "../usage/observer.ts";
import type { Challenge, Copies } from "./copies.ts";
import { earlierResults, SIDE_FILE, type Source, sideSource } from "./earlier.ts";
import type { Range } from "./range.ts";
import { type BuiltSide, buildSides } from "./sides.ts";
import type { Fixtures } from "./stand-suite.ts";

export interface DrivenSide extends Pick<RunResult, "verdict" | "changedByRun"> {
  suite: Suite;
  survey: Survey;
  results: Map<string, FeatureResult>;
  /** Of the features that were not taken over. */
  usages: Map<string, CheckUsage | undefined>;
  /** Under `--changed`: why each of those ran. */
  reasons: Map<string, string>;
  /** Why nothing was driven. */
  failure?: string;
}

export interface Round extends Record<SideName, DrivenSide> {
  /** Under `--changed`: the features that no changed file can reach, whatever they run. They may have no result. */
  outOfReach: ReadonlySet<string>;
}

export interface RoundPlan {
  features: readonly Feature[];
  range: Range;
  fixtures: Fixtures;
  /** Reports in the checkout, which are no code. */
  outputs: readonly string[];
  /** Under `--changed`: where results may be taken from, the latest first. */
  sources?: readonly Source[];
  /** The second round goes in the other order, and there a check runs even if it lacks a file that it needs. */
  isSecond: boolean;
}

interface ReadySide extends BuiltSide {
  name: SideName;
  present: Present;
}

export async function driveRound(challenge: Challenge, copies: Copies, plan: RoundPlan): Promise<Round> {
  const built = await buildSides(copies, plan.range, plan.fixtures);
  // Both sides go by the subcommands of the change, at whatever commit the checkout is.
  if (plan.range.change.commit && challenge.suite.helps?.size) {
    await learnSubcommands(built.change.suite, challenge.signal, challenge.suite.checkout);
    built.base.suite.helps = built.change.suite.helps;
  }
  const ready = async (name: SideName): Promise<ReadySide> => {
    const { suite: aimed } = built[name];
    const suite = plan.isSecond ? { ...aimed, features: aimed.features.map(withoutNeededFiles) } : aimed;
    const tree = await readCheckout(suite, plan.outputs);
    return { ...built[name], name, present: new Present(suite, tree, challenge.ledger.rows, challenge.suite.checkout) };
  };
  const [base, change] = [await ready("base"), await ready("change")];
  // The holes are the change's too.
  const ledger = plan.range.change.commit ? readLedger(change.suite) : challenge.ledger;
  const mayLeaveOut = plan.sources && !base.failure && !change.failure;
  const outOfReach = mayLeaveOut ? featuresOutOfReach(plan.features, base.present, change.present) : new Set<string>();
  const drive = (side: ReadySide, sources?: readonly Source[]): Promise<DrivenSide> =>
    driveSide({ ...challenge, ledger }, copies, { ...plan, sources, outOfReach }, side);

  if (plan.isSecond) return { base: await drive(base), change: await drive(change), outOfReach };
  const driven = await drive(change, plan.sources);
  // A result of the change is one of the base too, where none of its inputs differs.
  const sources = plan.sources && [sideSource(copies.evidence.dir, "change"), ...plan.sources];
  return { change: driven, base: await drive(base, sources), outOfReach };
}

async function driveSide(
  { ledger, timeoutSec, signal, tree }: Challenge,
  { evidence, drive }: Copies,
  { range, outputs, sources, isSecond, outOfReach, ...plan }: RoundPlan & Pick<Round, "outOfReach">,
  { name, present, log, failure }: ReadySide,
): Promise<DrivenSide> {
  const { suite, survey } = present;
  const [folder, startedAt] = [isSecond ? `${name}-again` : name, new Date()];
  if (log !== "") evidence.write(`${folder}.build.log`, log);
  const features = failure ? [] : plan.features;
  const earlier = sources && earlierResults(present, sources, { timeoutSec, outputs });
  const choices = features.map((feature) => ({ feature, choice: earlier?.(feature) ?? "" }));
  const open = choices.filter(({ feature, choice }) => typeof choice === "string" && !outOfReach.has(feature.name));
  const due = open.map(({ feature }) => feature);
  const recorder = new InputsRecorder(present, features, due, timeoutSec);
  const taken = choices.flatMap(({ choice }) =>
    typeof choice === "string" ? [] : takeOver(choice, evidence, recorder.key, `${folder}/`),
  );

  const usages: DrivenSide["usages"] = new Map();
  const driven = await drive(suite, due, folder, {
    commit: range[name].commit ?? tree.commit,
    inputsOf(feature, usage, claims) {
      usages.set(feature.name, usage);
      return recorder.inputsOf(feature, usage, claims);
    },
  });
  const { changedByRun, results: fresh } = recorder.afterRun((await readCheckout(suite, outputs)).files, driven);
  const results = [...taken, ...fresh].sort((a, b) => (a.name < b.name ? -1 : 1));
  const described = redactFreeText(evidence.redactor, {
    checkout: describeCheckout(suite, present.tree),
    suite: await describeSuite(suite, present.tree, survey.suite),
    verdict: await score(suite, ledger, results),
  });
  const stored: RunResult = {
    format: 1,
    command: "run",
    state: signal.aborted ? "interrupted" : "finished",
    startedAt: startedAt.toISOString(),
    ms: Date.now() - startedAt.getTime(),
    platform: recorder.machine.platform,
    machines: { [recorder.key]: recorder.machine },
    ...described,
    features: results,
    notRun: [],
    changedByRun,
    outputs: [...outputs],
    warnings: [],
    missedGates: [],
    excused: [],
  };
  evidence.writeRedacted(`${folder}/${SIDE_FILE}`, `${JSON.stringify(stored)}\n`);
  return {
    suite,
    survey,
    results: new Map(results.map((result) => [result.name, result])),
    verdict: described.verdict,
    changedByRun,
    usages,
    reasons: new Map(open.map(({ feature, choice }) => [feature.name, String(choice)])),
    failure: failure && `the ${name} ${failure}`,
  };
}

/** Those with no differing input even if they use every script, as when only files under the config's `ignore` differ. */
function featuresOutOfReach(features: readonly Feature[], base: Present, change: Present): Set<string> {
  const inputsOf = changedInputs(change.suite, base.survey, change.survey, () => false);
  const isOutOfReach = ({ name, file, grade, needs, uses = [], reuse }: Feature): boolean =>
    reuse !== false &&
    inputsOf({ name, grade, check: relative(change.suite.configDir, file) } as FeatureResult).length === 0 &&
    needs.every((need) => base.machine.identify(need) === change.machine.identify(need)) &&
    differences(filesMatching(base.suite, uses), filesMatching(change.suite, uses)).length === 0;
  const asked = new Set(features.map(({ name }) => name));
  return new Set(
    change.suite.features.filter((one) => asked.has(one.name) && isOutOfReach(one)).map(({ name }) => name),
  );
}

/** Returns a function that says whether one of the product's `changed` files is among a feature's inputs on either side. */
export function differsFor({ base, change }: Round, changed: readonly string[]): (name: string) => boolean {
  const ofProduct = new Set(changed);
  const inputsOf = changedInputs(change.suite, base.survey, change.survey, (path) => !ofProduct.has(path));
  const isBeside = changed.some((path) => path.startsWith("../"));
  return (name) => {
    const results = [base, change].flatMap((side) => side.results.get(name) ?? []);
    const [then = new Map(), now = new Map()] = results.map(
      ({ inputs }) => new Map(Object.entries(inputs?.files ?? {})),
    );
    // A build or another language can read from beside the checkout unseen. Only a session has no second round to tell.
    if (isBeside && results.every(({ grade }) => grade !== "session")) return true;
    return [...results.flatMap(inputsOf), ...differences(then, now)].some((path) => ofProduct.has(path));
  };
}

function withoutNeededFiles(feature: Feature): Feature {
  return { ...feature, needs: feature.needs.filter((need) => !need.includes("/")) };
}
