import { join } from "node:path";
import * as z from "zod/mini";
import { isCurrent, standingResults } from "../history/standing.ts";
import { plural, someOf } from "../model/words.ts";
import type { Situation } from "./situation.ts";
import { readState, removeState, writeState } from "./state.ts";
import { placeOf } from "./work.ts";

const texts = z.array(z.string());
const checkpointSchema = z.object({
  format: z.literal(1),
  writtenAt: z.string(),
  work: z.object({
    branch: z.optional(z.string()),
    commit: z.optional(z.string()),
    changed: z.record(z.string(), z.string()),
    digest: z.string(),
  }),
  /** Only the results that were current. */
  evidence: z.array(
    z.object({
      feature: z.string(),
      outcome: z.string(),
      grade: z.string(),
      run: z.string(),
      detail: z.optional(z.string()),
    }),
  ),
  notRun: texts,
  health: z.object({ level: z.string(), problems: texts }),
  /** Each is pending, and holds only for `work`. */
  approvals: texts,
  next: z.string(),
});

export type Checkpoint = z.infer<typeof checkpointSchema>;

const NAMES_SHOWN = 12;

export function checkpointFile(state: string): string {
  return join(state, "handoff.json");
}

export function readCheckpoint(state: string): Checkpoint | undefined {
  return readState(checkpointFile(state), checkpointSchema);
}

export function clearCheckpoint(state: string): boolean {
  return removeState(checkpointFile(state));
}

/** Only the next action and the approvals are the writer's word. */
export function writeCheckpoint(state: string, situation: Situation, next: string, approvals: string[]): Checkpoint {
  const { suite, work, health, standing } = situation;
  const evidence = standingResults(standing)
    .filter(isCurrent)
    .map(({ result: { name, outcome, grade, skip, fault, claims }, run }) => {
      const detail = skip?.reason ?? claims.find(({ ok }) => !ok)?.text ?? fault;
      return { feature: name, outcome, grade, run: run.dir, detail };
    });
  const ran = new Set(evidence.map(({ feature }) => feature));
  const notRun = suite.features.map(({ name }) => name).filter((name) => !ran.has(name));
  const writtenAt = new Date().toISOString();
  const checkpoint: Checkpoint = { format: 1, writtenAt, work, evidence, notRun, health, approvals, next };
  writeState(checkpointFile(state), checkpoint);
  return checkpoint;
}

/** The completion summary. */
export function summaryLines({ work, evidence, notRun, health, approvals, next }: Checkpoint): string[] {
  const listed = (names: string[]): string => someOf(names, NAMES_SHOWN) || "none";
  const those = (fits: (entry: Checkpoint["evidence"][number]) => boolean): string[] =>
    evidence.filter(fits).map(({ feature, detail }) => (detail ? `${feature} (${detail})` : feature));
  const rehearsed = those(({ outcome, grade }) => outcome === "passed" && grade === "rehearsal");
  const runs = [...new Set(evidence.map(({ run }) => run))];
  return [
    `on: ${placeOf(work)}`,
    `changed: ${listed(Object.keys(work.changed))}`,
    `passed: ${listed(those(({ outcome, grade }) => outcome === "passed" && grade !== "rehearsal"))}`,
    ...(rehearsed.length > 0 ? [`only rehearsed: ${listed(rehearsed)}`] : []),
    `failed: ${listed(those(({ outcome }) => outcome !== "passed" && outcome !== "skipped"))}`,
    `skipped: ${listed(those(({ outcome }) => outcome === "skipped"))}`,
    `not run on this code: ${listed(notRun)}`,
    `evidence: ${runs.length > 3 ? `${plural(runs.length, "run")}, such as ${runs[0]}` : listed(runs)}`,
    `health: ${health.level}`,
    ...health.problems.map((problem) => `  ${problem}`),
    ...(approvals.length > 0 ? approvals : ["none"]).map((text) => `pending approval: ${text}`),
    `next: ${next}`,
  ];
}
