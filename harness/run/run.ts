import type { Examination } from "../doctor/doctor.ts";
import { RunFolder } from "../evidence/folder.ts";
import { makeRedactor } from "../evidence/redact.ts";
import { redactFreeText } from "../evidence/redact-result.ts";
import { differences } from "../git/tree.ts";
import { knownDefects } from "../ledger/gates.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { computeVerdict } from "../ledger/verdict.ts";
import { Refusal } from "../model/refusal.ts";
import { type FeatureResult, isFailure, type RunResult } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { excerpt, oneLine, someOf } from "../model/words.ts";
import { score } from "../proof/score.ts";
import { doctorLines, featureLines, warningLines } from "../report/plain.ts";
import { buildTree } from "../sandbox/build.ts";
import { prepareCheckout } from "../sandbox/prepare.ts";
import { type TempRoot, withTempRoot } from "../sandbox/temp-root.ts";
import { describeCheckout, describeSuite, readCheckout } from "../suite/code.ts";
import { describeCode } from "./code-record.ts";
import { type FinishedRun, finishRun, type Judging } from "./finish.ts";
import type { SessionOptions } from "./job.ts";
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
  return withTempRoot((temp) => runIn(temp, request), { keep: request.keepHomes });
}

async function runIn(temp: TempRoot, request: RunRequest): Promise<FinishedRun> {
  const { suite, examination, features, signal, view, sessions, outputs } = request;
  const { ledger } = examination;
  const startedAt = new Date();
  const buildOutput = await build(suite, temp, signal);
  const prepared = prepareCheckout(suite, temp);
  if (sessions.mode !== "off")
    await (await import("./session-check.ts")).refuseUnfitSessions(prepared, features, sessions);

  const before =
    buildOutput === undefined && outputs.length === 0 ? examination.tree : await readCheckout(suite, outputs);
  const [code, suiteCode] = await Promise.all([describeCode(before), describeSuite(suite, before)]);
  const evidence = new RunFolder(suite, before.commit, startedAt);
  const { redactor } = evidence;
  evidence.write("doctor.txt", `${doctorLines(examination.findings).join("\n")}\n`);
  evidence.write("code.txt", code);
  if (buildOutput !== undefined) evidence.write("build.log", buildOutput);

  const log: string[] = [];
  const announce = (text: string): void => {
    const line = oneLine(redactor.text(text));
    log.push(line);
    view.line(line);
  };
  for (const line of [...warningLines(examination.findings), ...request.notes]) announce(line);
  const isExcused = (result: FeatureResult): boolean =>
    Boolean(request.allowBroken) &&
    knownDefects([result], computeVerdict({ rows: ledger.rows, features: [result], proof: suite.config.proof }))
      .length > 0;

  const results = await runFeatures(features, {
    ...request,
    prepared,
    evidence,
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
    ...redactFreeText(redactor, { checkout: describeCheckout(suite, before), suite: suiteCode, verdict }),
    features: results.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
    notRun: features.map(({ name }) => name).filter((name) => !started.has(name)),
    shard: request.shard,
    changedByRun,
    outputs,
    warnings: changedByRun.length > 0 ? [redactor.text(`the run changed the checkout: ${someOf(changedByRun)}`)] : [],
  });
}

async function build(suite: Suite, temp: TempRoot, signal: AbortSignal): Promise<string | undefined> {
  if (suite.config.build === undefined) return undefined;
  const built = await buildTree(suite.config.build, suite.checkout, temp, signal);
  if (built.ok) return built.output;
  const output = makeRedactor(suite.config.env.pass).text(built.output);
  throw new Refusal(
    `the build failed (${built.ending}), so nothing was driven: ${suite.config.build}\n${excerpt(output, 4000).trimEnd()}`,
  );
}
