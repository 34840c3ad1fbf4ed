import type { Ending, FromWorker, ToWorker } from "../model/check.ts";
import type { Exit } from "../model/exit.ts";
import { describeExit } from "../model/exit.ts";
import { messageOf } from "../model/refusal.ts";
import { after, deferred } from "../sandbox/process.ts";
import type { ProcessInfo } from "../sandbox/process-table.ts";
import { findScripts } from "../suite/entry-points.ts";
import { LineReader } from "./claim-lines.ts";
import type { Job } from "./job.ts";

type Done = Extract<FromWorker, { type: "done" }>;

/** With `answer`, the check holds a session: it gets a process of its own, and its requests go to `answer`. */
export async function runTypeScriptCheck(job: Job, answer?: (request: unknown) => Promise<unknown>): Promise<Ending> {
  const { sandbox, workers, timeoutSec } = job;
  const worker = workers.take({ fresh: answer !== undefined, lane: sandbox.confinement });
  const send = (message: ToWorker): void => void worker.process.child?.send(message, () => {});
  const done = deferred<Done | undefined>();
  // What it prints is no claim, but a printed failure still counts.
  const reader = new LineReader(
    (line) => job.emit(line.type === "claim" ? line : { type: "output", text: "text" in line ? line.text : "" }),
    { onlyFailures: true },
  );
  let isStopping = false;
  const stop = (cause?: Exit): void => {
    isStopping = true;
    worker.process.stop(cause);
  };
  const interrupt = (): void => stop();

  worker.listener = {
    output: (data) => reader.write(data),
    exit: () => done.resolve(undefined),
    message(message) {
      // Stopping a check makes its commands fail, and that is no finding.
      if (isStopping) return message.type === "command" || message.type === "lingering" ? job.emit(message) : undefined;
      if (message.type === "done") return done.resolve(message);
      if (message.type === "options") return;
      if (message.type !== "ask") return job.emit(message);
      (
        answer?.(message.request) ?? Promise.reject(new Error("only a check with `session: true` can hold a session"))
      ).then(
        (value) => send({ type: "answer", id: message.id, value }),
        (error) => send({ type: "answer", id: message.id, error: messageOf(error) }),
      );
    },
  };
  const timer = after(timeoutSec, () => stop({ kind: "timed out", afterSec: timeoutSec }));
  job.signal.addEventListener("abort", interrupt);
  if (job.signal.aborted) interrupt();
  send({
    type: "run",
    file: job.feature.file,
    timeoutSec: job.feature.timeoutSec,
    paths: sandbox.paths,
    commands: job.prepared.commands,
    scripts: scriptsOf(job.prepared),
    configDir: job.prepared.suite.configDir,
    session: answer !== undefined,
    isVerbose: job.isVerbose,
  });

  const result = await done.promise;
  clearTimeout(timer);
  job.signal.removeEventListener("abort", interrupt);
  worker.process.drain();
  reader.end();
  const pid = worker.process.pid();
  if (pid) job.emit({ type: "lingering", session: pid });
  sandbox.ownership.isHarness = (info) => info.pid === pid || (info.session === pid && isCompiler(info));
  // Not before the leftovers are stopped: the next check's children would share the worker's session.
  sandbox.afterwards.push(() => (result?.reusable && !answer ? workers.giveBack(worker) : workers.discard(worker)));
  return result?.ending ?? endingOf(await worker.process.exit);
}

const scripts = new WeakMap<Job["prepared"], Record<string, string>>();

function scriptsOf(prepared: Job["prepared"]): Record<string, string> {
  if (!scripts.has(prepared)) scripts.set(prepared, Object.fromEntries(findScripts(prepared.suite)));
  return scripts.get(prepared) ?? {};
}

function isCompiler(info: ProcessInfo): boolean {
  return /esbuild --service/.test(info.command());
}

function endingOf(exit: Exit): Ending {
  if (exit.kind === "stopped") return { kind: "environment", reason: "interrupted" };
  if (exit.kind === "not started") return { kind: "environment", reason: describeExit(exit) };
  const reason =
    exit.kind === "timed out" ? describeExit(exit) : `its process ended before it was done: ${describeExit(exit)}`;
  return { kind: "faulted", reason };
}
