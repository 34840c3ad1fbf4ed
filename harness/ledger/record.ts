import { Refusal } from "../model/refusal.ts";
import type { FeatureResult, RunResult } from "../model/result.ts";
import { hasRecordedEvidence, type Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Counts } from "../model/verdict.ts";
import { changedSince } from "../suite/code.ts";
import { editLedger, setCells } from "./edit.ts";
import { readSoundLedger } from "./ledger.ts";
import { mentionsByRow } from "./mentions.ts";
import { countRows, provers } from "./verdict.ts";

export interface Recorded {
  flipped: { id: string; from: Row["status"]; feature: string }[];
  left: { feature: string; why: string }[];
  /** The table's own count, whatever any run says. */
  counts: Counts;
}

/** Flips the rows that a run proved, feature by feature. Refuses when it can take no feature. */
export async function record(suite: Suite, run: RunResult): Promise<Recorded> {
  if (run.state !== "finished") throw new Refusal("that run was interrupted, and proves nothing; run again");
  const changed = await changedSince(suite, run);
  return editLedger(suite, (table) => {
    const { rows, holes } = readSoundLedger(suite, table);
    const mentionsOf = mentionsByRow(run.features);
    const earned = new Map(run.features.map((feature) => [feature, [] as Row[]]));
    for (const row of rows) {
      if (holes.gone.has(row.id)) continue;
      for (const feature of provers(row, mentionsOf(row), suite.config.proof)) earned.get(feature)?.push(row);
    }

    const flipped: Recorded["flipped"] = [];
    const left: Recorded["left"] = [];
    for (const [feature, itsRows] of earned) {
      const why = whyLeft(feature, itsRows, changed);
      if (why) left.push({ feature: feature.name, why });
      for (const row of why ? [] : itsRows.filter(({ status }) => status !== "proven")) {
        setCells(table, row.line, { status: "proven", ref: feature.name, evidence: driveEvidence(row) });
        flipped.push({ id: row.id, from: row.status, feature: feature.name });
        row.status = "proven";
      }
    }
    if (left.length === run.features.length) {
      throw new Refusal(
        ["nothing in that run can be recorded", ...left.map(({ feature, why }) => `${feature}: ${why}`)].join("\n"),
      );
    }
    return { flipped, left, counts: countRows(rows.map((row) => ({ counts: row.status }))) };
  });
}

function whyLeft(feature: FeatureResult, rows: Row[], changed: string | undefined): string | undefined {
  if (feature.outcome !== "passed") return `it did not pass: ${feature.outcome}`;
  if (feature.grade !== "drive") return "it is not a drive";
  if (changed) return `${changed} has changed since that run; run it again`;
  return rows.length > 0
    ? undefined
    : "it earned no row: each one that it names needs a session, or failed another claim";
}

/** A drive needs no evidence, since every run earns its rows again. The cell keeps what owned a known gap. */
function driveEvidence(row: Row): string {
  const note = hasRecordedEvidence(row) ? "" : row.evidence;
  return row.status === "unproven" ? note : [`was ${row.status}: ${row.ref}`, note].filter(Boolean).join("; ");
}
