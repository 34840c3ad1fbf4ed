import { finishedRuns, type StoredRun } from "../history/runs.ts";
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
import { countRows, provers } from "../ledger/verdict.ts";
import { Refusal } from "../model/refusal.ts";
import type { FeatureResult } from "../model/result.ts";
import { hasRecordedEvidence, type Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Counts } from "../model/verdict.ts";
import { plural, someOf } from "../model/words.ts";
import { readReceipts } from "./receipts.ts";
import { receiptFor, rowHashes, sessionEvidence } from "./record-session.ts";

export interface Recording extends StoredRun {
  /** What has changed since the run. */
  changed?: string;
  /** Where the evidence is kept: its folder or its archive. */
  where: string;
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

/** Flips the rows that a run proved, feature by feature. Refuses when it can take no feature. */
export async function record(suite: Suite, run: Recording): Promise<Recorded> {
  const { features } = run.result;
  return editLedger(suite, async (table) => {
    const { rows, holes } = readSoundLedger(suite, table);
    const mentionsOf = mentionsByRow(features);
    const earned = new Map(sessionsFirst(features).map((feature) => [feature, [] as Row[]]));
    for (const row of rows.filter(({ id }) => !holes.gone.has(id)))
      for (const feature of provers(row, mentionsOf(row), suite.config.proof)) earned.get(feature)?.push(row);

    const recorded: Recorded = { flipped: [], left: [], warnings: [], counts: countRows([]) };
    const flip = (row: Row, feature: FeatureResult, cells: Cells): void => {
      recorded.flipped.push({ id: row.id, from: row.status, feature: feature.name });
      setCells(table, row.line, { ...cells, status: "proven" });
      Object.assign(row, cells, { status: "proven" });
    };
    const rowIds = new Set(rows.map(({ id }) => id));
    const before = readLock(suite);
    let receipts = before;

    /** Returns why the feature is left, if it is. */
    const take = async (feature: FeatureResult, itsRows: Row[]): Promise<string | undefined> => {
      if (feature.outcome !== "passed") return whyNotPassed(feature);
      if (feature.grade === "rehearsal") return "it was a rehearsal, and a scripted model proves nothing";
      if (feature.grade === "drive") {
        if (run.changed) return `${run.changed} has changed since that run; run it again`;
        for (const row of itsRows.filter(({ status }) => status !== "proven"))
          flip(row, feature, {
            ref: feature.name,
            evidence: withOldOwner(row, hasRecordedEvidence(row) ? "" : row.evidence),
          });
        return itsRows.length > 0 ? undefined : EARNED_NOTHING;
      }
      const receipt = await receiptFor(suite, run, feature, { heads: run.heads, rowIds });
      if (typeof receipt === "string") return receipt;
      if (itsRows.length === 0) return EARNED_NOTHING;
      const recordedAt = (row: Row): string => receiptOf(row, receipts)?.startedAt ?? "";
      if (itsRows.every((row) => recordedAt(row) > receipt.startedAt))
        return "a newer session is recorded for each of its rows";
      const due = itsRows.filter((row) => recordedAt(row) < receipt.startedAt);
      for (const row of due) {
        const evidence = sessionEvidence(row, feature, receipt.commit, run.where);
        if (!suite.keepsReceipts && row.status === "proven" && row.evidence.startsWith(evidence)) continue;
        const ref = suite.features.find(({ name }) => name === feature.name)?.ref ?? feature.name;
        flip(row, feature, { ref, evidence: [evidence, oldOwner(row)].filter(Boolean).join("; ") });
      }
      if (due.length > 0 && suite.keepsReceipts)
        receipts = withReceipt(receipts, {
          ...receipt,
          rows: rowHashes(
            run,
            due.map(({ id }) => id),
          ),
        });
      recorded.warnings.push(...otherFailures(suite, run, feature));
      return undefined;
    };

    for (const [feature, itsRows] of earned) {
      const why = await take(feature, itsRows);
      if (why !== undefined) recorded.left.push({ feature: feature.name, why });
    }
    if (recorded.left.length === features.length) {
      const reasons = recorded.left.map(({ feature, why }) => `${feature}: ${why}`);
      throw new Refusal(["nothing in that run can be recorded", ...reasons].join("\n"));
    }
    if (receipts !== before) {
      await writeLock(suite, withoutOrphans(receipts, rows));
      recorded.warnings.push(...(await staleAlready(suite, rows, recorded)));
    }
    return { ...recorded, counts: countRows(rows.map((row) => ({ counts: row.status }))) };
  });
}

const EARNED_NOTHING =
  "it earned no row: each one that it names needs a session, failed another claim, or has a script that did not run";

/** A row that both prove gets the proof that lasts. */
function sessionsFirst(features: readonly FeatureResult[]): FeatureResult[] {
  return features.toSorted((a, b) => Number(b.grade === "session") - Number(a.grade === "session"));
}

function whyNotPassed({ outcome, fault, skip, claims }: FeatureResult): string {
  const cause = fault ?? skip?.reason ?? claims.find(({ ok }) => !ok)?.text;
  return `it did not pass: ${outcome}${cause ? ` (${cause.split("\n")[0]})` : ""}`;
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
function otherFailures(suite: Suite, { result }: StoredRun, { name }: FeatureResult): string[] {
  const failures = [...finishedRuns(suite)]
    .filter((other) => other.result.checkout.fingerprint === result.checkout.fingerprint)
    .flatMap((other) => other.result.features)
    .filter((other) => other.name === name && other.grade === "session" && ["failed", "flaky"].includes(other.outcome));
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
