import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { quote } from "shlex";
import type { Measurement } from "../coverage/measurement.ts";
import type { RunFolder } from "../evidence/folder.ts";
import { type Kept, keepFiles, TRANSCRIPT_FILE } from "../evidence/keep.ts";
import { redactResult } from "../evidence/redact-result.ts";
import type { Ending } from "../model/check.ts";
import type { Grade } from "../model/config.ts";
import type { Inputs } from "../model/inputs.ts";
import { messageOf } from "../model/refusal.ts";
import type { Claim, FeatureResult, Skip } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { SessionOptions } from "../model/session.ts";
import type { Feature } from "../model/suite.ts";
import { oneLine } from "../model/words.ts";
import { endsOf } from "../runners/ends.ts";
import { refusedWrites } from "../sandbox/confine.ts";
import { isFull } from "../sandbox/disk.ts";
import { writeKeptShell } from "../sandbox/kept-shell.ts";
import type { Lane } from "../sandbox/lane.ts";
import { stopLeftovers } from "../sandbox/leftovers.ts";
import { unmetNeed } from "../sandbox/needs.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import { isShim } from "../sandbox/prepare.ts";
import { makeSandbox } from "../sandbox/sandbox.ts";
import { installHook, readSighting } from "../usage/hook.ts";
import type { CheckUsage, Observer } from "../usage/observer.ts";
import { CheckLog } from "./check-log.ts";
import { fileKeeper, sourcesOf } from "./claim-evidence.ts";
import { checkTags, markClaims, markUnused } from "./claim-rows.ts";
import type { Job } from "./job.ts";
import type { CheckOutcome } from "./kinds/kind.ts";
import { kindOf } from "./kinds/table.ts";
import { LiveView } from "./live.ts";
import { judgeCheck, withLibrarysWord } from "./outcome.ts";
import { Snapshots } from "./snapshots.ts";
import type { WorkerPool } from "./worker-pool.ts";

/** What every attempt on one tree shares. */
export interface RunContext extends Pick<Job, "rewrite"> {
  prepared: PreparedCheckout;
  workers: WorkerPool;
  /** Given when checks are confined. */
  lane?: Lane;
  evidence: RunFolder;
  rows: ReadonlyMap<string, Row>;
  rowIds: ReadonlySet<string>;
  commit: string | undefined;
  observer: Observer;
  /** Under `--coverage`. */
  measurement?: Measurement;
  /** The doctor saw the hook work. */
  canObserve: boolean;
  /** Given where the result is to be stored for reuse. */
  inputsOf?(feature: Feature, usage: CheckUsage | undefined, claims: readonly Claim[]): Inputs;
  hasProgram(name: string): boolean;
  sessions: SessionOptions;
  /** In place of each check's own. */
  timeoutSec?: number;
  keepHomes?: boolean;
  /** Under `--verbose`: prints a line that the run's log does not keep. */
  showLive?(line: string): void;
  /** A folder inside the evidence for these features, with its final slash. Their results are never recorded. */
  prefix?: string;
  signal: AbortSignal;
  announce(line: string): void;
  /** Ends a check early, as `error`, once it has said enough. */
  stopAfter?(claim: Pick<Claim, "ok" | "text" | "rows">): boolean;
}

interface Attempt extends CheckOutcome {
  kept?: Kept;
  /** Absent when it never started. */
  usage?: CheckUsage;
}

