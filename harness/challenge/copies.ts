// What compare and sabotage share: private copies to drive, and a folder for the evidence.
import { basename, join } from "node:path";
import { formatSurvey, SURVEY_FILE } from "../evidence/survey.ts";
import { makePrivateCopy } from "../git/copy.ts";
import type { Tree } from "../git/tree.ts";
import { beginRun } from "../history/summary.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { FeatureResult } from "../model/result.ts";
import type { SessionOptions } from "../model/session.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { runFeatures, type Schedule } from "../run/schedule.ts";
import { type Built, buildTree } from "../sandbox/build.ts";
import { freshFolder } from "../sandbox/folders.ts";
import { prepareCheckout } from "../sandbox/prepare.ts";
import type { TempRoot } from "../sandbox/temp-root.ts";
import { readCheckout } from "../suite/code.ts";
import { Observer } from "../usage/observer.ts";
import { surveyOf } from "../usage/survey.ts";
import { IgnoredFiles } from "./ignored.ts";
import { withProgress } from "./progress.ts";
import { type Fixtures, standSuite } from "./stand-suite.ts";

export interface Challenge {
  suite: Suite;
  ledger: Ledger;
  tree: Tree;
  canObserve: boolean;
  features: readonly Feature[];
  /** Sabotage tries only these. */
  onlyRows?: string[];
  jobs?: number;
  timeoutSec?: number;
  sessions: SessionOptions;
  signal: AbortSignal;
  announce(line: string): void;
  /** Says how far a long stage has come, apart from the command's output. */
  sayProgress(line: string): void;
}

/** A private copy, with today's suite in it or aimed at it. */
export interface Copy {
  suite: Suite;
  /** The copy of the repository, of which the checkout may be one folder. */
  top: string;
}

export interface Copies extends Pick<Schedule, "evidence"> {
  ignored: IgnoredFiles;
  /** Of the working tree, or of a commit. It is not built, and has no ignored files. */
  copy(commit?: string, fixtures?: Fixtures): Promise<Copy>;
  build(copy: Copy): Promise<Built>;
  /** Runs features on a copy, and keeps their evidence under `folder`. */
  drive(suite: Suite, features: readonly Feature[], folder: string, more?: Partial<Schedule>): Promise<FeatureResult[]>;
}

export async function prepareCopies(challenge: Challenge, temp: TempRoot): Promise<Copies> {
  const { suite, tree, signal, sessions } = challenge;
  if (sessions.mode !== "off") {
    const { refuseUnfitSessions } = await import("../run/session-check.ts");
    await refuseUnfitSessions(prepareCheckout(suite, temp), challenge.features, sessions);
  }
  const ignored = await IgnoredFiles.of(tree);
  const evidence = beginRun(suite, tree.commit, new Date());
  return {
    evidence,
    ignored,
    async copy(commit, fixtures) {
      const top = join(freshFolder(temp.dir, "copy"), basename(suite.checkout));
      await makePrivateCopy(suite.checkout, top, { commit });
      return { suite: await standSuite(suite, ignored, top, fixtures), top };
    },
    async build({ suite: { checkout, config } }) {
      if (config.build === undefined) return { ok: true, output: "" };
      const built = await buildTree(config.build, checkout, temp, signal);
      return { ...built, output: evidence.redactor.text(built.output) };
    },
    async drive(aimed, features, folder, more) {
      const survey = surveyOf(aimed, (await readCheckout(aimed)).files);
      evidence.write(`${folder}/${SURVEY_FILE}`, formatSurvey(survey));
      const byName = new Map(aimed.features.map((feature) => [feature.name, feature]));
      const own = features.map((feature) => byName.get(feature.name) ?? feature);
      return withProgress(folder, own.length, challenge.sayProgress, (hooks) =>
        runFeatures(own, {
          ...challenge,
          ...hooks,
          prepared: prepareCheckout(aimed, temp),
          evidence,
          observer: new Observer(aimed, survey),
          rows: challenge.ledger.rows,
          commit: tree.commit,
          prefix: `${folder}/`,
          ...more,
        }),
      );
    },
  };
}
