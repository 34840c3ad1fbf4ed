import { leftOutLines } from "../history/read-standing.ts";
import { listRuns, openRun } from "../history/stored.ts";
import { editLedger } from "../ledger/edit.ts";
import { readSoundLedger } from "../ledger/ledger.ts";
import { withoutOrphans, writeLock } from "../ledger/lock.ts";
import { countRows } from "../ledger/verdict.ts";
import { Refusal } from "../model/refusal.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Counts } from "../model/verdict.ts";
import { plural, someOf } from "../model/words.ts";
import type { Candidate } from "./candidates.ts";
import { type Choice, choose, type Recording } from "./choose.ts";
import { Draft, type Flip } from "./draft.ts";
import { readReceipts } from "./receipts.ts";

export interface Recorded {
  /** A row that was proven before has a new receipt. */
  flipped: Flip[];
  left: { feature: string; why: string }[];
  warnings: string[];
  /** The table's own count, whatever any run says. */
  counts: Counts;
}

/** Flips the rows that the candidates proved, feature by feature. Refuses when it can take no feature. */
export async function record(suite: Suite, recording: Recording): Promise<Recorded> {
  return editLedger(suite, async (table) => {
    const ledger = readSoundLedger(suite, table);
    const draft = new Draft(suite, table);
    const { left, warnings } = apply(suite, await choose(suite, ledger, recording), draft);
    const leftOut = leftOutLines(recording.standing);

    if (draft.flipped.length === 0 && isLatestRunLeft(recording.candidates, left)) {
      const reasons = left.map(({ feature, why }) => `${feature}: ${why}`);
      throw new Refusal(["nothing in that run can be recorded", ...reasons, ...leftOut].join("\n"));
    }
    if (draft.hasNewReceipts) {
      await writeLock(suite, withoutOrphans(draft.receipts, ledger.rows));
      warnings.push(...(await staleAlready(suite, ledger.rows, draft.flipped)));
    }
    const counts = countRows(ledger.rows.map((row) => ({ counts: row.status })));
    return { flipped: draft.flipped, left, warnings: [...leftOut, ...warnings], counts };
  });
}

function apply(suite: Suite, choices: readonly Choice[], draft: Draft): Pick<Recorded, "left" | "warnings"> {
  const left: Recorded["left"] = [];
  const warnings: string[] = [];
  for (const choice of choices) {
    const feature = choice.candidate.result.name;
    if ("whyLeft" in choice) {
      left.push({ feature, why: choice.whyLeft });
      continue;
    }
    warnings.push(...choice.warnings);
    if (!choice.receipt) {
      draft.takeDrive(choice);
    } else if (draft.hasNewerSession(choice.rows, choice.receipt)) {
      left.push({ feature, why: "a newer session is recorded for each of its rows" });
    } else {
      draft.takeSession(choice, choice.receipt);
      warnings.push(...otherFailures(suite, choice.candidate));
    }
  }
  return { left, warnings };
}

/** Older results that were recorded long ago do not make a latest run that failed a success. */
function isLatestRunLeft(candidates: readonly Candidate[], left: Recorded["left"]): boolean {
  const starts = candidates.map(({ run }) => run.result.startedAt);
  const latest = starts.sort().at(-1);
  const names = new Set(left.map(({ feature }) => feature));
  return candidates.every(({ result, run }) => run.result.startedAt !== latest || names.has(result.name));
}

/** One pass among many failures is a poor proof, and whoever records it should know. */
function otherFailures(suite: Suite, { run, result: { name } }: Candidate): string[] {
  const hasFailed = (other: Pick<FeatureResult, "outcome" | "grade"> | undefined): boolean =>
    other?.grade === "session" && ["failed", "flaky"].includes(other.outcome);
  const failures = listRuns(suite)
    .filter(({ outcomes }) => !outcomes || hasFailed(outcomes().get(name)))
    .map((listed) => openRun(listed, suite))
    .flatMap((opened) => (opened.kind === "run" ? opened.run.result : []))
    .filter(({ checkout }) => checkout.fingerprint === run.result.checkout.fingerprint)
    .filter(({ features }) => hasFailed(features.find((feature) => feature.name === name)));
  if (failures.length === 0) return [];
  const advice = `judge it with \`verify run ${name} --repeat N\``;
  return [`${name} failed in ${plural(failures.length, "other run")} of the same code; ${advice}`];
}

async function staleAlready(suite: Suite, rows: readonly Row[], flipped: readonly Flip[]): Promise<string[]> {
  const receipts = await readReceipts(suite, rows);
  return flipped.flatMap(({ id }) => {
    const stale = receipts.get(id)?.stale ?? [];
    return stale.length > 0 ? `${id} is stale already: ${someOf(stale)} changed since that run` : [];
  });
}