/** Runs a check once in a sandbox of its own, and keeps its evidence under `folder`. */
export async function attemptFeature(context: RunContext, feature: Feature, folder: string): Promise<FeatureResult> {
  const began = performance.now();
  const { suite } = context.prepared;
  const log = new CheckLog();
  context.evidence.makeFolder(folder);
  const skip = sessionSkip(feature, context.sessions) ?? unmetNeed(feature.needs, suite.checkout, context.hasProgram);
  if (!skip && gradeOf(feature, context.sessions) === "session" && context.prefix === undefined)
    await warnIfUnrecordable(context, feature);
  const attempt: Attempt = skip
    ? { ending: { kind: "skipped", skip } }
    : await inSandbox(context, feature, folder, log).catch((error) => ({
        ending: { kind: "environment", reason: messageOf(error) },
      }));
  const check = relative(suite.configDir, feature.file);
  checkTags(log, check, context.rowIds);
  if (attempt.usage) markClaims(log, attempt.usage, context.rows);
  markUnused(log, attempt.unused ?? [], context.rows);

  const clear: FeatureResult = {
    name: feature.name,
    ...judgeCheck(withLibrarysWord(withHealth(feature, attempt, log), log), log),
    grade: gradeOf(feature, context.sessions),
    claims: log.claims,
    marksKnown: feature.marksKnown,
    check,
    ms: Math.round(performance.now() - began),
    warnings: log.warnings,
    commands: log.commands,
    output: log.output(),
    kept: attempt.kept?.names ?? [],
    keptTexts: attempt.kept?.texts,
    sources: sourcesOf(log.claims, suite.configDir),
    standIns: [...log.standIns],
    ran: skip ? [] : attempt.usage?.ran,
    started: attempt.usage?.started,
    subcommands: attempt.usage?.subcommands,
    session: attempt.session,
  };
  // The inputs are hashes and patterns, which redaction could only spoil.
  const inputs = context.inputsOf?.(feature, attempt.usage, log.claims);
  const result = { ...redactResult(context.evidence.redactor, clear, context.rowIds), inputs };
  const head = `# ${feature.name}\n# run ${new Date().toISOString()}\n# code ${context.commit ?? "no commit"}\n\n`;
  const reason = result.fault ?? result.skip?.reason;
  const tail = `\nresult: ${feature.name} ${result.outcome}${reason ? ` (${oneLine(reason)})` : ""}\n`;
  context.evidence.write(`${folder}/${TRANSCRIPT_FILE}`, head + log.transcript() + tail);
  return result;
}

async function warnIfUnrecordable({ prepared, announce }: RunContext, { name }: Feature): Promise<void> {
  const why = await (await import("../proof/published.ts")).whyUnrecordable(prepared.suite);
  if (why) announce(`warn - the session ${name} could not be recorded as things stand: ${why}`);
}

