import type { Examination } from "../doctor/doctor.ts";
import { RunFolder } from "../evidence/folder.ts";
import { makeRedactor, type Redactor } from "../evidence/redact.ts";
import { differences } from "../git/tree.ts";
import { knownDefects } from "../ledger/gates.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { score } from "../ledger/score.ts";
import { computeVerdict } from "../ledger/verdict.ts";
import { Refusal } from "../model/refusal.ts";
import { type FeatureResult, isFailure, type RunResult } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { excerpt, oneLine, someOf } from "../model/words.ts";
import { doctorLines, featureLines, warningLines } from "../report/plain.ts";
import { buildTree } from "../sandbox/build.ts";
import { type Scratch, withScratch } from "../sandbox/scratch.ts";
import { makeStage } from "../sandbox/stage.ts";
import { describeCheckout, describeSuite, readCheckout } from "../suite/code.ts";
import { describeCode } from "./code-record.ts";
import { type FinishedRun, finishRun, type Judging } from "./finish.ts";
import type { SessionOptions } from "./job.ts";
import { redactFreeText } from "./redact-result.ts";
import { runFeatures } from "./schedule.ts";

export interface RunRequest extends Judging {
  suite: Suite;
  /** The doctor's, which must have found the checkout worth driving. */
  examination: Examination & { ledger: Ledger };
  features: readonly Feature[];
  shard?: RunResult["shard"];
  jobs?: number;
  repeat?: number;
  timeoutSec?: number;
  failFast?: boolean;
  keepHomes?: boolean;
  sessions: SessionOptions;
  /** Lines to print before the first feature. */
  notes: string[];
  /** Reports that will be written into the checkout, relative to it. */
  outputs: string[];
  signal: AbortSignal;
}

export function run(request: RunRequest): Promise<FinishedRun> {
  return withScratch((scratch) => runIn(scratch, request), { keep: request.keepHomes });
}

async function runIn(scratch: Scratch, request: RunRequest): Promise<FinishedRun> {
  const { suite, examination, features, signal, view, sessions, outputs } = request;
  const { ledger } = examination;
  const startedAt = new Date();
  const redactor = makeRedactor(suite.config.env.pass);
  const buildOutput = await build(suite, scratch, redactor, signal);
  const stage = makeStage(suite, scratch);
  if (sessions.mode !== "off")
    await (await import("./session-check.ts")).refuseUnfitSessions(stage, features, sessions);

  const before =
    buildOutput === undefined && outputs.length === 0 ? examination.tree : await readCheckout(suite, outputs);
  const [code, suiteCode] = await Promise.all([describeCode(before), describeSuite(suite, before)]);
  const evidence = new RunFolder(suite.checkout, before.commit, startedAt);
  evidence.write("doctor.txt", await redactor.text(`${doctorLines(examination.findings).join("\n")}\n`));
  evidence.write("code.txt", await redactor.text(code));
  if (buildOutput !== undefined) evidence.write("build.log", buildOutput);

  const log: string[] = [];
  const announce = (line: string): void => {
    log.push(oneLine(line));
    view.line(oneLine(line));
  };
  for (const line of [...warningLines(examination.findings), ...request.notes]) announce(await redactor.text(line));
  const isExcused = (result: FeatureResult): boolean =>
    Boolean(request.allowBroken) &&
    knownDefects([result], computeVerdict({ rows: ledger.rows, features: [result], proof: suite.config.proof }))
      .length > 0;

  const results = await runFeatures(features, {
    ...request,
    stage,
    evidence,
    redactor,
    rows: ledger.rows,
    commit: before.commit,
    files: before.files,
    announce,
    onStart: (feature) => view.started(feature.name),
    onFinish(result) {
      log.push(featureLines(result).join("\n"));
      view.finished(result);
    },
    stopsRun: (result) => Boolean(request.failFast) && isFailure(result) && !isExcused(result),
  });

  const changedByRun = differences(before.files, (await readCheckout(suite, outputs)).files);
  const started = new Set(results.map(({ name }) => name));
  // An interrupted run proves nothing, whatever had passed by then.
  const verdict = await score(suite, ledger, signal.aborted ? results.filter(isFailure) : results, request);
  return finishRun(evidence, log, request, {
    format: 1,
    command: "run",
    state: signal.aborted ? "interrupted" : "finished",
    startedAt: startedAt.toISOString(),
    ms: Date.now() - startedAt.getTime(),
    platform: `${process.platform} ${process.arch} node ${process.versions.node}`,
    ...(await redactFreeText(redactor, { checkout: describeCheckout(suite, before), suite: suiteCode, verdict })),
    features: results.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
    notRun: features.map(({ name }) => name).filter((name) => !started.has(name)),
    shard: request.shard,
    changedByRun,
    outputs,
    warnings:
      changedByRun.length > 0 ? [await redactor.text(`the run changed the checkout: ${someOf(changedByRun)}`)] : [],
  });
}

async function build(
  suite: Suite,
  scratch: Scratch,
  redactor: Redactor,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (suite.config.build === undefined) return undefined;
  const built = await buildTree(suite.config.build, suite.checkout, scratch, signal);
  const output = await redactor.text(built.output);
  if (built.ok) return output;
  throw new Refusal(
    `the build failed (${built.ending}), so nothing was driven: ${suite.config.build}\n${excerpt(output, 4000).trimEnd()}`,
  );
}
