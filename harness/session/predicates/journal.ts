// Conditions on what the agent program's own journal says was done.
import { crashIn } from "../../assertions/crashes.ts";
import type { AgentEvent } from "../../model/agent-event.ts";
import type { Predicate, SessionView, Sight } from "../../model/session.ts";
import { excerpt, someOf } from "../../model/words.ts";
import { jsonOrNothing } from "../agents/json-lines.ts";

type Of<Kind> = Extract<AgentEvent, { kind: Kind }>;

/** A hook has nothing to refuse at these events. */
const ONLY_TOLD = ["SessionStart", "SessionEnd", "Notification", "SubagentStart"];

/** A hook that is missing or crashes is started too, and has not done its work. 2 is how one says no. */
export function hasWorked({ event, status }: Of<"hook">): boolean {
  return status === 0 || (status === 2 && !ONLY_TOLD.includes(event));
}

function sinceMessage(form: string, look: (events: AgentEvent[], args: string[]) => Sight): Predicate {
  return {
    form,
    role: "journal",
    baseline: () => Date.now(),
    look: (view: SessionView, args, began) =>
      look(
        view.events().filter(({ at }) => at >= Number(began)),
        args,
      ),
  };
}

export const journalPredicates: Predicate[] = [
  sinceMessage("tool.called:TOOL[:TEXT]", (events, [tool, text = ""]) => {
    const calls = events.filter((event) => event.kind === "call");
    const found = calls.find((call) => call.tool === tool && valuesIn(call.text).some((value) => value.includes(text)));
    return sight(found, `the tools called: ${listed(calls.map((call) => call.tool))}`);
  }),
  sinceMessage("tool.refused:TOOL[:TEXT]", (events, [tool, text = ""]) => {
    const ids = new Set(events.flatMap((event) => (event.kind === "call" && event.tool === tool ? event.id : [])));
    const refusals = events.filter(
      (event) => event.kind === "result" && event.ending === "refused" && ids.has(event.id),
    );
    const reasons = refusals.map((refusal) => reasonIn(refusal.text));
    const found = refusals[reasons.findIndex((reason) => reason.includes(text) && !crashIn(reason))];
    return sight(found, `the refusals of ${tool}: ${listed(reasons.map((reason) => excerpt(reason, 200)))}`);
  }),
  sinceMessage("skill.used:TITLE", (events, [name = ""]) => byName(events, "skill", name)),
  sinceMessage("subagent.started[:TITLE]", (events, [name]) => byName(events, "subagent", name)),
  {
    form: "hook.ran:NAME",
    role: "journal",
    look(view, [name]) {
      const hooks = view.events().filter((event): event is Of<"hook"> => event.kind === "hook");
      const found = hooks.find((hook) => hook.event === name && hasWorked(hook));
      return sight(
        found,
        `the hooks that ran: ${listed(hooks.map(({ event, status }) => `${event} (exit ${status})`))}`,
      );
    },
  },
];

/** Either name may go without its plugin. */
export function isSameName(one: string, other: string): boolean {
  return one === other || one.endsWith(`:${other}`) || other.endsWith(`:${one}`);
}

/** bash ends with 2 at a syntax error, which is also how a hook says no. */
export function crashOfHook(events: readonly AgentEvent[]): string | undefined {
  const refusals = events.filter((event) => event.kind === "result" && event.ending === "refused");
  return refusals.map(({ text }) => reasonIn(text)).find(crashIn);
}

function byName(events: AgentEvent[], kind: "skill" | "subagent", name: string | undefined): Sight {
  const all = events.filter((event) => event.kind === kind);
  const found = all.find(({ text }) => name === undefined || isSameName(text, name));
  return sight(found, `the ${kind}s: ${listed(all.map(({ text }) => text))}`);
}

function sight(event: AgentEvent | undefined, found: string): Sight {
  return { holds: event !== undefined, since: event?.at, found };
}

function listed(names: string[]): string {
  return someOf([...new Set(names)], 12) || "none";
}

/** The input's texts as they were written, without the keys and escapes of JSON. */
function valuesIn(json: string): string[] {
  const flatten = (value: unknown): string[] =>
    typeof value === "object" && value !== null ? Object.values(value).flatMap(flatten) : [String(value)];
  return ["", ...flatten(jsonOrNothing(json) ?? json)];
}

/** Claude Code quotes the hook's command before its reason, and the text may stand in that command whatever it said. */
export function reasonIn(result: string): string {
  return result.replace(/^(\w+:\S+ hook error: )\[.*\]: /s, "$1");
}
