import { appendFileSync, closeSync, openSync } from "node:fs";
import { resolve } from "node:path";
import { join as shellLine } from "shlex";
import type { CheckEvent, SandboxPaths } from "../model/check.ts";
import { LIMITS } from "../model/limits.ts";
import { unknownName } from "../model/refusal.ts";
import { freshFolder } from "../sandbox/folders.ts";
import { launch } from "../sandbox/process.ts";
import type { RunOptions } from "./commands.ts";
import { unwatched } from "./file-use.ts";
import { AssertionLost } from "./stops.ts";

export interface TestsOptions extends Pick<RunOptions, "cwd" | "env" | "timeoutSec"> {
  /** The rows of each test that names none of its own. */
  rows?: string[];
  /** The JUnit XML file that the command writes, or a folder of them. Without it, the command prints TAP. */
  junit?: string;
}

export interface Tests {
  /** Runs a product's own tests, and makes a claim of each. Resolves to whether some passed and nothing went wrong. */
  (program: string, ...args: string[]): Promise<boolean>;
  (options: TestsOptions, program: string, ...args: string[]): Promise<boolean>;
}

interface Wiring {
  paths: SandboxPaths;
  proves: readonly string[];
  /** The id by which the claims are tied to the check's line. */
  id: string;
  emit(event: CheckEvent): void;
}

const OPTIONS = ["rows", "junit", "cwd", "env", "timeoutSec"];

export function readTestsCall([first, ...rest]: readonly unknown[]): { options: TestsOptions; argv: string[] } {
  const hasOptions = typeof first === "object" && first !== null && !Array.isArray(first);
  const options: TestsOptions = hasOptions ? first : {};
  const argv = hasOptions ? rest : [first, ...rest];
  const usage = 'write tests({ rows: ["id"], junit: "file" }, "program", "argument")';
  const stranger = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (stranger) throw new AssertionLost(`tests has an ${unknownName("option", stranger, OPTIONS)}`, usage);
  if (!argv[0] || !argv.every((word): word is string => typeof word === "string") || !Array.isArray(options.rows ?? []))
    throw new AssertionLost("tests takes its options first, and then the words of a command", usage);
  return { options, argv };
}

export async function runTests(
  { paths, proves, id, emit }: Wiring,
  options: TestsOptions,
  argv: string[],
): Promise<boolean> {
  const { finishTests, prepareTests, streamsOf } = await import("../runners/test-run.ts");
  const env = { ...paths.env, ...options.env };
  const cwd = resolve(paths.home, options.cwd ?? ".");
  const request = { argv, cwd, env, rows: options.rows ?? [], junit: options.junit, root: paths.root };
  const run = await unwatched(() => prepareTests({ ...request, folder: freshFolder(paths.dir, "tests") }));
  const { stdout, stderr } = streamsOf(run);
  emit({ type: "used", line: shellLine(argv) });
  emit({ type: "tests", copy: run.copy, command: run.command, output: stdout });

  const [out, err] = unwatched(() => [limitedFile(stdout), limitedFile(stderr)] as const);
  const running = launch({
    ...run,
    env: { ...env, ...run.env },
    timeoutSec: options.timeoutSec,
    onStdout: out.add,
    onStderr: err.add,
  });
  const exit = await running.exit;
  out.close();
  err.close();
  const pid = running.pid();
  if (pid) emit({ type: "lingering", session: pid });

  const events = await unwatched(() => finishTests(run, exit));
  for (const event of events)
    emit(event.type === "claim" ? { ...event, id, rows: event.rows.length > 0 ? event.rows : [...proves] } : event);
  const isTrouble = (event: CheckEvent): boolean => event.type === "fault" || (event.type === "claim" && !event.ok);
  return events.some(({ type }) => type === "claim") && !events.some(isTrouble);
}

function limitedFile(path: string): { add(data: Buffer): void; close(): void } {
  const descriptor = openSync(path, "w");
  let room = LIMITS.testReportBytes;
  return {
    add(data) {
      if (room > 0) appendFileSync(descriptor, data);
      room -= data.length;
    },
    close() {
      room = 0;
      closeSync(descriptor);
    },
  };
}
