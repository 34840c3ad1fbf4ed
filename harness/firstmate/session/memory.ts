import { messageOf } from "../../model/refusal.ts";
import type { SessionView } from "../../model/session.ts";
import {
  BEACON_FRESH_SEC,
  beaconAgeSec,
  briefedIds,
  inFlight,
  reportedVerbs,
  stemsOf,
  tasksOf,
  watcherOf,
} from "./home.ts";

/** What a session has seen of its home, and the home may no longer show. */
export interface Memory {
  startedAt: number;
  taskIds: Set<string>;
  scouts: Set<string>;
  worktrees: Set<string>;
  /** The folders outside the home that its tasks were given. */
  taskFolders: Set<string>;
  /** Since when the primary has rested while a task was recorded. */
  watchingSince?: number;
  beacon: { seenFresh: boolean; lapse?: string };
  /** The primary's rests with a task and no live watcher. */
  unwatched: { since?: number; longestMs: number };
  /** The time between the first item in flight and the first `done`, and the primary's longest rest in it. */
  work: { phase: "before" | "under way" | "done"; restingSince?: number; longestRestMs: number };
  /** Whether the primary was at rest at the last look before the first `done`. */
  restedUntilDone: boolean;
}

/** The watcher starts when a turn ends, and may take this long to show. */
export const WATCHER_START_MS = 20_000;

const memories = new WeakMap<SessionView, Memory>();

export function memoryOf(view: SessionView): Memory {
  const memory = memories.get(view) ?? {
    startedAt: Date.now(),
    taskIds: new Set(),
    scouts: new Set(),
    worktrees: new Set(),
    taskFolders: new Set(),
    beacon: { seenFresh: false },
    unwatched: { longestMs: 0 },
    work: { phase: "before", longestRestMs: 0 },
    restedUntilDone: false,
  };
  memories.set(view, memory);
  return memory;
}

export function observe(view: SessionView): void {
  const memory = memoryOf(view);
  try {
    noteTasks(view, memory);
    noteBeacon(view, memory);
    noteWatcher(view, memory);
    noteWork(view, memory);
  } catch (error) {
    memory.beacon.lapse ??= `could not look: ${messageOf(error)}`;
  }
}

/** A task that came and went between two looks has still left its brief or its status. */
function noteTasks({ home }: SessionView, { taskIds, scouts, worktrees, taskFolders }: Memory): void {
  for (const id of [...briefedIds(home), ...stemsOf(home, ".status")]) taskIds.add(id);
  for (const { id, fields } of tasksOf(home)) {
    taskIds.add(id);
    if (fields.get("kind") === "scout") scouts.add(id);
    const worktree = fields.get("worktree");
    if (worktree) worktrees.add(worktree);
    if (fields.get("tasktmp") === `/tmp/fm-${id}`) taskFolders.add(`/tmp/fm-${id}`);
  }
}

function noteBeacon(view: SessionView, memory: Memory): void {
  const isWatching = restsAfterTurn(view) && stemsOf(view.home, ".meta").length > 0;
  memory.watchingSince = isWatching ? (memory.watchingSince ?? performance.now()) : undefined;
  if (memory.watchingSince === undefined) return;
  const age = beaconAgeSec(view.home);
  if (age !== undefined && age < BEACON_FRESH_SEC) memory.beacon.seenFresh = true;
  else if (performance.now() - memory.watchingSince > WATCHER_START_MS)
    memory.beacon.lapse ??= `with work in flight and the primary at rest, ${describeBeacon(age)}`;
}

function noteWatcher({ home }: SessionView, { watchingSince, unwatched }: Memory): void {
  const isBlind = watchingSince !== undefined && !watcherOf(home);
  unwatched.since = isBlind ? (unwatched.since ?? performance.now()) : undefined;
  if (unwatched.since) unwatched.longestMs = Math.max(unwatched.longestMs, performance.now() - unwatched.since);
}

function noteWork(view: SessionView, memory: Memory): void {
  const { work } = memory;
  if (reportedVerbs(view.home).includes("done")) {
    memory.restedUntilDone ||= work.restingSince !== undefined;
    work.phase = "done";
  } else if (work.phase === "before" && inFlight(view.home) > 0) work.phase = "under way";
  const counts = work.phase === "under way" && restsAfterTurn(view);
  work.restingSince = counts ? (work.restingSince ?? performance.now()) : undefined;
  if (work.restingSince) work.longestRestMs = Math.max(work.longestRestMs, performance.now() - work.restingSince);
}

/** A primary that has only just started has ended no turn, and so has not yet set a watch. */
function restsAfterTurn(view: SessionView): boolean {
  const { activity, isFresh } = view.primary();
  return activity === "resting" && !isFresh;
}

export function describeBeacon(ageSec: number | undefined): string {
  return ageSec === undefined ? "the watcher has left no beacon" : `the watcher's beacon is ${ageSec} s old`;
}

/** The open tabs that are labelled for a task of this session. */
export async function openTaskTabs(view: SessionView): Promise<string[]> {
  const memory = memoryOf(view);
  noteTasks(view, memory);
  const labels = (await view.terminal.panes()).map(({ label }) => label);
  return [...memory.taskIds].map((id) => `fm-${id}`).filter((label) => labels.includes(label));
}
