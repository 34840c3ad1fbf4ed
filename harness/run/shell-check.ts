import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { CheckEvent, Ending } from "../model/check.ts";
import type { Exit } from "../model/exit.ts";
import { describeExit } from "../model/exit.ts";
import { LIMITS } from "../model/limits.ts";
import { plural } from "../model/words.ts";
import { Capture } from "../sandbox/capture.ts";
import { launch } from "../sandbox/process.ts";
import { type Line, LineReader } from "./claim-lines.ts";
import type { Job } from "./job.ts";

const SKIP_STATUS = 77;

/** What the output said, beside the claims that were passed on. */
interface Heard {
  claims: number;
  failures: number;
  skippedPoints: number;
  plans: Set<number>;
  bail?: string;
  /** The first line of the check itself that bash could not run. */
  ownError?: string;
  usesLibrary?: boolean;
  skipReason?: string;
  /** The library's `skip` was called, perhaps in a subshell that could not end the check. */
  skipped?: boolean;
}

export async function runShellCheck(job: Job): Promise<Ending> {
  const { paths } = job.sandbox;
  const heard: Heard = { claims: 0, failures: 0, skippedPoints: 0, plans: new Set() };
  const reader = new LineReader((line) => hear(line, heard, job));
  const running = launch({
    argv: [job.prepared.bash, ...scriptArguments(job.feature.file, paths.dir)],
    cwd: paths.home,
    env: paths.env,
    timeoutSec: job.timeoutSec,
    signal: job.signal,
    // With `exec > >(tee log)`, the last claims come after bash has gone.
    hearsOut: true,
    onStdout: (data) => reader.write(data),
  });
  const exit = await running.exit;
  reader.end();
  if (running.child?.pid) job.emit({ type: "lingering", session: running.child.pid });
  if (heard.ownError && !heard.usesLibrary) job.emit({ type: "warning", text: heard.ownError });
  return endingOf(exit, heard);
}

/** bash cannot read a script saved with CRLF or a byte order mark, so it gets a clean copy under the same `$0`. */
function scriptArguments(file: string, dir: string): string[] {
  const script = readFileSync(file, "latin1");
  if (!/^\xEF\xBB\xBF|^[^\n]*\r\n/.test(script)) return [file];
  const copy = join(dir, "check.sh");
  writeFileSync(copy, script.replace(/^\xEF\xBB\xBF|\r(?=\n)/g, ""), "latin1");
  return ["-c", 'script=$1; shift; . "$script"', file, copy];
}

function hear(line: Line, heard: Heard, { emit, feature, sandbox }: Job): void {
  switch (line.type) {
    case "claim":
      // A comment that quotes a failure explains one that is already counted.
      if (line.comment && heard.failures > 0) {
        emit({ type: "output", text: line.comment });
        break;
      }
      heard.claims++;
      if (!line.ok) heard.failures++;
      emit({ type: "claim", ok: line.ok, text: line.text, rows: line.rows.length > 0 ? line.rows : feature.proves });
      break;
    case "shell error":
      if (line.text.includes(`${feature.file}: line `))
        heard.ownError ??= line.text.replace(feature.file, basename(feature.file));
      emit({ type: "output", text: `${line.text}\n` });
      break;
    case "skipped point":
      heard.skippedPoints++;
      heard.skipReason ??= line.text;
      emit({ type: "warning", text: `a skipped test proves nothing: ${line.text}` });
      break;
    case "plan":
      if (heard.plans.size < 2) heard.plans.add(line.count);
      break;
    case "bail":
      heard.bail ??= line.reason;
      break;
    case "skip":
      heard.skipReason = line.reason;
      break;
    case "warning":
      emit(line);
      break;
    case "text":
      emit({ type: "output", text: line.text });
      break;
    case "library":
      heard.usesLibrary = true;
      if (line.verb === "skip") Object.assign(heard, { skipped: true, skipReason: line.rest });
      if (line.verb === "stand-in") emit({ type: "stand-in", name: line.rest });
      if (line.verb === "command") emit(commandEvent(line.rest, sandbox.paths.dir));
  }
}

/** The library's `run` leaves the output in a file, and tells us its name, the status and two times. */
function commandEvent(told: string, dir: string): CheckEvent {
  const [, name, status, began = "", ended = "", command = ""] =
    /^(output[.\d]+) (\d+) (\S+) (\S+) (.*)$/s.exec(told) ?? [];
  const file = join(dir, name ?? "");
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile() || stat.size > 2 * LIMITS.outputBytes)
    return { type: "note", text: `the output of a command is lost: ${told}` };
  const output = new Capture();
  output.add(readFileSync(file));
  rmSync(file);
  const seconds = (time: string): number => Number(time.replace(",", "."));
  const ms = Math.round((seconds(ended) - seconds(began)) * 1000) || 0;
  return { type: "command", command, exit: { kind: "exited", status: Number(status) }, ms, output: output.text() };
}

function endingOf(exit: Exit, heard: Heard): Ending {
  const faulted = (reason: string): Ending => ({ kind: "faulted", reason });
  if (exit.kind === "stopped") return { kind: "environment", reason: "interrupted" };
  if (exit.kind === "not started") return { kind: "environment", reason: describeExit(exit) };
  if (exit.kind !== "exited") return faulted(describeExit(exit));
  if (heard.bail !== undefined) return faulted(`it bailed out: ${heard.bail}`);
  const onlySkipped = heard.skipped || (heard.skippedPoints > 0 && heard.claims === 0);
  if (exit.status === SKIP_STATUS || (onlySkipped && exit.status === 0)) {
    return { kind: "skipped", skip: { cause: "check", reason: heard.skipReason || "it gave no reason" } };
  }
  // Exit 1 is how a script says that a claim failed.
  if (exit.status > (heard.failures > 0 ? 1 : 0)) return faulted(`it ended with ${describeExit(exit)}`);
  // With the library a claim is a command, and one that bash cannot start says nothing at all.
  if (heard.ownError && heard.usesLibrary && heard.failures === 0)
    return faulted(`a line of it did not run: ${heard.ownError}`);
  const unmet = [...heard.plans].find((count) => count !== heard.claims + heard.skippedPoints);
  return unmet === undefined
    ? { kind: "completed" }
    : faulted(`it planned ${plural(unmet, "claim")} and made ${heard.claims}`);
}
