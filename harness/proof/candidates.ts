import { relative } from "node:path";
import type { Present } from "../history/present.ts";
import type { StoredRun } from "../history/runs.ts";
import type { Known, Standing } from "../history/standing.ts";
import { isCurrent, STEADY_REPEATS, standingResult, standingResults } from "../history/standing.ts";
import { endOf } from "../history/stored.ts";
import { sawRow } from "../ledger/verdict.ts";
import { describeChanges, isOfMachine } from "../model/inputs.ts";
import { isWithin } from "../model/paths.ts";
import { troubleOf } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import { hashRow } from "../model/row.ts";

/** A result that `record` is to look at. */
export interface Candidate extends Known {
  /** Where its evidence is kept: a folder or an archive. */
  where: string;
}

/** Each feature's standing result. A session's receipt says what it ran with, so there only the code has to be the same. */
export function standingCandidates(standing: Standing): Candidate[] {
  return standingResults(standing).map((known) => ({
    ...known,
    changes:
      known.result.grade === "session"
        ? known.changes.filter((change) => !isOfMachine(change) && change.kind !== "row")
        : known.changes,
    where: known.run.dir,
  }));
}

/** The results of a named run. It may come from another machine, and a session's from other code. */
export function candidatesOf(run: StoredRun, where: string, present: Present): Candidate[] {
  const changesOf = present.changesSince(
    run,
    isWithin(present.suite.checkout, where) ? [relative(present.suite.checkout, where)] : [],
  );
  return run.result.features.map((result) => ({
    result,
    run,
    where,
    changes: result.grade === "session" ? [] : changesOf(result).filter((change) => !isOfMachine(change)),
  }));
}

/** Why a result cannot be recorded, whatever its rows. */
export function whyNotTaken({ result, run, changes }: Candidate, standing: Standing): string | undefined {
  const stands = standingResult(standing, result.name);
  const now = stands && isCurrent(stands) ? stands : undefined;
  const failedBefore = result.failedBefore ?? now?.result.failedBefore;
  if (failedBefore)
    return `it is flaky: it passed after failing on the same inputs in ${failedBefore}; clear that with \`verify run ${result.name} --repeat ${STEADY_REPEATS}\``;
  const trouble = troubleOf(result)?.split("\n")[0];
  if (result.outcome !== "passed") return `it did not pass: ${result.outcome}${trouble ? ` (${trouble})` : ""}`;
  if (result.grade === "rehearsal") return "it was a rehearsal, and a scripted model proves nothing";
  if (result.measured) return "it was measured, which changes how bash runs a script; run it without --coverage";
  const what = changes.every(isOfMachine) ? "the environment" : "the code";
  if (changes.length > 0) return `${what} has changed since that run (${describeChanges(changes)}); run it again`;
  if (now && now.result.grade === result.grade && ["failed", "flaky"].includes(now.result.outcome))
    return `it stands as ${now.result.outcome} on the same code, by ${now.run.dir}`;
  const hider = standing.leftOut.find(({ hides, endedMs }) => hides.includes(result.name) && endedMs > endOf(run.dir));
  return hider && `a later run of it, ${hider.dir}, is damaged and may have failed; run it again`;
}

/** A row that was reworded after the check ran may now be another promise. */
export function hasSeenRow({ result, run }: Candidate, row: Row): boolean {
  if (result.inputs) return sawRow(result, row);
  const then = run.result.verdict.rows.find(({ id }) => id === row.id);
  return !then || hashRow(then) === hashRow(row);
}
