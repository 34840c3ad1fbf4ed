import type { CheckEvent } from "../model/check.ts";
import type { Exit } from "../model/exit.ts";
import { describeExit } from "../model/exit.ts";
import { LIMITS } from "../model/limits.ts";
import { plural, someOf, splitNames } from "../model/words.ts";
import type { ReportedTest, TestReport } from "./report.ts";

export interface TestCommand {
  command: string;
  exit: Exit;
  /** Those of `--rows`. */
  rows: readonly string[];
  /** What to try when no test was reported. */
  advice: string;
}

const TAG = / ?\[rows?:([^[\]]*)\]/gi;

/** What a check learns from a test command. A claim without rows bears on those of the check's header. */
export function eventsOf(report: TestReport, command: TestCommand): CheckEvent[] {
  const flaw = flawOf(report, command);
  const counted = report.tests.filter(({ state }) => state === "failed" || (state === "passed" && !flaw));
  const skipped = report.tests.filter(({ state }) => state === "skipped");
  const events = counted.slice(0, LIMITS.claimsPerCheck).map((test) => claimOf(test, command.rows));
  if (skipped.length > 0) {
    const names = skipped.map(({ name, detail }) => (detail ? `${name} (${detail})` : name));
    events.push({ type: "skipped tests", reason: `${plural(skipped.length, "skipped test")}: ${someOf(names, 3)}` });
  }
  if (flaw) events.push({ type: "fault", reason: `${command.command} proves nothing: ${flaw}` });
  return events;
}

function flawOf({ tests, flaw }: TestReport, { exit, advice }: TestCommand): string | undefined {
  if (tests.length > LIMITS.claimsPerCheck) return `it has more than ${LIMITS.claimsPerCheck} tests; split them up`;
  if (exit.kind !== "exited") return describeExit(exit);
  const ending = exit.status === 0 ? "" : `, and it ended with ${describeExit(exit)}`;
  if (tests.length === 0) return `${flaw ?? "it reported no test"}${ending}\n${advice}`;
  if (flaw) return flaw + ending;
  const isExplained = exit.status === 0 || tests.some(({ state }) => state === "failed");
  return isExplained ? undefined : `no test failed${ending}, so some may not have loaded or run`;
}

function claimOf({ name, parents, state, detail }: ReportedTest, given: readonly string[]): CheckEvent {
  const own = [name, ...parents].map(rowsIn).find((rows) => rows.length > 0);
  const text = own ? name.replace(TAG, "").trim() || name : name;
  const rows = own ?? [...given];
  return { type: "claim", ok: state === "passed", text, rows, namesRows: own !== undefined, detail };
}

function rowsIn(name: string): string[] {
  return [...name.matchAll(TAG)].flatMap(([, list = ""]) => splitNames(list));
}
