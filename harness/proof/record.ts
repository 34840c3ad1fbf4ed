import { leftOutLines } from "../history/read-standing.ts";
import type { Standing } from "../history/standing.ts";
import { currentResults, isCurrent } from "../history/standing.ts";
import { listRuns, openRun } from "../history/stored.ts";
import { type Cells, editLedger, setCells } from "../ledger/edit.ts";
import { readSoundLedger } from "../ledger/ledger.ts";
import {
  type Receipt,
  readLock,
  receiptOf,
  sortedHashes,
  withoutOrphans,
  withoutRows,
  writeLock,
} from "../ledger/lock.ts";
import { mentionsByRow } from "../ledger/mentions.ts";
import { breaks, countRows, provers } from "../ledger/verdict.ts";
import { Refusal } from "../model/refusal.ts";
import type { FeatureResult } from "../model/result.ts";
import { hashRow, hasRecordedEvidence, type Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Counts } from "../model/verdict.ts";
import { plural, someOf } from "../model/words.ts";
import type { Candidate } from "./candidates.ts";
import { hasSeenRow, whyNotTaken } from "./candidates.ts";
import { readReceipts } from "./receipts.ts";
import { receiptFor, sessionEvidence } from "./record-session.ts";

export interface Recording {
  candidates: readonly Candidate[];
  /** What else is known of the present code. A row that fails there is not flipped. */
  standing: Standing;
  heads: readonly string[];
}

export interface Recorded {
  /** A row that was proven before has a new receipt. */
  flipped: { id: string; from: Row["status"]; feature: string }[];
  left: { feature: string; why: string }[];
  warnings: string[];
  /** The table's own count, whatever any run says. */
  counts: Counts;
}

/** Flips the rows that the candidates proved, feature by feature. Refuses when it can take no feature. */
export async function record(suite: Suite, { candidates, standing, heads }: Recording): Promise<Recorded> {
  return editLedger(suite, async (table) => {
    const { rows, holes } = readSoundLedger(suite, table);
    const earned = rowsEarned(
      suite,
      rows.filter(({ id }) => !holes.gone.has(id)),
      candidates,
    );
    const failuresOf = mentionsByRow([
      ...candidates.filter(isCurrent).map(({ result }) => result),
      ...currentResults(standing),
    ]);
    const recorded: Recorded = { flipped: [], left: [], warnings: leftOutLines(standing), counts: countRows([]) };
    const flip = (row: Row, feature: string, cells: Cells): void => {
      recorded.flipped.push({ id: row.id, from: row.status, feature });
      setCells(table, row.line, { ...cells, status: "proven" });
      Object.assign(row, cells, { status: "proven" });
    };
    const rowIds = new Set(rows.map(({ id }) => id));
    const before = readLock(suite);
    let receipts = before;

    const whyRowLeft = (row: Row, candidate: Candidate): string | undefined => {
      const failure = failuresOf(row).find(breaks);
      if (failure) return `the row ${row.id} is failed by a claim of ${failure.feature.name} on the same code`;
      if (hasSeenRow(candidate, row)) return undefined;
      return `the row ${row.id} was reworded, and that run did not see it; \`verify run ${candidate.result.name}\` does`;
    };

    const takeSession = (candidate: Candidate, receipt: Receipt, itsRows: Row[]): string | undefined => {
      const { result, where } = candidate;
      const recordedAt = (row: Row): string => receiptOf(row, receipts)?.startedAt ?? "";
      if (itsRows.every((row) => recordedAt(row) > receipt.startedAt))
        return "a newer session is recorded for each of its rows";
      const due = itsRows.filter((row) => recordedAt(row) < receipt.startedAt);
      const ref = suite.features.find(({ name }) => name === result.name)?.ref ?? result.name;
      for (const row of due) {
        const evidence = sessionEvidence(row, result, receipt.commit, where);
        if (!suite.keepsReceipts && row.status === "proven" && row.evidence.startsWith(evidence)) continue;
        flip(row, result.name, { ref, evidence: [evidence, oldOwner(row)].filter(Boolean).join("; ") });
      }
      if (due.length > 0 && suite.keepsReceipts)
        receipts = withReceipt(receipts, { ...receipt, rows: sortedHashes(due.map((row) => [row.id, hashRow(row)])) });
      recorded.warnings.push(...otherFailures(suite, candidate));
      return undefined;
    };

    /** Returns why the feature is left, if it is. */
    const take = async (candidate: Candidate, claimed: Row[]): Promise<string | undefined> => {
      const { result, run } = candidate;
      const why = whyNotTaken(candidate, standing);
      if (why) return why;
      const receipt = result.grade === "session" ? await receiptFor(suite, run, result, { heads, rowIds }) : undefined;
      if (typeof receipt === "string") return receipt;
      const refusals = claimed.flatMap((row) => whyRowLeft(row, candidate) ?? []);
      const itsRows = claimed.filter((row) => !whyRowLeft(row, candidate));
      if (itsRows.length === 0) return refusals.join("; ") || EARNED_NOTHING;
      // A failure in the same run is plain from its own line.
      const surprises = claimed.filter(
        (row) => !failuresOf(row).some((mention) => breaks(mention) && run.result.features.includes(mention.feature)),
      );
      for (const refusal of surprises.flatMap((row) => whyRowLeft(row, candidate) ?? []))
        recorded.warnings.push(`not recorded from ${result.name}: ${refusal}`);
      if (receipt) return takeSession(candidate, receipt, itsRows);
      for (const row of itsRows.filter(({ status }) => status !== "proven"))
        flip(row, result.name, {
          ref: result.name,
          evidence: withOldOwner(row, hasRecordedEvidence(row) ? "" : row.evidence),
        });
      return undefined;
    };

    for (const [candidate, claimed] of earned) {
      const why = await take(candidate, claimed);
      if (why !== undefined) recorded.left.push({ feature: candidate.result.name, why });
    }
    // Older results that were recorded long ago do not make a latest run that failed a success.
    const latest = candidates
      .map(({ run }) => run.result.startedAt)
      .sort()
      .at(-1);
    const left = new Set(recorded.left.map(({ feature }) => feature));
    const isLatestLeft = candidates.every(
      ({ result, run }) => run.result.startedAt !== latest || left.has(result.name),
    );
    if (isLatestLeft && recorded.flipped.length === 0) {
      const reasons = recorded.left.map(({ feature, why }) => `${feature}: ${why}`);
      throw new Refusal(["nothing in that run can be recorded", ...reasons, ...leftOutLines(standing)].join("\n"));
    }
    if (receipts !== before) {
      await writeLock(suite, withoutOrphans(receipts, rows));
      recorded.warnings.push(...(await staleAlready(suite, rows, recorded)));
    }
    return { ...recorded, counts: countRows(rows.map((row) => ({ counts: row.status }))) };
  });
}

