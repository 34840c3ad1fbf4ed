import type { Examination } from "../doctor/doctor.ts";
import { makeRedactor } from "../evidence/redact.ts";
import { redactFreeText } from "../evidence/redact-result.ts";
import { formatSurvey, SURVEY_FILE } from "../evidence/survey.ts";
import { Present } from "../history/present.ts";
import { readStanding } from "../history/read-standing.ts";
import { failureBehind, STEADY_REPEATS } from "../history/standing.ts";
import { beginRun } from "../history/summary.ts";
import { knownDefects } from "../ledger/gates.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { DEFAULT_JOBS } from "../model/host.ts";
import { Refusal } from "../model/refusal.ts";
import { type FeatureResult, isFailure, type RunResult } from "../model/result.ts";
import type { SessionOptions } from "../model/session.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { excerpt, oneLine, someOf } from "../model/words.ts";
import { score } from "../proof/score.ts";
import { doctorLines, featureLines, warningLines } from "../report/plain.ts";
import { buildTree } from "../sandbox/build.ts";
import { prepareCheckout } from "../sandbox/prepare.ts";
import { type TempRoot, withTempRoot } from "../sandbox/temp-root.ts";
import { describeCheckout, describeSuite, readCheckout } from "../suite/code.ts";
import { Observer } from "../usage/observer.ts";
import { describeCode } from "./code-record.ts";
import { type FinishedRun, finishRun, type Judging } from "./finish.ts";
import { InputsRecorder } from "./inputs.ts";
import type { ReuseRequest } from "./reuse.ts";
import { planReuse, reuseLines, takeOver } from "./reuse.ts";
import { runFeatures } from "./schedule.ts";
import { longestFirst } from "./select.ts";

export interface RunRequest extends Judging {
  /** The doctor's, which must have found the checkout worth driving. */
  examination: Examination & { ledger: Ledger };
  features: readonly Feature[];
  shard?: RunResult["shard"];
  reuse?: ReuseRequest;
  jobs?: number;
  repeat?: number;
  timeoutSec?: number;
  failFast?: boolean;
  keepHomes?: boolean;
  verbose?: boolean;
  coverage?: boolean;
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
  const { suite, examination, features, signal, view, sessions, outputs, reuse } = request;
  const { ledger } = examination;
  const startedAt = new Date();
  const buildOutput = await build(suite, temp, signal);
  const prepared = prepareCheckout(suite, temp);
  if (sessions.mode !== "off")
    await (await import("./session-check.ts")).refuseUnfitSessions(prepared, features, sessions);

  const before =
    buildOutput === undefined && outputs.length === 0 ? examination.tree : await readCheckout(suite, outputs);
  const present = new Present(suite, before, ledger.rows);
  const known = [...features, ...(reuse?.bystanders ?? [])];
  const standing = readStanding(present, { names: known.map(({ name }) => name), outputs });
  const plan = reuse && planReuse(present, standing, features, reuse, request);
  const due = plan ? [...plan.due.keys()] : features;
  const recorder = new InputsRecorder(present, known, due, request.timeoutSec);

  const [code, suiteCode] = await Promise.all([
    describeCode(before),
    describeSuite(suite, before, present.survey.suite),
  ]);
  const evidence = beginRun(suite, before.commit, startedAt);
  const { redactor } = evidence;
  evidence.write("doctor.txt", `${doctorLines(examination.findings).join("\n")}\n`);
  evidence.write("code.txt", code);
  evidence.write(SURVEY_FILE, formatSurvey(present.survey));
  if (buildOutput !== undefined) evidence.write("build.log", buildOutput);

  const log: string[] = [];
  const announce = (text: string): void => {
    const line = oneLine(redactor.text(text));
    log.push(line);
    view.line(line);
  };
  const show = (result: FeatureResult): void => {
    log.push(featureLines(result).join("\n"));
    view.finished(result);
  };
  for (const line of [...warningLines(examination.findings), ...request.notes]) announce(line);
  if (plan) reuseLines(plan, standing, request.notes).forEach(announce);
  const taken = (plan?.taken ?? []).map((result) => takeOver(result, evidence, recorder.key));
  taken.forEach(show);

