import type { Counts } from "../model/verdict.ts";
import { plural, someOf } from "../model/words.ts";
import { verdictLines } from "../report/plain.ts";
import { bestRow, describeRow } from "./best-row.ts";
import { readCheckpoint } from "./checkpoint.ts";
import type { Health } from "./health.ts";
import { Queue } from "./queue.ts";
import { isStale, type Recheck, recheck, rerunCommands } from "./resume.ts";
import type { Situation } from "./situation.ts";
import { placeOf, type Work } from "./work.ts";

export interface Briefing {
  work: Work;
  health: Health;
  counts?: Counts;
  queued: number;
  handoff?: { writtenAt: string; next: string; claims: Recheck[] };
  stale: boolean;
  rerun: string[];
  next: string;
}

/** Where the checkout stands, and what is left of the checkpoint. It writes nothing. */
export function brief(situation: Situation, state: string): Briefing {
  const { work, health, scored } = situation;
  const checkpoint = readCheckpoint(state);
  const claims = checkpoint ? recheck(checkpoint, situation) : [];
  const queue = new Queue(state).list();
  const rerun = rerunCommands(claims);
  const stale = claims.some(isStale);

  const nextAction = (): string => {
    if (queue.length > 0) return `take the oldest queued request with \`verify next\`: ${queue[0]}`;
    if (health.level !== "good") return `restore health: ${health.problems[0]}`;
    if (rerun.length > 0) return `renew the stale evidence: \`${rerun[0]}\``;
    if (checkpoint) return stale ? `if it still applies: ${checkpoint.next}` : checkpoint.next;
    const row = bestRow(situation);
    return row ? describeRow(row) : "nothing: no row is stale or unproven";
  };
  const handoff = checkpoint && { writtenAt: checkpoint.writtenAt, next: checkpoint.next, claims };
  const counts = scored?.verdict.counts;
  return { work, health, counts, queued: queue.length, handoff, stale, rerun, next: nextAction() };
}

export function briefingLines({ work, health, counts, queued, handoff, rerun, next }: Briefing): string[] {
  return [
    `on: ${placeOf(work)}`,
    `changed: ${someOf(Object.keys(work.changed), 12) || "none"}`,
    `health: ${health.level}`,
    ...health.problems.map((problem) => `  ${problem}`),
    ...(counts ? verdictLines(counts) : []),
    ...(queued > 0 ? [`queued: ${plural(queued, "request")}`] : []),
    handoff ? `handoff of ${handoff.writtenAt}: ${handoff.next}` : "handoff: none",
    ...(handoff?.claims ?? []).map(({ state, claim, now }) => `  ${state} - ${claim}${now ? `; ${now}` : ""}`),
    ...rerun.map((command) => `rerun: ${command}`),
    `next: ${next}`,
  ];
}