const EARNED_NOTHING = "it earned no row: each one that it names needs a session, or has a script that did not run";

/** The rows that each candidate earned by itself. Sessions come first, so a row that both prove gets the proof that lasts. */
function rowsEarned({ config }: Suite, rows: readonly Row[], candidates: readonly Candidate[]): Map<Candidate, Row[]> {
  const isSession = ({ result }: Candidate): number => Number(result.grade === "session");
  const sorted = candidates.toSorted((a, b) => isSession(b) - isSession(a));
  const earned = new Map(sorted.map(({ result }) => [result, [] as Row[]]));
  const mentionsOf = mentionsByRow([...earned.keys()].filter(({ outcome }) => outcome === "passed"));
  for (const row of rows)
    for (const result of provers(row, mentionsOf(row), config.proof)) earned.get(result)?.push(row);
  return new Map(sorted.map((candidate) => [candidate, earned.get(candidate.result) ?? []]));
}

/** The evidence cell keeps what owned a known gap. */
function oldOwner({ status, ref }: Row): string {
  return status === "unproven" || status === "proven" ? "" : `was ${status}: ${ref}`;
}

/** A drive needs no evidence, since every run earns its rows again. */
function withOldOwner(row: Row, note: string): string {
  return [oldOwner(row), note].filter(Boolean).join("; ");
}

/** Each row has one receipt, and each session one entry. */
function withReceipt(receipts: readonly Receipt[], receipt: Receipt): Receipt[] {
  const rest = withoutRows(receipts, Object.keys(receipt.rows));
  const twin = rest.find(({ seal, feature }) => seal === receipt.seal && feature === receipt.feature);
  const rows = sortedHashes(Object.entries({ ...twin?.rows, ...receipt.rows }));
  return [...rest.filter((other) => other !== twin), { ...receipt, rows }];
}

/** One pass among many failures is a poor proof, and whoever records it should know. */
function otherFailures(suite: Suite, { run, result: { name } }: Candidate): string[] {
  const hasFailed = (other: Pick<FeatureResult, "outcome" | "grade"> | undefined): boolean =>
    other?.grade === "session" && ["failed", "flaky"].includes(other.outcome);
  const failures = listRuns(suite)
    .filter(({ outcomes }) => !outcomes || hasFailed(outcomes().get(name)))
    .map((listed) => openRun(listed, suite))
    .filter(
      (other) => other.kind === "run" && other.run.result.checkout.fingerprint === run.result.checkout.fingerprint,
    )
    .filter(
      (other) => other.kind === "run" && hasFailed(other.run.result.features.find((feature) => feature.name === name)),
    );
  const advice = `judge it with \`verify run ${name} --repeat N\``;
  return failures.length > 0
    ? [`${name} failed in ${plural(failures.length, "other run")} of the same code; ${advice}`]
    : [];
}

async function staleAlready(suite: Suite, rows: readonly Row[], { flipped }: Recorded): Promise<string[]> {
  const receipts = await readReceipts(suite, rows);
  return flipped.flatMap(({ id }) => {
    const stale = receipts.get(id)?.stale ?? [];
    return stale.length > 0 ? `${id} is stale already: ${someOf(stale)} changed since that run` : [];
  });
}
