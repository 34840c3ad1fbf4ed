// One round of a comparison: the same features on fresh copies of both sides.
import { differences } from "../git/tree.ts";
import { Present } from "../history/present.ts";
import type { SideName } from "../model/comparison.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { InputsRecorder } from "../run/inputs.ts";
import { readCheckout } from "../suite/code.ts";
import { changedInputs } from "../usage/changed-files.ts";
import type { CheckUsage } from "../usage/observer.ts";
import type { Challenge, Copies } from "./copies.ts";
import { buildSides } from "./sides.ts";

export interface DrivenSide {
  suite: Suite;
  survey: Survey;
  results: Map<string, FeatureResult>;
  usages: Map<string, CheckUsage | undefined>;
  /** Why nothing was driven. */
  failure?: string;
}

export type Round = Record<SideName, DrivenSide>;

export interface RoundPlan {
  features: readonly Feature[];
  commit: string;
  fixtures: readonly string[];
  /** The second round goes in the other order, and there a check runs even if it lacks a file that it needs. */
  isSecond: boolean;
}

export async function driveRound(challenge: Challenge, copies: Copies, plan: RoundPlan): Promise<Round> {
  const { features, isSecond } = plan;
  const sides = await buildSides(copies, plan.commit, plan.fixtures);
  const drive = async (name: SideName): Promise<DrivenSide> => {
    const { log, failure, suite: aimed } = sides[name];
    const suite = isSecond ? { ...aimed, features: aimed.features.map(withoutNeededFiles) } : aimed;
    const folder = isSecond ? `${name}-again` : name;
    if (log !== "") copies.evidence.write(`${folder}.build.log`, log);
    const present = new Present(suite, await readCheckout(suite), challenge.ledger.rows);
    const recorder = new InputsRecorder(present, [], features, undefined);
    const usages: DrivenSide["usages"] = new Map();
    const results = await copies.drive(suite, failure ? [] : features, folder, {
      commit: name === "base" ? plan.commit : challenge.tree.commit,
      inputsOf(feature, usage, claims) {
        usages.set(feature.name, usage);
        return recorder.inputsOf(feature, usage, claims);
      },
    });
    const byName = new Map(results.map((result) => [result.name, result]));
    return { suite, survey: present.survey, results: byName, usages, failure: failure && `the ${name} ${failure}` };
  };
  return isSecond
    ? { base: await drive("base"), change: await drive("change") }
    : { change: await drive("change"), base: await drive("base") };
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
