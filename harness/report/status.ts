import picocolors from "picocolors";
import type { Grade } from "../model/config.ts";
import type { Outcome } from "../model/result.ts";
import { describeDoubt } from "../model/script-state.ts";
import type { Counts, RowVerdict } from "../model/verdict.ts";
import { oneLine } from "../model/words.ts";
import { verdictLines } from "./plain.ts";

export interface StatusRow extends RowVerdict {
  /** What would prove it. */
  next?: string;
  /** The feature that it is shown under. */
  feature?: string;
  /** Why the result of its ref no longer counts. */
  outdated?: string;
}

/** How one feature stands. */
export interface StatusFeature {
  name: string;
  /** Absent when it has no result. */
  outcome?: Outcome;
  grade?: Grade;
  run?: string;
  /** Why its result is outdated. */
  outdated?: string;
  failedBefore?: string;
  /** Rows that are not proven, which it was seen to use and does not name. */
  suggested?: string[];
}

export interface StatusView {
  basis: string;
  counts: Counts;
  rows: StatusRow[];
  features: StatusFeature[];
  /** A line for each run folder that was left out. */
  leftOut: string[];
}

/** For a pipe. */
export function statusLines({ basis, counts, rows, features, leftOut }: StatusView, withCounts: boolean): string[] {
  const remarks = features.flatMap(({ name, outdated, failedBefore }) => {
    if (outdated) return `# ${name} is outdated: ${outdated}`;
    return failedBefore ? `# ${name} is flaky: ${flakyCause(name, failedBefore)}` : [];
  });
  return [
    `# ${basis}`,
    ...leftOut.map((line) => `# ${line}`),
    ...remarks,
    ...rows.flatMap((row) => [
      `${row.id}: ${wordsOf(row)}`,
      `  ${row.behavior}`,
      ...reasonsOf(row).map((line) => `  ${line}`),
    ]),
    ...suggestionLines(features).map((line) => `# ${line}`),
    ...(withCounts ? verdictLines(counts) : []),
  ];
}

/** For a terminal: the counts first, then the rows under their features. */
export function statusScreen({ basis, counts, rows, features, leftOut }: StatusView, colour: boolean): string {
  const paint = picocolors.createColors(colour);
  const tones = { proven: paint.green, unproven: paint.yellow, broken: paint.red, "blocked-here": paint.dim };
  const groups = new Map<string | undefined, StatusRow[]>(features.map(({ name }) => [name, []]));
  groups.set(undefined, []);
  for (const row of rows) groups.get(groups.has(row.feature) ? row.feature : undefined)?.push(row);
  const byName = new Map(features.map((feature) => [feature.name, feature]));

  const lines = [
    ...verdictLines(counts).map(paint.bold),
    paint.dim(oneLine(basis)),
    ...leftOut.map((line) => paint.yellow(oneLine(line))),
  ];
  for (const [name, itsRows] of groups) {
    const feature = byName.get(name ?? "");
    if (itsRows.length === 0 && !feature?.outdated) continue;
    lines.push(
      "",
      feature ? `${paint.bold(feature.name)}: ${oneLine(stateOf(feature))}` : paint.bold("In no feature yet"),
    );
    for (const row of itsRows) {
      lines.push(`  ${oneLine(row.id)}: ${tones[row.counts](wordsOf(row))}  ${paint.dim(oneLine(row.behavior))}`);
      // The feature's own line has said it.
      const isPlain = (row.cause === "passed" && !row.unobserved) || row.outdated !== undefined;
      if (!isPlain) lines.push(...reasonsOf(row).map((line) => `      ${oneLine(line)}`));
    }
  }
  const suggestions = suggestionLines(features).map((line) => `  ${oneLine(line)}`);
  if (suggestions.length > 0) lines.push("", paint.bold("Suggested rows"), ...suggestions);
  return lines.join("\n");
}

function suggestionLines(features: readonly StatusFeature[]): string[] {
  const lines = features.flatMap(({ name, suggested }) =>
    suggested ? `${name} was seen to use, and does not name: ${suggested.join(" ")}` : [],
  );
  const how =
    "a set-up call proves nothing; where a check does test such a row, add the id to its `# proves:` line or to a claim's rows, and run it again";
  return lines.length > 0 ? [...lines, how] : [];
}

function stateOf({ name, outcome, grade, outdated, failedBefore }: StatusFeature): string {
  if (!outcome) return "it has no result";
  if (outdated) return `outdated, since ${outdated}; its last result: ${outcome}`;
  if (failedBefore) return `flaky: ${flakyCause(name, failedBefore)}`;
  return grade === "rehearsal" && outcome !== "skipped" ? `${outcome}, as a rehearsal` : outcome;
}

function flakyCause(name: string, run: string): string {
  return `it failed on the same inputs in ${run}; clear that with \`verify run ${name} --repeat 3\``;
}

function wordsOf({ counts, stale, exercised }: StatusRow): string {
  return `${counts}${stale ? ", stale" : ""}${exercised ? `, exercised by a ${exercised}` : ""}`;
}

function reasonsOf({ why, outdated, next, unobserved }: StatusRow): string[] {
  return [
    `why: ${why}`,
    ...(outdated ? [`its last result is outdated: ${outdated}`] : []),
    ...(next ? [`to prove it: ${next}`] : []),
    ...(unobserved ? [`its script was not observed: ${describeDoubt(unobserved)}`] : []),
  ];
}
