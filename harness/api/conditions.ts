import { lstatSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { inspect, isDeepStrictEqual } from "node:util";
import { LIMITS, megabytes } from "../model/limits.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { describeRan, type Ran } from "./commands.ts";
import { CheckStopped } from "./stops.ts";

export type Pattern = string | RegExp;

/** Why a condition does not hold. */
export interface Miss {
  expected: string;
  found: string;
}

/** A stated refusal: its message, its status, or both. */
export type Refused = Pattern | { status: number; says?: Pattern };

/** What a subject was when it was last looked at. */
export type Seen = { present: true; value: unknown } | { present: false };

/** The statuses for a timeout, "cannot run", "not found" and death by a signal begin here. */
const FIRST_CRASH_STATUS = 124;
/** The shell library reads the same list. */
const CRASHES = readFileSync(join(PACKAGE_ROOT, "harness/api/crashes.txt"), "utf8")
  .split("\n")
  .filter((line) => line !== "" && !line.startsWith("#"))
  .map((line) => line.replaceAll("\\n", "\n"));

export function matches(text: string, pattern: Pattern): boolean {
  return typeof pattern === "string" ? text.includes(pattern) : text.search(pattern) >= 0;
}

export function show(value: unknown): string {
  return typeof value === "string" ? JSON.stringify(value) : inspect(value, { depth: 6, breakLength: 100 });
}

/** A pattern that any text satisfies would make a claim that cannot fail. */
export function requireTelling(pattern: Pattern): void {
  const isPattern = typeof pattern === "string" || pattern instanceof RegExp;
  if (!isPattern || (matches("", pattern) && matches("\u0001", pattern))) {
    throw new CheckStopped(`${show(pattern)} tells nothing: give the text or pattern that is expected`);
  }
}

export function missOfSuccess(ran: Ran, prints: readonly Pattern[]): Miss | undefined {
  prints.forEach(requireTelling);
  if (ran.status !== 0) return { expected: "exit 0", found: describeRan(ran) };
  const absent = prints.find((pattern) => !matches(ran.output, pattern));
  return absent === undefined ? undefined : { expected: `output with ${show(absent)}`, found: describeRan(ran) };
}

export function missOfRefusal(ran: Ran, refused: Refused): Miss | undefined {
  const { status, says } =
    typeof refused === "object" && "status" in refused ? refused : { status: undefined, says: refused };
  if (status === undefined || says !== undefined) requireTelling(says as Pattern);
  if (status === 0) throw new CheckStopped("exit 0 is no refusal: use succeeded()");
  const isRefusal = status === undefined ? !!ran.status && ran.status < FIRST_CRASH_STATUS : ran.status === status;
  const isCrash = CRASHES.some((text) => `\n${ran.output}`.includes(text));
  if (isRefusal && !isCrash && (says === undefined || matches(ran.output, says))) return undefined;
  const expected = `a refusal${status ? ` with exit ${status}` : ""}${says ? ` that says ${show(says)}` : ""}`;
  return { expected, found: describeRan(ran) };
}

export function lookAtFile(path: string, needsContent: boolean): Seen {
  if (!lstatSync(path, { throwIfNoEntry: false })) return { present: false };
  if (!needsContent) return { present: true, value: "it exists" };
  const stat = statSync(path);
  if (!stat.isFile()) throw new CheckStopped(`${path} is not a file`);
  if (stat.size > LIMITS.fileBytes) throw new CheckStopped(`${path} is over ${megabytes(LIMITS.fileBytes)}`);
  return { present: true, value: readFileSync(path, "utf8") };
}

/** Text is searched; a list is searched item by item. Anything else cannot contain or lack. */
export function holdsPattern(value: unknown, pattern: Pattern): boolean {
  if (typeof value === "string") return matches(value, pattern);
  if (!Array.isArray(value)) throw new CheckStopped(`${show(value)} is neither text nor a list`);
  return value.some((item) => (typeof pattern === "string" ? item === pattern : matches(String(item), pattern)));
}

export function isEqual(value: unknown, expected: unknown): boolean {
  if (expected === undefined) throw new CheckStopped("equals(undefined) tells nothing: use absent()");
  return isDeepStrictEqual(value, expected);
}
