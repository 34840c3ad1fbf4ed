import { resolve } from "node:path";
import type { CheckEvent } from "../model/check.ts";
import { LIMITS } from "../model/limits.ts";
import { excerpt } from "../model/words.ts";
import { type CallSite, callSiteOf } from "./call-site.ts";
import type { Ran } from "./commands.ts";
import {
  describeSeen,
  diffOf,
  holdsPattern,
  isEqual,
  isFound,
  isRan,
  lookAtFile,
  type Miss,
  missOfRefusal,
  missOfSuccess,
  type Pattern,
  type Refused,
  requireTelling,
  type Seen,
  show,
} from "./conditions.ts";
import { type Condition, judge, lookAtValue, wholeOutput } from "./judging.ts";
import { compareWithSnapshot, requireSnapshotName } from "./snapshot.ts";
import { AssertionLost } from "./stops.ts";

export type { Pattern };

/** A claim is a chain of conditions. It holds when all of them do, judged in the order written. */
export interface ClaimBuilder {
  /** The command exits 0 and prints each of `prints`. Then its output is the subject. */
  succeeded(command: Ran | Promise<Ran>, ...prints: Pattern[]): Subject & Assertion;
  /** The command refuses with this message or status; a crash or a timeout is no refusal. Then its output is the subject. */
  refused(command: Ran | Promise<Ran>, how: Refused, ...more: Pattern[]): Subject & Assertion;
  /** Makes a file the subject. The path is relative to the home. */
  file(path: string): Subject;
  /** Makes a value the subject. Give a function to have it read after the conditions before it, and anew when waiting. */
  value(value: unknown, label?: string): Subject;
}

export interface Subject {
  /** Text that has every pattern; or a list that has an item for each. */
  contains(...patterns: Pattern[]): Subject & Assertion;
  /** The subject is there and has none of the patterns. A missing file does not lack anything. */
  lacks(...patterns: Pattern[]): Subject & Assertion;
  equals(expected: unknown): Subject & Assertion;
  /** The subject is what the suite has stored under this name. `verify run --update` stores it. */
  matchesSnapshot(name: string): Subject & Assertion;
  /** The file is there; or the value is not undefined, null or false. */
  exists(): Subject & Assertion;
  /** The file is not there; or the value is undefined, null or false. */
  absent(): Subject & Assertion;
}

/** Await it to judge it. It resolves to whether it held, and the check goes on either way. */
export interface Assertion extends ClaimBuilder, PromiseLike<boolean> {
  /** Waits until the whole chain holds, and fails at the deadline. */
  within(seconds: number): PromiseLike<boolean>;
  /** The whole chain must keep holding for this long: for what must not happen. */
  throughout(seconds: number): PromiseLike<boolean>;
}

export interface ClaimContext {
  home: string;
  /** The folder that holds the home. */
  dir: string;
  emit(event: CheckEvent): void;
  /** For each claim not yet judged, what settles it when the check ends. */
  open: Set<() => Promise<unknown>>;
  /** The rows of claims that name none. */
  proves: readonly string[];
  lastPath(): string | undefined;
  /** Notes that a claim was begun there, and returns its id. */
  begin(site: CallSite | undefined): string;
  lose(lost: AssertionLost, site: CallSite | undefined, spoils: string): void;
}

interface Looker {
  label: string;
  /** It is what `path()` has just returned, and not that file. */
  isPath?: boolean;
  look(needsContent: boolean): Seen | Promise<Seen>;
}

