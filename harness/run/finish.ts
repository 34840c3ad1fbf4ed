import type { RunFolder } from "../evidence/folder.ts";
import { redactTexts } from "../evidence/redact-result.ts";
import { RESULT_FILE } from "../history/runs.ts";
import { endRun } from "../history/summary.ts";
import { type Gates, knownDefects, missedGates } from "../ledger/gates.ts";
import { notesOfRefs } from "../ledger/owners.ts";
import { isFailure, type RunResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import { LCOV_FILE, renderLcov } from "../report/coverage.ts";
import { renderRun } from "../report/html/run.ts";
import { closingLines } from "../report/plain.ts";
import type { RunView } from "../report/view.ts";

export const PAGE_FILE = "report.html";

/** What `run` and `merge` are both told about how to end. */
export interface Judging {
  suite: Suite;
  gates: Gates;
  allowBroken?: boolean;
  fresh?: boolean;
  view: RunView;
}

export interface FinishedRun {
  dir: string;
  result: RunResult;
  /** The failed features that count toward the exit status. */
  failures: number;
}

/** Applies the gates, writes the result and what is rendered from it, seals the folder and shows the last lines. */
export function finishRun(
  evidence: RunFolder,
  log: readonly string[],
  { suite, gates, allowBroken, view }: Judging,
  scored: Omit<RunResult, "missedGates" | "excused">,
): FinishedRun {
  const { features, verdict } = scored;
  const excused = allowBroken ? knownDefects(features, verdict.rows).map(({ name }) => name) : [];
  const notes = notesOfRefs(suite, verdict.rows);
  const refNotes = notes && redactTexts(evidence.redactor, notes, () => false);
  const result: RunResult = { ...scored, missedGates: missedGates(gates, verdict, features), excused, refNotes };
  const closing = closingLines(result, evidence.dir);
  evidence.writeRedacted("run.log", `${[...log, ...closing].join("\n")}\n`);
  evidence.writeRedacted(RESULT_FILE, `${JSON.stringify(result, null, 1)}\n`);
  evidence.writeRedacted(PAGE_FILE, renderRun(result));
  if (result.coverage) evidence.writeRedacted(LCOV_FILE, renderLcov(result.coverage, result.checkout.root));
  endRun(evidence, suite, features);
  view.end(result, closing);
  return { dir: evidence.dir, result, failures: features.filter(isFailure).length - excused.length };
}
