import { type ChildProcess, spawn } from "node:child_process";
import type { Confinement } from "../model/confinement.ts";
import type { Exit } from "../model/exit.ts";
import { codeOf, messageOf } from "../model/refusal.ts";
import { type Wrapped, wrap } from "./bubblewrap.ts";
import { Capture } from "./capture.ts";
import { closeWriteEnd, openPipe } from "./pipe.ts";

export interface Launch {
  argv: readonly string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Record<string, string | undefined>;
  /** An open file. Without it, standard input is empty. */
  stdin?: number;
  /** Without it there is no deadline, and the caller must stop the process. */
  timeoutSec?: number;
  signal?: AbortSignal;
  onStdout(data: Buffer): void;
  /** Without it, both streams reach `onStdout` in the order they were written. */
  onStderr?(data: Buffer): void;
  /** After it has exited, goes on reading while a child of it holds the output and has more to say. */
  hearsOut?: boolean;
  /** Opens a message channel to a Node child. */
  ipc?: boolean;
  confinement?: Confinement;
}

export interface Running {
  child: ChildProcess | undefined;
  /** The id of the program, and of its session. Of a confined one it is known only once it has started. */
  pid(): number | undefined;
  /** Settles when the process itself has ended, whoever still holds its output. Never rejects. */
  exit: Promise<Exit>;
  /** Hands over the output that is waiting. */
  drain(): void;
  /** With `hearsOut`: we stopped listening while a child of it still held the output. */
  wasHeldOpen(): boolean;
  /** TERM to its process group, and KILL if that is ignored. */
  stop(cause?: Exit): void;
  /** KILL to its process group. */
  kill(): void;
}

export const GRACE_MS = 1000;
const LONGEST_HEARING_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Starts a process under test in a session of its own. This is plain `spawn`: execa cannot hand a child
 * named pipes without waiting for whoever else holds them, and its timeout does not bound that wait.
 */
export function launch(spec: Launch): Running {
  let quiet: NodeJS.Timeout | undefined;
  let chunksHeard = 0;
  let wasHeldOpen = false;
  let wrapped: Wrapped | undefined;
  const overheard = (listener: Launch["onStdout"]) => (data: Buffer) => {
    chunksHeard++;
    quiet?.refresh();
    wrapped?.hear(data);
    listener(data);
  };
  const stdout = openPipe(overheard(spec.onStdout));
  const stderr = spec.onStderr ? openPipe(overheard(spec.onStderr)) : stdout;
  const pipes = [...new Set([stdout, stderr])];
  let [program = "", ...args] = spec.argv;
  const { promise: exit, resolve } = deferred<Exit>();
  const timers: NodeJS.Timeout[] = [];
  let child: ChildProcess | undefined;
  let cause: Exit | undefined;
  let ended = false;

  const pid = (): number | undefined => (wrapped ? wrapped.pid() : child?.pid);
  const signalGroup = (signal: NodeJS.Signals): void => {
    // Until a confined program leads a group, it is in bubblewrap's. It may move between two tries.
    for (const leader of [pid, () => child?.pid, pid]) {
      const group = leader();
      if (group !== undefined && sendSignal(-group, signal) && group === pid()) return;
    }
  };
  const kill = (): void => (ended ? undefined : signalGroup("SIGKILL"));
  const stop = (why: Exit = { kind: "stopped" }): void => {
    if (ended || cause || child?.pid === undefined) return;
    cause = why;
    signalGroup("SIGTERM");
    timers.push(setTimeout(kill, GRACE_MS));
  };
  const abort = (): void => stop();
  const end = (how: Exit): void => {
    timers.forEach(clearTimeout);
    quiet = undefined;
    spec.signal?.removeEventListener("abort", abort);
    for (const pipe of pipes) pipe.finish();
    const own = wrapped?.close(how) ?? how;
    resolve(cause ?? own);
  };
  const notStarted = (error: unknown): void => {
    const reasons: Record<string, string> = { ENOENT: "not found", EACCES: "not executable" };
    end({ kind: "not started", reason: `${program}: ${reasons[codeOf(error) ?? ""] ?? messageOf(error)}` });
  };

  try {
    const channel = spec.ipc ? ["ipc" as const] : [];
    wrapped = spec.confinement && wrap(spec.confinement, spec.argv, spec.cwd, 3 + channel.length);
    if (wrapped) [program = "", ...args] = wrapped.argv;
    child = spawn(program, args, {
      cwd: spec.cwd,
      env: spec.env,
      detached: true,
      stdio: [
        spec.stdin ?? "ignore",
        stdout.writeFd,
        stderr.writeFd,
        ...channel,
        ...(wrapped ? [wrapped.reportFd] : []),
      ],
    });
    child.on("error", (error) => child?.pid === undefined && notStarted(error));
    child.on("exit", (status, signal) => {
      ended = true;
      const finish = (): void =>
        end(status === null ? { kind: "signalled", signal: String(signal) } : { kind: "exited", status });
      if (!spec.hearsOut || cause) return finish();
      const giveUp = (): void => {
        wasHeldOpen = true;
        finish();
      };
      quiet = setTimeout(() => {
        // When we were too busy to read, the silence was ours. What is waiting starts this timer anew.
        const before = chunksHeard;
        drain();
        if (chunksHeard === before && stdout.isHeld()) giveUp();
      }, GRACE_MS);
      timers.push(quiet, setTimeout(giveUp, LONGEST_HEARING_MS));
      stdout.whenClosed(finish);
    });
    const { timeoutSec } = spec;
    if (timeoutSec !== undefined)
      timers.push(after(timeoutSec, () => stop({ kind: "timed out", afterSec: timeoutSec })));
    spec.signal?.addEventListener("abort", abort);
    if (spec.signal?.aborted) abort();
  } catch (error) {
    queueMicrotask(() => notStarted(error));
  } finally {
    pipes.forEach(closeWriteEnd);
  }
  const drain = (): void => {
    for (const pipe of pipes) pipe.drain();
  };
  return { child, pid, exit, stop, kill, drain, wasHeldOpen: () => wasHeldOpen };
}

/** Runs a process to its end and collects both streams as one text. */
export async function runToEnd(spec: Omit<Launch, "onStdout" | "onStderr">): Promise<{ exit: Exit; output: string }> {
  const output = new Capture();
  const exit = await launch({ ...spec, onStdout: (data) => output.add(data) }).exit;
  return { exit, output: output.text() };
}

export function succeeded(exit: Exit): boolean {
  return exit.kind === "exited" && exit.status === 0;
}

/** `setTimeout` in seconds. A delay too long for a timer would otherwise fire at once. */
export function after(seconds: number, action: () => void): NodeJS.Timeout {
  return setTimeout(action, Math.min(seconds * 1000, LONGEST_TIMER_MS));
}

/** False when it has already gone. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function deferred<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve: (value: T) => void = () => {};
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
