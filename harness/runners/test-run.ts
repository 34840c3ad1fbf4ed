// One run of a product's own tests: what comes before the command, and what comes after. The check runs it in between.
import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { join as shellLine } from "shlex";
import type { CheckEvent } from "../model/check.ts";
import type { Exit } from "../model/exit.ts";
import { LIMITS, megabytes } from "../model/limits.ts";
import { isWithin } from "../model/paths.ts";
import { escapePattern, excerpt } from "../model/words.ts";
import { endsOf } from "./ends.ts";
import { eventsOf } from "./judge.ts";
import type { TestReport } from "./report.ts";

export interface TestRequest {
  argv: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  rows: string[];
  junit?: string;
  /** The checkout. */
  root: string;
  /** A new folder inside the check's own. */
  folder: string;
}

/** The request with every path into the checkout led to the copy. `env` has only what that changed. */
export interface TestRun extends TestRequest {
  env: Record<string, string>;
  copy: string;
  /** As the check wrote it. */
  command: string;
  /** The JUnit files that were there before, each with the time of its last change. */
  oldFiles: Record<string, string>;
  beganMs: number;
}

/** These may lie in the checkout's `node_modules`, and are the harness's. */
const OURS = ["BASH_ENV", "VERIFY_LIB", "VERIFY_NODE", "PWD", "OLDPWD", "_"];
/** Some file systems keep times only to two seconds. */
const CLOCK_SLACK_MS = 2000;

export async function prepareTests(request: TestRequest): Promise<TestRun> {
  const { root, folder } = request;
  mkdirSync(folder, { recursive: true });
  const { makeWritableCopy } = await import("./writable-copy.ts");
  const copy = await makeWritableCopy(root, join(folder, "copy"));
  // The check's own folders may lie in the checkout, and stay what they are.
  const own = escapePattern(resolve(folder, ".."));
  const place = new RegExp(`${own}|(?<![\\w.-])(${escapePattern(root)})(?![\\w.-])`, "g");
  const lead = (text: string): string => text.replace(place, (found, isRoot) => (isRoot ? copy : found));
  const cwd = lead(request.cwd);
  const junit = request.junit === undefined ? undefined : resolve(cwd, lead(request.junit));
  const changed = Object.entries(request.env).filter(
    ([name, value = ""]) => !OURS.includes(name) && lead(value) !== value,
  );
  return {
    ...request,
    argv: request.argv.map(lead),
    cwd,
    junit,
    env: Object.fromEntries(changed.map(([name, value = ""]) => [name, lead(value)])),
    copy,
    command: shellLine(request.argv),
    oldFiles: Object.fromEntries(junitFiles(junit).map((file) => [file, changeTimeOf(file)])),
    beganMs: Date.now(),
  };
}

export function streamsOf({ folder }: Pick<TestRun, "folder">): { stdout: string; stderr: string } {
  return { stdout: join(folder, "stdout"), stderr: join(folder, "stderr") };
}

export async function finishTests(run: TestRun, exit: Exit): Promise<CheckEvent[]> {
  const { command, rows, junit, copy, cwd } = run;
  const ms = Date.now() - run.beganMs;
  const { stdout, stderr } = streamsOf(run);
  const report = junit === undefined ? await tapOf(stdout) : await junitOf(junit, run);
  const output = [endsOf(stdout), endsOf(stderr)].filter(Boolean).join("\n");
  const advice = [
    ...(junit === undefined ? ["It has to print TAP, or to write JUnit XML that --junit names."] : []),
    ...(isWithin(copy, cwd) ? [] : ['It did not run in the checkout; for that, cd "$VERIFY_ROOT" first.']),
    excerpt(output.trim(), LIMITS.excerptCharacters / 2),
  ].join("\n");
  return [
    { type: "command", command, exit, ms, output },
    ...eventsOf(report, { command: `\`${excerpt(command, 200)}\``, exit, rows, advice }),
  ];
}

async function tapOf(file: string): Promise<TestReport> {
  if (statSync(file).size < LIMITS.testReportBytes) return (await import("./read-tap.ts")).readTap(file);
  return { tests: [], flaw: `it printed more than ${megabytes(LIMITS.testReportBytes)}` };
}

async function junitOf(place: string, { oldFiles, beganMs }: TestRun): Promise<TestReport> {
  const all = junitFiles(place);
  const isNew = (file: string): boolean =>
    oldFiles[file] !== changeTimeOf(file) && statSync(file).mtimeMs > beganMs - CLOCK_SLACK_MS;
  const files = all.filter(isNew);
  if (files.length === 0)
    return { tests: [], flaw: all.length > 0 ? `${place} is from an earlier run` : `it wrote no ${place}` };
  const bytes = files.reduce((sum, file) => sum + statSync(file).size, 0);
  if (bytes < LIMITS.testReportBytes) return (await import("./read-junit.ts")).readJunit(files);
  return { tests: [], flaw: `${place} is larger than ${megabytes(LIMITS.testReportBytes)}` };
}

/** Maven and Gradle write a folder, with a file for each class. */
function junitFiles(place: string | undefined): string[] {
  const stat = place === undefined ? undefined : statSync(place, { throwIfNoEntry: false });
  if (place === undefined || !stat?.isDirectory()) return place !== undefined && stat?.isFile() ? [place] : [];
  const entries = readdirSync(place, { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() && entry.name.endsWith(".xml") ? [join(place, entry.name)] : []));
}

function changeTimeOf(file: string): string {
  return String(statSync(file, { bigint: true }).ctimeNs);
}