async function inSandbox(context: RunContext, feature: Feature, folder: string, log: CheckLog): Promise<Attempt> {
  const { prepared } = context;
  const sandbox = makeSandbox(prepared, context.lane);
  installHook(sandbox.paths);
  const measured = context.measurement?.listen(feature.name, sandbox.paths);
  const warn = (text: string): void => log.add({ type: "warning", text });
  const early = new AbortController();
  const stop = (): void => early.abort();
  context.signal.addEventListener("abort", stop);
  if (context.signal.aborted) stop();
  let wasFull = false;
  const keepRead = fileKeeper(sandbox.paths, context.evidence.redactor.text);
  const live = liveViewOf(context, feature);
  const job: Job = {
    prepared,
    feature,
    sandbox,
    rowIds: context.rowIds,
    workers: context.workers,
    sessions: context.sessions,
    redactor: context.evidence.redactor,
    timeoutSec: context.timeoutSec ?? feature.timeoutSec ?? prepared.suite.config.timeoutSec,
    givenTimeoutSec: context.timeoutSec,
    isVerbose: live !== undefined,
    rewrite: context.rewrite,
    signal: early.signal,
    announce: context.announce,
    emit(told) {
      const event = told.type === "claim" && told.files ? { ...told, files: keepRead(told.files, told.ok) } : told;
      log.add(event);
      live?.hear(event);
      snapshots.hear(event);
      // The check may make room again before it ends.
      if (event.type === "claim" && !event.ok) wasFull ||= isFull(sandbox.paths.dir);
      if (event.type === "claim" && context.stopAfter?.(event)) stop();
    },
  };
  const snapshots = new Snapshots(job);
  for (const name of prepared.standIns) log.add({ type: "stand-in", name });

  let attempt = await kindOf(feature)
    .run(job)
    .catch((error): Attempt => ({ ending: { kind: "environment", reason: messageOf(error) } }));
  context.signal.removeEventListener("abort", stop);
  live?.close();
  if (log.openTests) log.add({ type: "output", text: endsOf(log.openTests.output) });
  // A write that failed may have turned any claim either way.
  if (wasFull || isFull(sandbox.paths.dir))
    attempt = { ...attempt, ending: { kind: "environment", reason: `the disk of ${prepared.temp.dir} is full` } };
  snapshots.close(attempt.ending, log.lost.length > 0 || log.faults.length > 0);
  for (const { pid, command, stopped } of await stopLeftovers({ ...sandbox.ownership, sessions: log.sessions })) {
    warn(`left running, and ${stopped ? "stopped" : "could not be stopped"}: ${command} (pid ${pid})`);
  }
  // A check may remove its own home, but has no business with these.
  const gone = [prepared.temp.dir, sandbox.paths.dir, prepared.suite.checkout].find((dir) => !existsSync(dir));
  if (gone) measured?.(undefined);
  if (gone) return { ending: { kind: "environment", reason: `${gone} vanished while the check ran` } };
  const thrown = attempt.ending.kind === "faulted" ? attempt.ending.reason : "";
  if (context.lane) refusedWrites(`${log.transcript()}\n ${thrown}`).forEach(warn);
  for (const step of sandbox.afterwards) await step();
  const usage = context.observer.usageOf({
    feature,
    paths: sandbox.paths,
    sighting: context.canObserve ? readSighting(sandbox.paths.dir) : undefined,
    copies: log.copies,
    hasTests: log.hasTests,
    lines: log.used(),
    commands: prepared.commands,
    isShim: (path) => isShim(prepared, path),
  });
  measured?.(usage);
  const nested = join(sandbox.paths.keep, feature.keepFolder ?? "");
  const kept = await keepFiles(existsSync(nested) ? nested : sandbox.paths.keep, context.evidence, folder, warn);
  try {
    if (context.keepHomes) {
      context.announce(`# home of ${feature.name}: ${sandbox.paths.home}`);
      context.announce(`# shell in ${feature.name}: ${quote(writeKeptShell(prepared, sandbox.paths, feature.name))}`);
    } else sandbox.remove();
  } catch (error) {
    warn(`its home could not be removed: ${messageOf(error)}`);
  }
  return { ...attempt, kept, usage };
}

function liveViewOf({ showLive, evidence }: RunContext, { name }: Feature): LiveView | undefined {
  if (!showLive) return undefined;
  return new LiveView((mark, lines) => {
    for (const line of evidence.redactor.text(lines).split("\n")) showLive(oneLine(`# ${name} ${mark} ${line}`));
  });
}

function sessionSkip(feature: Feature, { mode }: SessionOptions): Skip | undefined {
  const { sessionIsOurs } = kindOf(feature);
  if (feature.grade === "drive" || mode === "real" || (mode === "rehearse" && sessionIsOurs)) return undefined;
  const ways = `VERIFY_REAL_SESSION=1${sessionIsOurs ? ", or --rehearse for a scripted model" : ""}`;
  return { cause: "session", reason: `a session spends tokens; ask for it with ${ways}` };
}

function gradeOf({ grade }: Feature, { mode }: SessionOptions): Grade {
  return grade === "session" && mode === "rehearse" ? "rehearsal" : grade;
}

/** A session counts only with a health check that held. A session in shell runs its own. */
function withHealth(feature: Feature, { ending, session }: Attempt, log: CheckLog): Ending {
  if (feature.grade === "drive" || !kindOf(feature).sessionIsOurs || ending.kind !== "completed" || session?.health.ok)
    return ending;
  if (log.claims.some((claim) => !claim.ok)) return ending;
  return { kind: "faulted", reason: session ? "its health check missed" : "it is declared a session, and held none" };
}
