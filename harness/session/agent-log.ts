import { type AgentEvent, inputText } from "../model/agent-event.ts";
import { LIMITS } from "../model/limits.ts";
import { excerpt } from "../model/words.ts";

export const AGENT_LOG = "agent.log";
const MOST_EVENTS_KEPT = 20_000;
const KEPT_CHARACTERS = 8 * 1024 * 1024;

/** The text of `agent.log`. Every further line of an entry is indented, so that none can pass for an entry. */
export function agentLog(events: readonly AgentEvent[]): string {
  return events
    .map((event) => {
      const body = excerpt(event.kind === "call" ? inputText(event.text) : event.text, LIMITS.lineCharacters);
      const lines = body.trimEnd().replace(/\r\n?|\n/g, "\n    ");
      return `${new Date(event.at).toISOString()} ${event.agent} ${headOf(event)}: ${lines}\n`;
    })
    .join("");
}

function headOf(event: AgentEvent): string {
  if (event.kind === "call") return `call ${event.tool}`;
  if (event.kind === "hook") return `hook ${event.event}, exit ${event.status}`;
  return event.kind === "result" && event.ending !== "ok" ? `result, ${event.ending}` : event.kind;
}

/** As `result.json` has them: a call's input is made readable, and the more there are, the shorter each is. */
export function eventsToKeep(events: readonly AgentEvent[]): AgentEvent[] {
  const kept = events.slice(0, MOST_EVENTS_KEPT);
  const most = Math.min(LIMITS.excerptCharacters, Math.floor(KEPT_CHARACTERS / kept.length));
  return kept.map((event) => ({
    ...event,
    at: Math.round(event.at),
    text: excerpt(event.kind === "call" ? inputText(event.text) : event.text, most),
  }));
}
