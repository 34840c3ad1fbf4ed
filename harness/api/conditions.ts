import { lstatSync, readFileSync, statSync } from "node:fs";
import { inspect, isDeepStrictEqual } from "node:util";
import { crashIn, isCrashStatus } from "../assertions/crashes.ts";
import { isLong, shortDiff } from "../assertions/diff.ts";
import type { CheckEvent } from "../model/check.ts";
import { LIMITS, megabytes } from "../model/limits.ts";
import { excerpt } from "../model/words.ts";
import { describeRan, type Ran } from "./commands.ts";
import { AssertionLost, CheckStopped } from "./stops.ts";

export type Pattern = string | RegExp;

/** Why a condition does not hold. */
export interface Miss {
  expected: string;
  found: string;
  /** The condition could not have told right from wrong. */
  lost?: AssertionLost;
  /** To be told only if this look is the last. */
  event?: CheckEvent;
}

/** A stated refusal: its message, its status, or both. */
export type Refused = Pattern | { status: number; says?: Pattern } | { status?: number; says: Pattern };

/** What a subject was when it was last looked at. */
export type Seen = { present: true; value: unknown } | { present: false };

export function matches(text: string, pattern: Pattern): boolean {
  return typeof pattern === "string" ? text.includes(pattern) : text.search(pattern) >= 0;
}

export function show(value: unknown): string {
  return typeof value === "string" ? JSON.stringify(value) : inspect(value, { depth: 6, breakLength: 100 });
}

/** A pattern that any text satisfies would make a claim that cannot fail. */
export function requireTelling(pattern: Pattern): void {
  const isPattern = typeof pattern === "string" || pattern instanceof RegExp;
  if (Array.isArray(pattern))
    throw new AssertionLost(`${show(pattern)} is a list`, "give each text as an argument of its own");
  if (!isPattern || (matches("", pattern) && matches("\u0001", pattern))) {
    throw new AssertionLost(`${show(pattern)} tells nothing`, "give the text or pattern that is expected");
  }
}

export function missOfSuccess(ran: Ran, prints: readonly Pattern[]): Miss | undefined {
  prints.forEach(requireTelling);
  if (ran.status !== 0) return { expected: "exit 0", found: describeRan(ran) };
  const absent = prints.find((pattern) => !matches(ran.output, pattern));
  return absent === undefined ? undefined : { expected: `output with ${show(absent)}`, found: describeRan(ran) };
}

export function missOfRefusal(ran: Ran, refused: Refused, more: readonly Pattern[]): Miss | undefined {
  const isStated = typeof refused === "object" && refused !== null && !(refused instanceof RegExp);
  const { status, says, ...strays } = isStated ? refused : { status: undefined, says: refused };
  const [stray] = Object.keys(strays);
  if (stray) throw new AssertionLost(`refused() knows no "${stray}"`, "give a text, or { status, says }");
  const patterns = [...(status === undefined || says !== undefined ? [says as Pattern] : []), ...more];
  patterns.forEach(requireTelling);
  if (status === 0) throw new AssertionLost("exit 0 is no refusal", "use succeeded()");

  const expected = `a refusal${status ? ` with exit ${status}` : ""}${patterns.length > 0 ? ` that says ${patterns.map(show).join(" and ")}` : ""}`;
  const miss = (why = ""): Miss => ({ expected, found: `${why}${describeRan(ran)}` });
  if (!ran.status || ran.status !== (status ?? ran.status)) return miss();
  const crash = crashIn(ran.output);
  if (crash) return miss(`a crash, by the words ${show(crash)}: `);
  if (status === undefined && isCrashStatus(ran.status))
    return miss(
      `the status of a timeout, a missing program or a signal; if it is meant, give { status: ${ran.status}, says }: `,
    );
  return patterns.every((pattern) => matches(ran.output, pattern)) ? undefined : miss();
}

export function isRan(value: unknown): value is Ran {
  return typeof value === "object" && value !== null && ["command", "exit", "truncated"].every((key) => key in value);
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
  if (!Array.isArray(value))
    throw new AssertionLost(`${excerpt(show(value), 200)} is neither text nor a list`, "give the text that is meant");
  const nested = value.find((item) => typeof item === "object" && item !== null);
  if (nested)
    throw new AssertionLost(
      `no text can match the item ${excerpt(show(nested), 200)}`,
      "map the list to its texts first",
    );
  return value.some((item) =>
    typeof pattern === "string" ? String(item) === pattern : matches(String(item), pattern),
  );
}

/** What `indexOf` and `filter` give for "not found" is there all the same, so `exists()` could never miss. */
export function isFound(value: unknown): boolean {
  if (value === -1 || Number.isNaN(value) || (Array.isArray(value) && value.length === 0))
    throw new AssertionLost(`exists() would hold of ${show(value)}`, "use .contains(...) or .equals(...)");
  return value !== false;
}

export function isEqual(value: unknown, expected: unknown): boolean {
  if (expected === undefined) throw new AssertionLost("equals(undefined) tells nothing", "use absent()");
  return isDeepStrictEqual(value, expected);
}

/** For two values that are unequal, and too long to compare by eye. */
export function diffOf(expected: unknown, value: unknown): string | undefined {
  const areTexts = typeof expected === "string" && typeof value === "string";
  const [wanted, found] = areTexts ? [expected, value] : [show(expected), show(value)];
  return wanted !== found && isLong(wanted) ? shortDiff(wanted, found) : undefined;
}

/** With `isExact`, a short text is quoted, so that "1" is told from 1 and a last line break shows. */
export function describeSeen(seen: Seen, isExact: boolean): string {
  if (!seen.present) return "nothing: it is absent";
  const isProse = typeof seen.value === "string" && seen.value.trim() !== "" && !(isExact && seen.value.length < 200);
  return typeof seen.value === "string" && isProse ? seen.value.trimEnd() : show(seen.value);
}
