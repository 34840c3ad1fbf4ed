import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { RunFolder } from "../evidence/folder.ts";
import type { Redactor } from "../evidence/redact.ts";
import { formatSurvey, SURVEY_FILE } from "../evidence/survey.ts";
import type { Files } from "../git/tree.ts";
import type { Ending } from "../model/check.ts";
import { messageOf } from "../model/refusal.ts";
import type { Claim, FeatureResult, Grade, Skip } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { SessionRecord } from "../model/session.ts";
import type { Feature } from "../model/suite.ts";
import { oneLine } from "../model/words.ts";
import { stopLeftovers } from "../sandbox/leftovers.ts";
import { unmetNeed } from "../sandbox/needs.ts";
import { observe } from "../sandbox/observe.ts";
import { makeSandbox, type Stage } from "../sandbox/stage.ts";
import { readCheckout } from "../suite/code.ts";
import type { Reached } from "../suite/reach.ts";
import { CheckLog } from "./check-log.ts";
import { idleCommands } from "./idle-commands.ts";
import type { Job, SessionOptions } from "./job.ts";
import { keepFiles, TRANSCRIPT_FILE } from "./keep.ts";
import { judgeCheck } from "./outcome.ts";
import { redactResult } from "./redact-result.ts";
import { runShellCheck } from "./shell-check.ts";
import { runTypeScriptCheck } from "./typescript-check.ts";
import { Observer } from "./what-ran.ts";
import type { WorkerPool } from "./worker-pool.ts";

/** What every attempt on one tree shares. */
export interface Bench {
  stage: Stage;
  workers: WorkerPool;
  evidence: RunFolder;
  redactor: Redactor;
  rows: ReadonlyMap<string, Row>;
  rowIds: ReadonlySet<string>;
  commit: string | undefined;
  /** The checkout's files, where the caller has read them already. */
  files?: Files;
  /** A folder inside the evidence for these features, with its final slash. */
  prefix?: string;
  hasProgram(name: string): boolean;
  sessions: SessionOptions;
  /** In place of each check's own. */
  timeoutSec?: number;
  keepHomes?: boolean;
  signal: AbortSignal;
  announce(line: string): void;
  /** Ends a check early, as `error`, once it has said enough. */
  stopAfter?(claim: Pick<Claim, "ok" | "text" | "rows">): boolean;
}

interface Ran {
  ending: Ending;
  session?: SessionRecord;
  kept?: string[];
  /** Absent when nothing was observed. */
  reached?: Reached;
}

const observers = new WeakMap<Bench, Promise<Observer>>();

/** Runs a check once in a sandbox of its own, and keeps its evidence under `folder`. */
export async function attemptFeature(bench: Bench, feature: Feature, folder: string): Promise<FeatureResult> {
  const observer = await observerOf(bench);
  const began = performance.now();
  const { suite } = bench.stage;
  const log = new CheckLog();
  const skip = sessionSkip(feature, bench.sessions) ?? unmetNeed(feature.needs, suite.checkout, bench.hasProgram);
  if (!skip && gradeOf(feature, bench.sessions) === "session") await warnIfUnrecordable(bench, feature);
  const ran: Ran = skip
    ? { ending: { kind: "skipped", skip } }
    : await inSandbox(bench, feature, folder, log).catch((error) => ({
        ending: { kind: "environment", reason: messageOf(error) },
      }));
  for (const id of new Set(log.claims.flatMap((claim) => claim.unearned ?? [])))
    log.add({ type: "note", text: `no claim earns ${id}: its script was seen not to run` });

  const clear: FeatureResult = {
    name: feature.name,
    ...judgeCheck(withHealth(feature, ran, log), log.claims, log.overflowed, bench.rowIds),
    grade: gradeOf(feature, bench.sessions),
    claims: log.claims,
    check: relative(suite.configDir, feature.file),
    ms: Math.round(performance.now() - began),
    warnings: log.warnings,
    commands: log.commands,
    output: log.output(),
    kept: ran.kept ?? [],
    standIns: [...log.standIns],
    ran: ran.reached && observer.listed(feature, ran.reached, log.claims, bench.rows),
    session: ran.session,
  };
  const result = await redactResult(bench.redactor, clear, bench.rowIds);
  const head = `# ${feature.name}\n# run ${new Date().toISOString()}\n# code ${bench.commit ?? "no commit"}\n\n`;
  const reason = result.fault ?? result.skip?.reason;
  const tail = `\nresult: ${feature.name} ${result.outcome}${reason ? ` (${oneLine(reason)})` : ""}\n`;
  bench.evidence.write(`${folder}/${TRANSCRIPT_FILE}`, head + (await bench.redactor.text(log.transcript())) + tail);
  return result;
}

