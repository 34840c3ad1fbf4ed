import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { currentResults } from "../history/standing.ts";
import { adviceFor } from "../ledger/advice.ts";
import { neededGrade } from "../ledger/verdict.ts";
import { isWithin } from "../model/paths.ts";
import { splitSource } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { RowVerdict } from "../model/verdict.ts";
import { SOURCE_KINDS } from "../suite/sources/table.ts";
import { readBytes } from "../suite/text.ts";
import type { Situation } from "./situation.ts";

export interface BestRow {
  id: string;
  state: "stale" | "unproven";
  behavior: string;
  why: string;
  toProve: string;
  /** Absent when no feature bears on the row yet. */
  featureFile?: string;
}

/** The stale and unproven rows, the most valuable first. */
export function openRows({ suite, scored, standing }: Situation): RowVerdict[] {
  if (!scored) return [];
  const recordable = new Set(scored.verdict.recordable);
  const current = currentResults(standing);
  const ran = new Set(current.map(({ name }) => name));
  const skipped = new Set(current.flatMap(({ name, skip }) => (skip ? name : [])));
  const rank = (row: RowVerdict): number => {
    if (row.stale) return 0;
    if (recordable.has(row.id)) return 1;
    if (row.status === "proven") return !ran.has(row.ref) ? 2 : skipped.has(row.ref) ? 5 : 3;
    return neededGrade(suite.config.proof, row) === "drive" ? 3 : 4;
  };
  const value = (row: RowVerdict): number =>
    SOURCE_KINDS.find(({ name }) => name === splitSource(row.source).kind)?.rank ?? 0;
  return scored.verdict.rows
    .filter((row) => row.stale || row.counts === "unproven")
    .sort((a, b) => rank(a) - rank(b) || value(a) - value(b));
}

export function bestRow(situation: Situation): BestRow | undefined {
  const { suite, scored } = situation;
  const [row] = openRows(situation);
  if (!row || !scored) return undefined;
  const toProve = adviceFor(suite, scored.ledger, scored.verdict)(row) ?? "";
  const { id, behavior, why } = row;
  return {
    id,
    state: row.stale ? "stale" : "unproven",
    behavior,
    why,
    toProve,
    featureFile: featureFileOf(suite, row),
  };
}

export function describeRow({ id, state, featureFile, toProve }: BestRow): string {
  return `prove the ${state} row ${id} (${featureFile ?? "no feature bears on it yet"}): ${toProve}`;
}

function featureFileOf(suite: Suite, row: RowVerdict): string | undefined {
  const { kind, target } = splitSource(row.source);
  const known = [row.ref, ...(kind === "feature" ? [target] : []), ...row.claims.map(({ feature }) => feature)];
  const name = known.find((candidate) => suite.described.includes(candidate)) ?? featureNaming(suite, row.id);
  const file = join(suite.featuresDir, `${name}.md`);
  if (name === undefined || !existsSync(file)) return undefined;
  return isWithin(suite.checkout, file) ? relative(suite.checkout, file) : file;
}

/** Before a check has run, only its text can tell which rows it names. */
function featureNaming({ features }: Suite, id: string): string | undefined {
  const word = id.replace(/[^\w-]/g, "\\$&");
  const naming = new RegExp(`"${word}"(?=: \\d|(, "[\\w.-]+")*\\])|(rows|proves):( [\\w.-]+)* ${word}(?![\\w.-])`);
  return features.find(({ file }) => naming.test(readBytes(file).toString()))?.name;
}
