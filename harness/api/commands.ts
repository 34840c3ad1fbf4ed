import { appendFileSync, closeSync, existsSync, openSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { join as shellLine } from "shlex";
import type { CheckEvent, SandboxPaths } from "../model/check.ts";
import type { Exit } from "../model/exit.ts";
import { describeExit } from "../model/exit.ts";
import { LIMITS } from "../model/limits.ts";
import { excerpt } from "../model/words.ts";
import { Capture } from "../sandbox/capture.ts";
import { freshFolder } from "../sandbox/folders.ts";
import { launch, sendSignal } from "../sandbox/process.ts";
import { AssertionLost } from "./stops.ts";
import { terminalFor } from "./terminal.ts";

/** A command that has ended. A non-zero status is no error: claims judge it. */
export interface Ran {
  command: string;
  /** Undefined when it did not exit by itself: see `exit`. */
  status: number | undefined;
  exit: Exit;
  stdout: string;
  stderr: string;
  /** Both streams. */
  output: string;
  /** It printed more than is kept. */
  truncated: boolean;
}

export interface Background {
  pid: number | undefined;
  /** What it has printed so far. */
  output(): string;
  ended: Promise<Ran>;
  /** Stops its process group. The end of the check does so too. */
  stop(): Promise<Ran>;
}

export interface RunOptions {
  /** Relative to the home, which is the default. */
  cwd?: string;
  /** Added to the check's environment; `undefined` takes a variable away. */
  env?: Record<string, string | undefined>;
  /** Standard input, which is otherwise empty. */
  input?: string;
  /** Runs it on a pseudo-terminal, where both streams come as `stdout`. */
  terminal?: boolean;
  /** On a terminal: waits for each question in turn, and types its answer and Enter. One that never comes fails the check. */
  answers?: [question: string, answer: string][];
  /** Without it, only the check's own deadline applies. */
  timeoutSec?: number;
  /** The tree in which `bin` finds its scripts, such as a private copy. */
  root?: string;
  /** A program and arguments to put before the command, such as a stand-in for its parent process. */
  under?: string[];
  /** Leaves the command out of the transcript: for a probe that is polled. */
  quiet?: boolean;
}

export interface Runner {
  /** Runs an entry point by what follows `bin:` in its row, or one of the config's `commands`. */
  bin(name: string, ...args: string[]): Promise<Ran>;
  /** Runs any program. Arguments go to it as they are, through no shell. */
  run(program: string, ...args: string[]): Promise<Ran>;
  /** Starts an entry point and does not wait for it. */
  startBin(name: string, ...args: string[]): Background;
  start(program: string, ...args: string[]): Background;
  /** The same calls with other options. */
  using(options: RunOptions): Runner;
}

export interface CommandContext {
  paths: SandboxPaths;
  commands: Record<string, string[]>;
  /** The entry points' paths in the checkout, by name. */
  scripts: Record<string, string>;
  isVerbose: boolean;
  emit(event: CheckEvent): void;
  /** The commands that have not ended. */
  running: Set<Background>;
  /** How much output has gone to the transcript. */
  told: { characters: number };
}

export function makeRunner(context: CommandContext, options: RunOptions = {}): Runner {
  const start = (...argv: string[]): Background => startCommand(context, options, argv);
  const startBin = (name: string, ...args: string[]): Background => {
    // A configured command goes by its name on PATH, like one that a shell check runs.
    const isCommand = Object.hasOwn(context.commands, name);
    const path = Object.hasOwn(context.scripts, name) ? (context.scripts[name] as string) : join("bin", name);
    return start(isCommand ? name : join(options.root ?? context.paths.root, path), ...args);
  };
  return {
    start,
    startBin,
    run: (program, ...args) => start(program, ...args).ended,
    bin: (name, ...args) => startBin(name, ...args).ended,
    using: (more) => makeRunner(context, { ...options, ...more, env: { ...options.env, ...more.env } }),
  };
}

function startCommand(context: CommandContext, options: RunOptions, argv: string[]): Background {
  const { paths, emit, running, told } = context;
  const command = describeCommand(argv, options);
  const terminal = options.terminal || options.answers ? terminalFor(paths, options) : undefined;
  const live = context.isVerbose && !options.quiet ? join(freshFolder(paths.dir, "live"), "output") : undefined;
  if (live) emit({ type: "began", command, output: live });
  const into = (capture: Capture) => (data: Buffer) => {
    if (live && !capture.truncated) appendFileSync(live, data);
    capture.add(data);
  };
  const began = performance.now();
  const [stdout, stderr] = [new Capture(), new Capture()];
  const cwd = resolve(paths.home, options.cwd ?? ".");
  const stdin = options.input === undefined ? undefined : inputFile(paths, options.input);
  emit({ type: "used", line: usedLine(paths, options, argv) });
  const process = launch({
    argv: [...(terminal?.argv ?? []), ...(options.under ?? []), ...argv],
    cwd,
    env: { ...paths.env, ...options.env },
    stdin,
    timeoutSec: options.timeoutSec,
    onStdout: into(stdout),
    onStderr: into(stderr),
  });
  if (stdin !== undefined) closeSync(stdin);

  const ended = process.exit.then((how): Ran => {
    running.delete(background);
    if (background.pid && sendSignal(-background.pid, 0)) emit({ type: "lingering", session: background.pid });
    const exit: Exit = how.kind === "not started" && !existsSync(cwd) ? { ...how, reason: `no folder ${cwd}` } : how;
    const streams = { stdout: stdout.text(), stderr: stderr.text() };
    const output = joinStreams(streams.stdout, streams.stderr);
    terminal?.events().forEach(emit);
    if (!options.quiet) {
      const kept = told.characters > LIMITS.transcriptBytes ? excerpt(output, LIMITS.excerptCharacters) : output;
      told.characters += kept.length;
      emit({ type: "command", command, exit, ms: Math.round(performance.now() - began), output: kept });
    }
    const status = exit.kind === "exited" ? exit.status : undefined;
    const ran = { command, status, exit, ...streams, output, truncated: stdout.truncated || stderr.truncated };
    return withoutKeys(ran, OTHER_NAMES, "it has status, stdout, stderr and output");
  });
  void withoutKeys(ended, [...OTHER_NAMES, "status", "stdout", "stderr", "output"], "await it first");
  const background: Background = {
    pid: process.child?.pid,
    ended,
    output: () => joinStreams(stdout.text(), stderr.text()),
    stop: () => {
      process.stop();
      return ended;
    },
  };
  running.add(background);
  return background;
}

/** As other libraries call the parts of a result. */
const OTHER_NAMES = ["code", "exitCode", "returncode", "out", "err", "error", "ok", "success", "failed", "text"];

/** Checks are not type-checked, and `undefined` would pass for "absent". */
function withoutKeys<T extends object>(result: T, keys: readonly string[], cure: string): T {
  for (const key of keys)
    Object.defineProperty(result, key, {
      configurable: true,
      get() {
        throw new AssertionLost(`this result of a command has no .${key}`, cure);
      },
      set(value) {
        Object.defineProperty(result, key, { value, enumerable: true, writable: true });
      },
    });
  return result;
}

/** A file and not a pipe, so that `cat /dev/stdin` works and unread input harms nothing. */
function inputFile(paths: SandboxPaths, input: string): number {
  const file = join(freshFolder(paths.dir, "input"), "stdin");
  writeFileSync(file, input);
  return openSync(file, "r");
}

function joinStreams(stdout: string, stderr: string): string {
  return stdout === "" || stderr === "" || stdout.endsWith("\n") ? stdout + stderr : `${stdout}\n${stderr}`;
}

/** With all that decides what it can reach: its folder, what it runs under, and whether it keeps the hook. */
function usedLine(paths: SandboxPaths, { cwd, env, input, under = [] }: RunOptions, argv: string[]): string {
  const keepsHook = { ...paths.env, ...env }.BASH_ENV === globalThis.process.env.BASH_ENV;
  const settings = { ...env, ...(keepsHook ? {} : { BASH_ENV: "" }) };
  if (keepsHook) delete settings.BASH_ENV;
  return describeCommand([...under, ...argv], { cwd, input, env: settings });
}

/** The command as one would type it to get the same effect. */
function describeCommand(argv: string[], { cwd, env = {}, input }: RunOptions): string {
  const unset = Object.keys(env).flatMap((name) => (env[name] === undefined ? ["-u", name] : []));
  const set = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
  const line = shellLine([...(unset.length + set.length > 0 ? ["env", ...unset, ...set] : []), ...argv.map(String)]);
  return `${cwd ? `cd ${shellLine([cwd])} && ` : ""}${line}${input === undefined ? "" : ` <<< ${shellLine([input])}`}`;
}

export function describeRan(ran: Ran): string {
  return `${describeExit(ran.exit)} from ${ran.command}\n${ran.output.trimEnd() || "(no output)"}`;
}