/** The tree is surveyed once, before its first check can change it. */
function observerOf(bench: Bench): Promise<Observer> {
  const survey = async (): Promise<Observer> => {
    const { suite } = bench.stage;
    const observer = new Observer(suite, bench.files ?? (await readCheckout(suite)).files);
    bench.evidence.write(
      `${bench.prefix ?? ""}${SURVEY_FILE}`,
      await bench.redactor.text(formatSurvey(observer.survey)),
    );
    return observer;
  };
  const observer = observers.get(bench) ?? survey();
  observers.set(bench, observer);
  return observer;
}

async function warnIfUnrecordable({ stage, announce, redactor }: Bench, { name }: Feature): Promise<void> {
  const why = await (await import("../ledger/published.ts")).whyUnrecordable(stage.suite);
  if (why) announce(await redactor.text(`warn - the session ${name} could not be recorded as things stand: ${why}`));
}

async function inSandbox(bench: Bench, feature: Feature, folder: string, log: CheckLog): Promise<Ran> {
  const { stage } = bench;
  const sandbox = makeSandbox(stage);
  const look = observe(sandbox.place);
  const warn = (text: string): void => log.add({ type: "warning", text });
  const early = new AbortController();
  const stop = (): void => early.abort();
  bench.signal.addEventListener("abort", stop);
  if (bench.signal.aborted) stop();
  const job: Job = {
    stage,
    feature,
    sandbox,
    workers: bench.workers,
    timeoutSec: bench.timeoutSec ?? feature.timeoutSec ?? stage.suite.config.timeoutSec,
    givenTimeoutSec: bench.timeoutSec,
    signal: early.signal,
    announce: bench.announce,
    emit(event) {
      log.add(event);
      if (event.type === "claim" && bench.stopAfter?.(event)) stop();
    },
  };
  for (const name of stage.standIns) log.add({ type: "stand-in", name });

  const ran = await runCheck(job, bench.sessions).catch(
    (error): Ran => ({ ending: { kind: "environment", reason: messageOf(error) } }),
  );
  bench.signal.removeEventListener("abort", stop);
  for (const { pid, command, stopped } of await stopLeftovers({ ...sandbox.ownership, sessions: log.sessions })) {
    warn(`left running, and ${stopped ? "stopped" : "could not be stopped"}: ${command} (pid ${pid})`);
  }
  for (const step of sandbox.afterwards) await step();
  const sighting = look();
  const observer = await observerOf(bench);
  const reached = sighting && observer.reached(feature, sighting, sandbox.place, log.copies);
  if (reached)
    observer.markUnearned(reached, idleCommands(stage, feature, sighting, log.standIns), log.claims, bench.rows);
  if (reached?.blindedBy)
    log.add({ type: "note", text: `not all that ran was seen: ${reached.blindedBy} can start a script out of sight` });
  const write = (name: string, content: Buffer): void => bench.evidence.write(`${folder}/${name}`, content);
  // The original's library makes a folder for the feature inside the one that it is given.
  const nested = join(sandbox.place.keep, feature.name);
  const kept = await keepFiles(
    stage.suite.legacy && existsSync(nested) ? nested : sandbox.place.keep,
    bench.redactor,
    write,
    warn,
  );
  try {
    if (bench.keepHomes) bench.announce(`# home of ${feature.name}: ${sandbox.place.home}`);
    else sandbox.remove();
  } catch (error) {
    warn(`its home could not be removed: ${messageOf(error)}`);
  }
  return { ...ran, kept, reached };
}

async function runCheck(job: Job, sessions: SessionOptions): Promise<Ran> {
  const { kind, grade } = job.feature;
  if (kind === "shell") return { ending: await runShellCheck(job) };
  if (grade === "drive") return { ending: await runTypeScriptCheck(job) };
  return (await import("./session-check.ts")).runSessionCheck(job, sessions);
}

function sessionSkip({ grade, kind }: Feature, { mode }: SessionOptions): Skip | undefined {
  if (grade === "drive" || mode === "real" || (mode === "rehearse" && kind !== "shell")) return undefined;
  const ways = kind === "shell" ? "VERIFY_REAL_SESSION=1" : "VERIFY_REAL_SESSION=1, or --rehearse for a scripted model";
  return { cause: "session", reason: `a session spends tokens; ask for it with ${ways}` };
}

function gradeOf({ grade }: Feature, { mode }: SessionOptions): Grade {
  return grade === "session" && mode === "rehearse" ? "rehearsal" : grade;
}

/** A session counts only with a health check that held. A session in shell runs its own. */
function withHealth({ grade, kind }: Feature, { ending, session }: Ran, log: CheckLog): Ending {
  if (grade === "drive" || kind === "shell" || ending.kind !== "completed" || session?.health.ok) return ending;
  if (log.claims.some((claim) => !claim.ok)) return ending;
  return { kind: "faulted", reason: session ? "its health check missed" : "it is declared a session, and held none" };
}
