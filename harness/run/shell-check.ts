import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { CheckScripts, cleanScript } from "../assertions/check-scripts.ts";
import { guardedEnvironment, judgeGuard } from "../assertions/shell-guard.ts";
import { lintShell } from "../assertions/shell-lint.ts";
import type { Loss } from "../assertions/shell-run.ts";
import type { Ending } from "../model/check.ts";
import type { Exit } from "../model/exit.ts";
import { describeExit } from "../model/exit.ts";
import type { LostAssertion } from "../model/lost.ts";
import { Refusal } from "../model/refusal.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { plural } from "../model/words.ts";
import { launch } from "../sandbox/process.ts";
import { readBytes } from "../suite/text.ts";
import { LineReader } from "./claim-lines.ts";
import type { Job } from "./job.ts";
import { ignoredSettings } from "./kinds/shell-header.ts";
import { ShellOutput } from "./shell-output.ts";

const SKIP_STATUS = 77;
/** What bash ends with after a line that it could not read, expand or start. */
const STATUSES_OF_A_SLIP = [1, 2, 126, 127];

/** The lost assertions that show without running the check. */
export function lintShellCheck(suite: Suite, feature: Feature, rowIds: ReadonlySet<string>): LostAssertion[] {
  const scripts = readScripts(suite, feature, cleanScript(readBytes(feature.file)));
  return scripts instanceof CheckScripts ? lint(scripts, suite, feature, rowIds) : [scripts];
}

export async function runShellCheck(job: Job): Promise<Ending> {
  const { feature, emit } = job;
  const { paths } = job.sandbox;
  const { suite, bash } = job.prepared;
  const saved = readBytes(feature.file);
  const text = cleanScript(saved);
  const scripts = readScripts(suite, feature, text);
  if (!(scripts instanceof CheckScripts)) {
    emit({ type: "lost", lost: scripts });
    return { kind: "completed" };
  }

  for (const warning of ignoredSettings(text.toString())) emit({ type: "warning", text: warning });

  const output = new ShellOutput(job);
  const reader = new LineReader((line) => output.hear(line));
  const running = launch({
    argv: [bash, ...(text.length === saved.length ? [feature.file] : cleanCopy(scripts, text, paths.dir))],
    cwd: paths.home,
    env: { ...guardedEnvironment(paths, scripts, suite), VERIFY_VERBOSE: job.isVerbose ? "1" : "" },
    confinement: job.sandbox.confinement,
    timeoutSec: job.timeoutSec,
    signal: job.signal,
    // With `exec > >(tee log)`, the last claims come after bash has gone.
    hearsOut: true,
    onStdout: (data) => reader.write(data),
  });
  let claimsAtExit = 0;
  running.child?.once("exit", () => {
    running.drain();
    claimsAtExit = output.claims;
  });
  const losses: Loss[] = lint(scripts, suite, feature, job.rowIds).map((lost) => ({
    ...lost,
    endsCheck: hasSyntaxError(scripts),
  }));
  const exit = await running.exit;
  reader.end();
  output.endServers();
  const pid = running.pid();
  if (pid) emit({ type: "lingering", session: pid });
  if (output.trouble) return { kind: "environment", reason: output.trouble };

  const isHeldOpen = running.wasHeldOpen();
  const status = exit.kind === "exited" && !output.skipped ? exit.status : -1;
  const guarded = judgeGuard(paths.dir, scripts, { ...output, status, isHeldOpen, hasFailure: output.failures > 0 });
  losses.push(...guarded.losses);
  if (isHeldOpen && output.claims > claimsAtExit && exit.kind === "exited") {
    const problem = "something that it started was still making claims after it had ended";
    losses.push({ file: scripts.shown(feature.file), problem, cure: "wait for that" });
  }
  emit({ type: "places", places: guarded.places });
  for (const warning of guarded.warnings) emit({ type: "warning", text: warning });
  // A stopped check's commands fail for that reason alone.
  for (const { spoils, endsCheck: _, ...lost } of exit.kind === "stopped" ? [] : losses)
    emit({ type: "lost", lost, spoils });
  if (guarded.unrunnable && !scripts.usesLibrary) emit({ type: "warning", text: guarded.unrunnable });
  if (STATUSES_OF_A_SLIP.includes(status) && losses.some(({ endsCheck }) => endsCheck)) return { kind: "completed" };
  // Its known defects would otherwise account for the status.
  if (guarded.cutShort && feature.marksKnown)
    return { kind: "faulted", reason: `it ended with exit 1 at ${guarded.cutShort}, before its later claims` };
  return endingOf(exit, output, scripts.usesLibrary ? guarded.unrunnable : undefined, losses.length > 0);
}

function readScripts(suite: Suite, { file }: Feature, text: Buffer): CheckScripts | LostAssertion {
  try {
    return new CheckScripts(suite, file, text.toString());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { file: relative(suite.configDir, file), problem: error.message, cure: "split it, and keep data in files" };
  }
}

function lint(
  scripts: CheckScripts,
  { config }: Suite,
  { proves }: Feature,
  rowIds: ReadonlySet<string>,
): LostAssertion[] {
  const variables = [...config.env.pass, ...Object.keys(config.env.set), config.home.env ?? ""];
  return lintShell({ scripts, proves, rowIds, variables });
}

function hasSyntaxError({ own }: CheckScripts): boolean {
  return own.some(({ root }) => root.errors?.length);
}

/** The arguments by which bash runs a clean copy under the same `$0`. */
function cleanCopy(scripts: CheckScripts, text: Buffer, dir: string): string[] {
  const copy = join(dir, "check.sh");
  writeFileSync(copy, text);
  scripts.alsoCalled(copy);
  return ["-c", 'script=$1; shift; . "$script"', scripts.check.file, copy];
}

function endingOf(exit: Exit, heard: ShellOutput, unrunnable: string | undefined, hasLoss: boolean): Ending {
  const faulted = (reason: string): Ending => ({ kind: "faulted", reason });
  if (exit.kind === "stopped") return { kind: "environment", reason: "interrupted" };
  if (exit.kind === "not started") return { kind: "environment", reason: describeExit(exit) };
  if (exit.kind !== "exited") return faulted(describeExit(exit));
  if (heard.bail !== undefined) return faulted(`it bailed out: ${heard.bail}`);
  const made = heard.claims + heard.skippedPoints;
  const unmet = heard.plans.find(({ count, points }) => count !== points && (count !== made || hasOthers(heard)));
  const onlySkipped = heard.skipped || (heard.skippedPoints > 0 && heard.claims === 0 && !unmet);
  if (exit.status === SKIP_STATUS || (onlySkipped && exit.status === 0)) {
    return { kind: "skipped", skip: { cause: "check", reason: heard.skipReason || "it gave no reason" } };
  }
  // Exit 1 is how a script says that a claim failed.
  if (exit.status > (heard.failures > 0 || heard.hasFault ? 1 : 0))
    return faulted(`it ended with ${describeExit(exit)}`);
  if (unrunnable && heard.failures === 0) return faulted(unrunnable);
  if (!unmet || hasLoss) return { kind: "completed" };
  if (unmet.count === undefined) return faulted("its TAP has no plan, so it may have been cut short");
  return faulted(`it planned ${plural(unmet.count, "claim")} and made ${unmet.points || heard.claims}`);
}

/** One plan may count plain claims too. Of several documents, each has to keep its own. */
function hasOthers({ plans }: ShellOutput): boolean {
  return plans.filter(({ points }) => points > 0).length > 1;
}
