// Holds the product's skills, hooks, slash commands and subagents to what the agent's journal shows.
import type { AgentEvent } from "../model/agent-event.ts";
import type { AgentFile } from "../suite/agent-files.ts";
import { hasWorked, isSameName } from "./predicates/journal.ts";

/** The sources of those that the journal would have shown, had they been used. */
export function unusedAmong(files: readonly AgentFile[], events: readonly AgentEvent[], showsHooks: boolean): string[] {
  // A worker's journal leaves out the hooks that print nothing.
  const hasAllHooks = showsHooks && !events.some(({ agent }) => agent.startsWith("worker"));
  const isUnused = (file: AgentFile): boolean =>
    (file.kind !== "hook" || (hasAllHooks && file.commands !== undefined)) &&
    !events.some((event) => uses(event, file));
  return files.filter(isUnused).map(({ source }) => source);
}

function uses(event: AgentEvent, { kind, name, file, commands = [] }: AgentFile): boolean {
  if (kind === "subagent") return event.kind === "subagent" && isSameName(event.text, name);
  // A model may also take up a skill by opening its file.
  if (kind !== "hook")
    return event.kind === "call" ? event.text.includes(file) : event.kind === "skill" && isSameName(event.text, name);
  if (event.kind !== "hook" || event.event !== name.split("/", 1)[0] || !hasWorked(event)) return false;
  // The journal has the command with its variables filled in.
  return commands.some((command) => command.split(/\$\{?\w+\}?|\s/).every((piece) => event.text.includes(piece)));
}
