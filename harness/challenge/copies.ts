// What compare and sabotage share: private copies to drive, and a folder for the evidence.
import { rmSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { formatSurvey, SURVEY_FILE } from "../evidence/survey.ts";
import { commitInCopy, makePrivateCopy } from "../git/copy.ts";
import type { Tree } from "../git/tree.ts";
import { beginRun } from "../history/summary.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { copyTree } from "../model/copy-tree.ts";
import { isWithin } from "../model/paths.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { SessionOptions } from "../run/job.ts";
import { runFeatures, type Schedule } from "../run/schedule.ts";
import { type Built, buildTree } from "../sandbox/build.ts";
import { freshFolder } from "../sandbox/folders.ts";
import { prepareCheckout } from "../sandbox/prepare.ts";
import type { TempRoot } from "../sandbox/temp-root.ts";
import { readCheckout } from "../suite/code.ts";
import { Observer } from "../usage/observer.ts";
import { surveyOf } from "../usage/survey.ts";

export interface Challenge {
  suite: Suite;
  ledger: Ledger;
  tree: Tree;
  canObserve: boolean;
  features: readonly Feature[];
  jobs?: number;
  timeoutSec?: number;
  sessions: SessionOptions;
  signal: AbortSignal;
  announce(line: string): void;
}

/** A private copy, built, with today's suite aimed at it. */
export interface Copy {
  suite: Suite;
  built: Built;
}

export interface Copies extends Pick<Schedule, "evidence"> {
  copy(commit?: string): Promise<Copy>;
  /** Runs features on a copy, and keeps their evidence under `folder`. */
  drive(suite: Suite, features: readonly Feature[], folder: string, more?: Partial<Schedule>): Promise<FeatureResult[]>;
}

export async function prepareCopies(challenge: Challenge, temp: TempRoot): Promise<Copies> {
  const { suite, tree, signal, sessions } = challenge;
  if (sessions.mode !== "off") {
    const { refuseUnfitSessions } = await import("../run/session-check.ts");
    await refuseUnfitSessions(prepareCheckout(suite, temp), challenge.features, sessions);
  }
  const evidence = beginRun(suite, tree.commit, new Date());
  return {
    evidence,
    async copy(commit) {
      const destination = join(freshFolder(temp.dir, "copy"), basename(suite.checkout));
      const root = await makePrivateCopy(suite.checkout, destination, { commit });
      const { build } = suite.config;
      const built: Built = build === undefined ? { ok: true, output: "" } : await buildTree(build, root, temp, signal);
      return { suite: await aimAt(suite, root), built: { ...built, output: evidence.redactor.text(built.output) } };
    },
    async drive(aimed, features, folder, more) {
      const survey = surveyOf(aimed, (await readCheckout(aimed)).files);
      evidence.write(`${folder}/${SURVEY_FILE}`, formatSurvey(survey));
      const byName = new Map(aimed.features.map((feature) => [feature.name, feature]));
      return runFeatures(
        features.map((feature) => byName.get(feature.name) ?? feature),
        {
          ...challenge,
          prepared: prepareCheckout(aimed, temp),
          evidence,
          observer: new Observer(aimed, survey),
          rows: challenge.ledger.rows,
          commit: tree.commit,
          prefix: `${folder}/`,
          ...more,
        },
      );
    },
  };
}

async function aimAt(suite: Suite, root: string): Promise<Suite> {
  // A shell check that finds the code beside itself would drive the user's checkout, so today's has to stand in the copy.
  const isInside = isWithin(suite.checkout, suite.checksDir);
  const movers = new Set(suite.features.filter(({ looksBeside }) => isInside && looksBeside));
  if (movers.size === 0) return { ...suite, checkout: root };
  const moved = (path: string): string => join(root, relative(suite.checkout, path));
  const folder = suite.dir !== suite.checkout && isWithin(suite.dir, suite.checksDir) ? suite.dir : suite.checksDir;
  rmSync(moved(folder), { recursive: true, force: true });
  copyTree(folder, moved(folder), { links: "follow" });
  await commitInCopy(root, moved(folder), "Today's checks");
  const features = suite.features.map((feature) =>
    movers.has(feature) ? { ...feature, file: moved(feature.file) } : feature,
  );
  return { ...suite, checkout: root, features };
}
