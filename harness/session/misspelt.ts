// Under `never` or `!`, a condition on a misspelt name would hold its peace for ever.
import { distance } from "fastest-levenshtein";
import type { AgentFile } from "../suite/agent-files.ts";
import type { AgentKind } from "./agents/agent.ts";
import { AGENTS } from "./agents/table.ts";
import { isSameName } from "./predicates/journal.ts";
import type { Condition } from "./predicates/until.ts";

const HOOK_EVENTS =
  "SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PermissionRequest Notification Stop SubagentStart SubagentStop PreCompact PostCompact";

/** A name that is far from all known ones may be a new tool, or a skill that the product does not own. */
export function misspeltName(
  { predicate, args: [name] }: Condition,
  agent: AgentKind,
  declared: () => readonly AgentFile[],
): string | undefined {
  const [subject] = predicate.form.split(".", 1);
  if (name === undefined || predicate.role !== "journal") return undefined;
  const namesOf = (...kinds: string[]): string[] =>
    declared().flatMap((file) => (kinds.includes(file.kind) ? file.name.split("/", 1) : []));
  const knownNames: Record<string, () => readonly string[]> = {
    tool: () => agent.tools,
    hook: () => [...HOOK_EVENTS.split(" "), ...namesOf("hook")],
    skill: () => namesOf("skill", "slash"),
    subagent: () => namesOf("subagent"),
  };
  const known = knownNames[subject ?? ""]?.();
  if (!known || known.some((one) => isSameName(one, name))) return undefined;
  const bare = (text: string): string => text.replace(/^.*:/, "").toLowerCase();
  const meant = known.find((one) => distance(bare(one), bare(name)) <= (bare(name).length > 7 ? 2 : 1));
  if (meant) return `there is no ${subject} ${name}; did you mean ${meant}?`;
  const isAnothers = subject === "tool" && Object.values(AGENTS).some(({ tools }) => tools.includes(name));
  return isAnothers ? `${name} is a tool of another agent program; this one has ${known.join(", ")}` : undefined;
}