export function makeClaim(context: ClaimContext, text: string, rows: readonly string[]): ClaimBuilder {
  const site = callSiteOf(new Error());
  const id = context.begin(site);
  const conditions: Condition[] = [];
  const read = new Map<string, string>();
  let subject: Looker | undefined;
  let timing: { until: "held" | "missed"; seconds: number } | undefined;
  let judging: Promise<boolean> | undefined;

  const report = (miss: Miss | undefined): boolean => {
    context.open.delete(settle);
    if (miss?.event) context.emit(miss.event);
    const detail = miss && `expected: ${miss.expected}\nfound: ${excerpt(miss.found, LIMITS.excerptCharacters)}`;
    const most = LIMITS.shownFileBytes;
    const files = [...read].map(([path, whole]) => ({
      path,
      text: whole.slice(0, most),
      isCut: whole.length > most || undefined,
    }));
    const namesRows = rows.length > 0;
    const named = [...(namesRows ? rows : context.proves)];
    context.emit({ type: "claim", ok: !miss, text: String(text), rows: named, namesRows, detail, id, files });
    if (miss?.lost) context.lose(miss.lost, site, id);
    return !miss;
  };
  const neverJudged = new AssertionLost(
    `the claim "${text}" was never judged`,
    "write await before it, and () after each condition",
  );
  const settle = async (): Promise<unknown> =>
    judging ??
    report({ expected: "a whole claim, and await before it", found: "it was never judged", lost: neverJudged });
  const add = (condition: Condition): typeof chain => {
    if (judging)
      throw new AssertionLost(`the claim "${text}" was already judged, and takes no more conditions`, "await it last");
    conditions.push(condition);
    unasserted = false;
    return chain;
  };
  let unasserted = true;
  const about = (looker: Looker): typeof chain => {
    if (unasserted && subject)
      throw new AssertionLost(
        `the claim "${text}" asserts nothing of ${subject.label}`,
        "add a condition, such as .contains(...)",
      );
    subject = looker;
    unasserted = true;
    return chain;
  };
  /** A test that misses may word that itself. */
  const expect = (wish: string, needsContent: boolean, test: (seen: Seen) => boolean | Miss): typeof chain => {
    if (!subject)
      throw new AssertionLost(`the claim "${text}" has no subject ${wish}`, "put .file(...) or .value(...) first");
    const { label, look, isPath } = subject;
    if (isPath && /^to (exist|lack|match)/.test(wish))
      throw new AssertionLost(
        `the claim "${text}" looks at a path, and not at its file`,
        "write .file(...) in place of .value(...)",
      );
    return add(async () => {
      const seen = await look(needsContent);
      const held = test(seen);
      if (typeof held === "object") return held;
      return held
        ? undefined
        : { expected: `${label} ${wish}`, found: describeSeen(seen, wish.startsWith("to equal")) };
    });
  };
  const expectEach = (patterns: Pattern[], wish: string, wanted: boolean): typeof chain => {
    for (const pattern of patterns.length > 0 ? patterns : [""]) {
      requireTelling(pattern);
      void expect(
        `${wish} ${show(pattern)}`,
        true,
        (seen) => seen.present && holdsPattern(seen.value, pattern) === wanted,
      );
    }
    return chain;
  };
  const command = (ran: Ran | Promise<Ran>, miss: (ran: Ran) => Miss | undefined): typeof chain => {
    void about({ label: "the output", look: async () => ({ present: true, value: wholeOutput(await ran) }) });
    return add(async () => {
      const ended: unknown = await ran;
      if (isRan(ended)) return miss(ended);
      throw new AssertionLost(
        `${excerpt(show(ended), 200)} is no command that ran`,
        "give what bin(...) or run(...) returns",
      );
    });
  };
  const lookAndKeep = (file: string, needsContent: boolean): Seen => {
    const seen = lookAtFile(file, needsContent);
    if (!seen.present) read.delete(file);
    else if (needsContent && !String(seen.value).includes("\0")) read.set(file, String(seen.value));
    return seen;
  };
  const timed = (until: "held" | "missed", seconds: number): typeof chain => {
    if (!(seconds >= 0)) throw new AssertionLost(`the claim "${text}" needs a number of seconds`, "give one");
    if (timing || judging)
      throw new AssertionLost(`the claim "${text}" has its timing already`, "give one, before await");
    timing = { until, seconds };
    return chain;
  };

  const chain: Subject & Assertion = {
    succeeded: (ran, ...prints) => command(ran, (ended) => missOfSuccess(ended, prints)),
    refused: (ran, how, ...more) => command(ran, (ended) => missOfRefusal(ended, how, more)),
    file: (path) => about({ label: path, look: (content) => lookAndKeep(resolve(context.home, path), content) }),
    value(value, label = "the value") {
      const isPath = typeof value === "string" && value === context.lastPath();
      return about({ label, isPath, look: () => lookAtValue(value) });
    },
    contains: (...patterns) => expectEach(patterns, "to contain", true),
    lacks: (...patterns) => expectEach(patterns, "to lack", false),
    equals: (expected) =>
      expect(`to equal ${show(expected)}`, true, (seen) => {
        if (!seen.present || isEqual(seen.value, expected)) return seen.present;
        const found = diffOf(expected, seen.value);
        return found !== undefined && { expected: `the subject to equal what the claim gives`, found };
      }),
    matchesSnapshot(name) {
      requireSnapshotName(name);
      return expect(`to match the snapshot ${name}`, true, (seen) => {
        if (!seen.present) return false;
        const { event, miss, isUpdate } = compareWithSnapshot(context.dir, name, seen.value);
        if (miss && (!isUpdate || timing?.until === "held")) return { ...miss, event };
        context.emit(event);
        return true;
      });
    },
    exists: () => expect("to exist", false, (seen) => seen.present && isFound(seen.value)),
    absent: () => expect("to be absent", false, (seen) => !seen.present || seen.value === false),
    within: (seconds) => timed("held", seconds),
    throughout: (seconds) => timed("missed", seconds),
    // biome-ignore lint/suspicious/noThenProperty: awaiting a claim is what judges it
    then(onHeld, onError) {
      const vacuous = { expected: "a condition, such as .contains(...)", found: "the claim asserts nothing" };
      const lost = new AssertionLost(`the claim "${text}" asserts nothing`, `add ${vacuous.expected}`);
      judging ??= (unasserted ? Promise.resolve({ ...vacuous, lost }) : judge(conditions, timing)).then(report);
      return judging.then(onHeld, onError);
    },
  };
  refuseSurplus(chain);
  context.open.add(settle);
  return chain;
}

const MOST_ARGUMENTS = {
  file: 1,
  value: 2,
  equals: 1,
  matchesSnapshot: 1,
  exists: 0,
  absent: 0,
  within: 1,
  throughout: 1,
} as const;

/** Checks are not type-checked, and `.exists("log")` would drop the very thing that was meant. */
function refuseSurplus(chain: Subject & Assertion): void {
  for (const [name, most] of Object.entries(MOST_ARGUMENTS)) {
    const method: (...args: unknown[]) => unknown = Reflect.get(chain, name);
    Reflect.set(chain, name, (...args: unknown[]) => {
      if (args.length <= most) return method(...args);
      throw new AssertionLost(`.${name}() drops ${excerpt(show(args[most]), 200)}`, "give each a condition of its own");
    });
  }
}
