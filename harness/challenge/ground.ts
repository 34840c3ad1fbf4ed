// What compare and sabotage share: private copies to drive, and a folder for the evidence.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { RunFolder } from "../evidence/folder.ts";
import { makeRedactor } from "../evidence/redact.ts";
import { commitInCopy, makePrivateCopy } from "../git/copy.ts";
import type { Tree } from "../git/tree.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isWithin } from "../model/paths.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { SessionOptions } from "../run/job.ts";
import { runFeatures, type Schedule } from "../run/schedule.ts";
import { type Built, buildTree } from "../sandbox/build.ts";
import type { Scratch } from "../sandbox/scratch.ts";
import { makeStage } from "../sandbox/stage.ts";
import { readBytes } from "../suite/text.ts";

export interface Challenge {
  suite: Suite;
  ledger: Ledger;
  tree: Tree;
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

export interface Ground extends Pick<Schedule, "evidence" | "redactor"> {
  copy(commit?: string): Promise<Copy>;
  /** Runs features on a copy, and keeps their evidence under `folder`. */
  drive(suite: Suite, features: readonly Feature[], folder: string, more?: Partial<Schedule>): Promise<FeatureResult[]>;
}

export async function prepareGround(challenge: Challenge, scratch: Scratch): Promise<Ground> {
  const { suite, tree, signal, sessions } = challenge;
  if (sessions.mode !== "off") {
    const { refuseUnfitSessions } = await import("../run/session-check.ts");
    await refuseUnfitSessions(makeStage(suite, scratch), challenge.features, sessions);
  }
  const evidence = new RunFolder(suite.checkout, tree.commit, new Date());
  const redactor = makeRedactor(suite.config.env.pass);
  return {
    evidence,
    redactor,
    async copy(commit) {
      const destination = join(mkdtempSync(join(scratch.dir, "copy-")), basename(suite.checkout));
      const root = await makePrivateCopy(suite.checkout, destination, { commit });
      const { build } = suite.config;
      const built: Built =
        build === undefined ? { ok: true, output: "" } : await buildTree(build, root, scratch, signal);
      return { suite: await aimAt(suite, root), built: { ...built, output: await redactor.text(built.output) } };
    },
    drive(aimed, features, folder, more) {
      const byName = new Map(aimed.features.map((feature) => [feature.name, feature]));
      return runFeatures(
        features.map((feature) => byName.get(feature.name) ?? feature),
        {
          ...challenge,
          stage: makeStage(aimed, scratch),
          evidence,
          redactor,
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
  const looksBeside = ({ kind, file }: Feature): boolean =>
    kind === "shell" && (suite.legacy !== undefined || /\$\{?0\b|BASH_SOURCE/.test(readBytes(file).toString()));
  const movers = new Set(isWithin(suite.checkout, suite.checksDir) ? suite.features.filter(looksBeside) : []);
  if (movers.size === 0) return { ...suite, checkout: root };
  const moved = (path: string): string => join(root, relative(suite.checkout, path));
  const folder = suite.legacy || suite.dir === suite.checkout ? suite.checksDir : suite.dir;
  rmSync(moved(folder), { recursive: true, force: true });
  cpSync(folder, moved(folder), { recursive: true, dereference: true });
  await commitInCopy(root, moved(folder), "Today's checks");
  const features = suite.features.map((feature) =>
    movers.has(feature) ? { ...feature, file: moved(feature.file) } : feature,
  );
  return { ...suite, checkout: root, features };
}
