import { lstatSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { sha256 } from "../evidence/seal.ts";
import { committedAt } from "../git/activity.ts";
import { oneLine, plural, someOf } from "../model/words.ts";
import { bestRow } from "./best-row.ts";
import { readCheckpoint } from "./checkpoint.ts";
import type { Health } from "./health.ts";
import { resolvePrompt } from "./prompts.ts";
import { isStale, recheck } from "./resume.ts";
import type { Situation } from "./situation.ts";
import { readState, writeState } from "./state.ts";

export interface Advice {
  /** The name of the prompt, or `queue`. */
  prompt: string;
  reason: string;
  /** Empty when the prompt that fits is not for agents. */
  text: string;
  /** Not looked at for a queued request. */
  health?: Health;
  /** How often this very advice came before, with no progress since. */
  repeats: number;
  /** There is nothing that an agent could do by itself. */
  idle: boolean;
}

interface Choice {
  prompt: string;
  reason: string;
  /** What the prompt is about this time. */
  facts: string[];
  idle?: boolean;
}

const LATE = { from: 18, until: 5 };
const IDLE_DAYS = 3;
const DAY_MS = 86_400_000;
const MOST_REPEATS = 5;
const MOST_PROBLEMS = 20;
const memorySchema = z.object({ advice: z.string(), times: z.number(), orientedAt: z.number() });

export function queuedAdvice(requests: readonly string[]): Advice {
  const reason = requests.length > 1 ? `all ${requests.length} queued requests` : "the oldest queued request";
  return { prompt: "queue", reason, text: requests.join("\n\n"), repeats: 0, idle: false };
}

/** Chooses a prompt for when nothing is queued. Unless it only peeks, it remembers the choice. */
export async function advise(situation: Situation, state: string, { peek = false } = {}): Promise<Advice> {
  const { suite, work, health, scored } = situation;
  const file = join(state, "advice.json");
  const memory = readState(file, memorySchema) ?? { advice: "", times: 0, orientedAt: 0 };
  const isForAgents = ({ prompt }: Choice): boolean => resolvePrompt(suite, prompt).kind === "agent";
  const situations = async (): Promise<Choice[]> =>
    [closeSession(situation), await orient(situation, memory.orientedAt)].flatMap((choice) => choice ?? []);
  const first = unblock(health) ?? (await situations()).find(isForAgents) ?? nextBest(situation, state);

  // The problems name run folders, and running a failing check once more is no progress.
  const subject = first.prompt === "next-best" ? first.facts : health.problems.length;
  const advice = sha256(JSON.stringify([first.prompt, subject, work, scored?.verdict.counts]));
  const repeats = advice === memory.advice ? memory.times : 0;
  const choice = repeats < MOST_REPEATS || first.idle ? first : stalled(first, repeats, isForAgents);
  const prompt = resolvePrompt(suite, choice.prompt);
  const orientedAt = choice.prompt === "orient" ? Date.now() : memory.orientedAt;
  if (!peek) writeState(file, { advice, times: repeats + 1, orientedAt });

  const common = { prompt: choice.prompt, health, repeats };
  if (prompt.kind !== "agent")
    return { ...common, reason: `${choice.reason}; but ${prompt.file} is not for agents`, text: "", idle: true };
  const text = [prompt.text, "## Now", choice.facts.map((fact) => `- ${fact}`).join("\n")].join("\n\n");
  return { ...common, reason: choice.reason, text, idle: choice.idle === true || choice !== first };
}

function unblock({ level, problems }: Health): Choice | undefined {
  if (level === "good") return undefined;
  const more = problems.length > MOST_PROBLEMS ? [`and ${problems.length - MOST_PROBLEMS} more`] : [];
  const facts = [`Health: ${level}`, ...problems.slice(0, MOST_PROBLEMS).map(oneLine), ...more];
  return { prompt: "unblock", reason: `health is "${level}": ${someOf(problems, 1)}`, facts };
}

function closeSession({ work }: Situation): Choice | undefined {
  const hour = new Date().getHours();
  const paths = Object.keys(work.changed);
  if (paths.length === 0 || (hour < LATE.from && hour >= LATE.until)) return undefined;
  const reason = `it is late, with ${plural(paths.length, "uncommitted path")}`;
  return { prompt: "close-session", reason, facts: [`Uncommitted: ${oneLine(someOf(paths, 12))}`] };
}

/** Having been told to orient counts as activity, or nothing else would ever be advised. */
async function orient({ suite: { checkout }, work }: Situation, orientedAt: number): Promise<Choice | undefined> {
  if (!work.commit) return undefined;
  const edits = Object.entries(work.changed).map(([path, hash]) =>
    hash === "deleted" ? 0 : lstatSync(join(checkout, path)).mtimeMs,
  );
  const movedAt = edits.reduce((a, b) => Math.max(a, b), await committedAt(checkout, work.commit));
  const daysSince = (time: number): number => Math.floor((Date.now() - time) / DAY_MS);
  if (daysSince(Math.max(movedAt, orientedAt)) < IDLE_DAYS) return undefined;
  const reason = `nothing was committed or edited for ${daysSince(movedAt)} days`;
  return { prompt: "orient", reason, facts: [`Idle: ${reason}`] };
}

function nextBest(situation: Situation, state: string): Choice {
  const prompt = "next-best";
  const checkpoint = readCheckpoint(state);
  if (checkpoint && !recheck(checkpoint, situation).some(isStale)) {
    const waiting = checkpoint.approvals.map((text) => `Still waits for a person's approval: ${text}`);
    const facts = [`The handoff's next action: ${checkpoint.next}`, ...waiting];
    return { prompt, reason: "health is good, and the handoff is still current", facts };
  }
  const lead = checkpoint ? "health is good, the handoff has gone stale" : "health is good";
  const row = bestRow(situation);
  if (!row)
    return {
      prompt,
      reason: `${lead}, and no row is stale or unproven`,
      facts: ["There is nothing to do."],
      idle: true,
    };
  const facts = [
    `Row: ${row.id}, ${row.state} (${row.why})`,
    `Behavior: ${row.behavior}`,
    `Feature file: ${row.featureFile ?? "none bears on it yet"}`,
    `To prove it: ${row.toProve}`,
  ];
  return { prompt, reason: `${lead}, and ${row.id} is the most valuable ${row.state} row`, facts: facts.map(oneLine) };
}

/** Bad health still has to be mended, so there the warning goes with the advice and does not replace it. */
function stalled(choice: Choice, repeats: number, isForAgents: (choice: Choice) => boolean): Choice {
  const warning = `the same advice has come ${repeats} times with no progress`;
  const warned = { ...choice, reason: `${warning}: ${choice.reason}`, facts: [`Warning: ${warning}`, ...choice.facts] };
  const replaced = { ...warned, prompt: "stalled" };
  return choice.prompt === "next-best" && isForAgents(replaced) ? replaced : warned;
}