  const isExcused = (result: FeatureResult): boolean =>
    Boolean(request.allowBroken) && knownDefects([result], ledger.rows).length > 0;
  const jobs = request.jobs ?? DEFAULT_JOBS;
  const measurement = request.coverage
    ? new (await import("../coverage/measurement.ts")).Measurement(suite, present.survey)
    : undefined;
  const driven = await runFeatures(jobs > 1 && due.length > jobs ? longestFirst(standing, due) : due, {
    ...request,
    prepared,
    evidence,
    rows: ledger.rows,
    commit: before.commit,
    observer: new Observer(suite, present.survey),
    canObserve: examination.canObserve,
    measurement,
    inputsOf: recorder.inputsOf,
    announce,
    showLive: request.verbose ? view.line : undefined,
    onStart: (feature) => view.started(feature.name),
    onFinish: show,
    stopsRun: (result) => Boolean(request.failFast) && isFailure(result) && !isExcused(result),
  });

  const { changedByRun, results: marked } = recorder.afterRun((await readCheckout(suite, outputs)).files, driven);
  const fresh = marked
    .map((result): FeatureResult => (measurement ? { ...result, measured: true } : result))
    .map((result) => ({ ...result, failedBefore: failureBehind(result, standing.results.get(result.name) ?? []) }));
  const results = [...taken, ...fresh].sort((a, b) => (a.name < b.name ? -1 : 1));
  const ended = new Set(results.map(({ name }) => name));
  // An interrupted run proves nothing, whatever had passed by then.
  const verdict = await score(suite, ledger, signal.aborted ? results.filter(isFailure) : results, request);
  return finishRun(evidence, log, request, {
    format: 1,
    command: "run",
    state: signal.aborted ? "interrupted" : "finished",
    startedAt: startedAt.toISOString(),
    ms: Date.now() - startedAt.getTime(),
    platform: `${process.platform} ${process.arch} node ${process.versions.node}`,
    machines: { [recorder.key]: recorder.machine },
    ...redactFreeText(redactor, { checkout: describeCheckout(suite, before), suite: suiteCode, verdict }),
    features: results,
    notRun: features.map(({ name }) => name).filter((name) => !ended.has(name)),
    shard: request.shard,
    changedByRun,
    coverage: measurement?.coverage(redactor, changedByRun),
    outputs,
    warnings: runWarnings(changedByRun, results).map(redactor.text),
  });
}

function runWarnings(changedByRun: readonly string[], results: readonly FeatureResult[]): string[] {
  const warnings = changedByRun.length > 0 ? [`the run changed the checkout: ${someOf(changedByRun)}`] : [];
  const spoiled = results.filter(({ outcome, changedUnder }) => outcome === "passed" && changedUnder);
  const paths = [...new Set(spoiled.flatMap(({ changedUnder = [] }) => changedUnder))];
  if (spoiled.length > 0)
    warnings.push(
      `${someOf(paths)} changed under the run, so these prove nothing: ${someOf(
        spoiled.map(({ name }) => name),
        20,
      )}`,
    );
  for (const { name, failedBefore } of results.filter((result) => result.failedBefore))
    warnings.push(
      `${name} stands as flaky: it failed on the same inputs in ${failedBefore}; clear it with \`verify run ${name} --repeat ${STEADY_REPEATS}\``,
    );
  return warnings;
}

export async function build(suite: Suite, temp: TempRoot, signal: AbortSignal): Promise<string | undefined> {
  if (suite.config.build === undefined) return undefined;
  const built = await buildTree(suite.config.build, suite.checkout, temp, signal);
  if (built.ok) return built.output;
  const output = makeRedactor(suite.config.env.pass).text(built.output);
  throw new Refusal(
    `the build failed (${built.ending}), so nothing was driven: ${suite.config.build}\n${excerpt(output, 4000).trimEnd()}`,
  );
}
