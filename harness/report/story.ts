// Puts all that is known of a session into one order, and parts it by the steps. It renders nothing.
import type { AgentEvent } from "../model/agent-event.ts";
import { PRIMARY } from "../model/agent-event.ts";
import type { RecordChange, SessionRecord, StepRecord, TimelineEntry } from "../model/session.ts";

type Of<Kind> = Extract<AgentEvent, { kind: Kind }>;

/** `atMs` is since the session began. */
export type Moment = { atMs: number } & (
  | { kind: "entry"; entry: TimelineEntry }
  /** Hooks that went well go together. Those around a call are part of it. */
  | { kind: "hooks"; hooks: Of<"hook">[] }
  | { kind: "call"; call: Of<"call">; result?: Of<"result">; hooks: Of<"hook">[] }
  | { kind: "event"; event: AgentEvent }
  | { kind: "condition"; text: string }
);

/** What led up to the judgement of one step. The last chapter has no step: it is what came after them. */
export interface Chapter {
  step?: StepRecord;
  /** The step's own entry, which words its claim. */
  judged?: TimelineEntry;
  moments: Moment[];
  /** These come by the dozen, and would bury the rest: screens and listings, and changes to hidden files such as locks. */
  snapshots: TimelineEntry[];
  hiddenChanges: RecordChange[];
}

export type ConditionState =
  { state: "held"; afterMs: number } | { state: "held before the message" | "did not hold" | "not looked at" };

export function chaptersOf(session: SessionRecord): Chapter[] {
  const ends = session.timeline.filter(({ kind }) => kind === "step");
  const entries = session.timeline.map((entry): Moment => ({ atMs: entry.atMs, kind: "entry", entry }));
  const empty = (): Chapter => ({ moments: [], snapshots: [], hiddenChanges: [] });
  const chapters = [empty()];
  for (const moment of [...momentsOfAgents(session), ...momentsOfConditions(session, ends), ...entries].sort(
    (a, b) => a.atMs - b.atMs,
  )) {
    const chapter = chapters.at(-1) as Chapter;
    if (moment.kind === "entry" && moment.entry.kind === "step") {
      Object.assign(chapter, { step: session.steps[chapters.length - 1], judged: moment.entry });
      chapters.push(empty());
    } else add(chapter, moment);
  }
  return chapters;
}

/** Conditions are looked at from left to right, and the first that misses ends the look. */
export function conditionsOf({
  until,
  heldAfter = {},
  carried = [],
  missed,
  ok,
  ms,
}: StepRecord): [string, ConditionState][] {
  return until.split("&&").map((written): [string, ConditionState] => {
    const text = written.trim().replace(/^!\s+/, "!");
    if (text === missed) return [text, { state: "did not hold" }];
    if (carried.includes(text)) return [text, { state: "held before the message" }];
    const afterMs = Object.hasOwn(heldAfter, text) ? heldAfter[text] : ok ? ms : undefined;
    return [text, afterMs === undefined ? { state: "not looked at" } : { state: "held", afterMs }];
  });
}

function add({ moments, snapshots, hiddenChanges }: Chapter, moment: Moment): void {
  const last = moments.at(-1);
  if (moment.kind === "entry" && moment.entry.file !== undefined) {
    snapshots.push(moment.entry);
  } else if (moment.kind === "entry" && moment.entry.changes) {
    const isHidden = ({ path }: RecordChange): boolean => /(^|\/)\./.test(path);
    const changes = moment.entry.changes.filter((change) => !isHidden(change));
    hiddenChanges.push(...moment.entry.changes.filter(isHidden));
    if (changes.length > 0) moments.push({ ...moment, entry: { ...moment.entry, changes } });
  } else if (last?.kind === "hooks" && moment.kind === "hooks" && last.hooks[0]?.agent === moment.hooks[0]?.agent) {
    last.hooks.push(...moment.hooks);
  } else moments.push(moment);
}

function momentsOfAgents({ events = [], beganAt = 0, timeline }: SessionRecord): Moment[] {
  const calls = new Map<string, Extract<Moment, { kind: "call" }>>();
  const lastCalls = new Map<string, string>();
  // The timeline has our own messages already.
  const typed = timeline.filter(({ kind }) => kind === "message").map(({ text }) => text.trim().slice(0, 200));
  return events.flatMap((event): Moment[] => {
    const atMs = Math.max(0, event.at - beganAt);
    const key = "id" in event ? `${event.agent}\0${event.id}` : "";
    const call = calls.get(key);
    if (event.kind === "result" && call && !call.result) {
      call.result = event;
      return [];
    }
    if (event.kind === "call") lastCalls.set(event.agent, key);
    if (event.kind === "call")
      return [calls.set(key, { atMs, kind: "call", call: event, hooks: [] }).get(key) as Moment];
    if (event.kind === "hook" && event.status === 0) {
      const owner = event.event.endsWith("ToolUse") ? calls.get(lastCalls.get(event.agent) ?? "") : undefined;
      owner?.hooks.push(event);
      return owner ? [] : [{ atMs, kind: "hooks", hooks: [event] }];
    }
    const ours =
      event.kind === "message" && event.agent === PRIMARY ? typed.indexOf(event.text.trim().slice(0, 200)) : -1;
    if (ours >= 0) typed.splice(ours, 1);
    return ours >= 0 ? [] : [{ atMs, kind: "event", event }];
  });
}

function momentsOfConditions({ steps }: SessionRecord, ends: readonly TimelineEntry[]): Moment[] {
  return steps.flatMap((step, index) =>
    conditionsOf(step).flatMap(([text, state]): Moment[] => {
      const endMs = ends[index]?.atMs;
      if (state.state !== "held" || endMs === undefined || text.startsWith("!")) return [];
      return [{ atMs: Math.min(endMs, (step.beganMs ?? endMs - step.ms) + state.afterMs), kind: "condition", text }];
    }),
  );
}
