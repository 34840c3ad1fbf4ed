import { setTimeout as sleep } from "node:timers/promises";
import type { CheckEvent } from "../model/check.ts";
import type { SessionView } from "../model/session.ts";
import type { Journal } from "./agents/agent.ts";
import { POLL_MS, type Primary } from "./primary.ts";
import type { Recorder } from "./recorder.ts";

/** A session that is open, as its steps and its health check use it. */
export interface OpenSession {
  view: SessionView;
  primary: Primary;
  recorder: Recorder;
  /** What a message's placeholders stand for. */
  values: Record<string, string>;
  /** Only of an agent program that we know. Those also keep what is typed while they work. */
  journal?: Journal;
  isScripted: boolean;
  emit(event: CheckEvent): void;
  /** Throws when the session must stop: an interrupt, a limit, a model that fails, a script that was left. */
  guard(): void;
}

const LONGEST_PAUSE_MS = 200;

/** Looks until `settle` gives an answer, with a last look at the deadline. Slow looks come less often. */
export async function watch<T>(
  session: OpenSession,
  ms: number,
  settle: () => Promise<T | undefined> | T | undefined,
): Promise<T | undefined> {
  for (const began = performance.now(); ; ) {
    const lookedAt = performance.now();
    await session.primary.look();
    session.guard();
    await session.recorder.keepUp();
    const answer = await settle();
    const now = performance.now();
    if (answer !== undefined || lookedAt >= began + ms) return answer;
    const pause = Math.min(LONGEST_PAUSE_MS, Math.max(POLL_MS, 3 * (now - lookedAt), (now - began) / 50));
    await sleep(Math.max(0, Math.min(pause, began + ms - now)));
  }
}
