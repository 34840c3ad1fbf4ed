import type { AgentEvent } from "../model/agent-event.ts";
import { PRIMARY } from "../model/agent-event.ts";

/** A model that has answered before may think for this long. */
const THINKING_MS = 60_000;

/**
 * For how many seconds the primary has waited on its model, if that is too long. While an agent program retries an
 * overloaded model, it writes nothing in its journal.
 */
export function silenceOfModel(events: readonly AgentEvent[], since: number): number | undefined {
  const own = events.filter(
    ({ agent, kind }) => agent === PRIMARY && ["message", "result", "call", "reply"].includes(kind),
  );
  const last = own.at(-1);
  if (last?.kind !== "message" && last?.kind !== "result") return undefined;
  const hasAnswered = own.some(({ kind, at }) => at >= since && kind !== "message");
  const ms = Date.now() - last.at;
  return hasAnswered && ms < THINKING_MS ? undefined : Math.ceil(ms / 1000);
}
