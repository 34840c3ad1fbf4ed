// One line of a session's timeline.
import type { AgentEvent } from "../../model/agent-event.ts";
import { PRIMARY } from "../../model/agent-event.ts";
import type { RecordChange, TimelineEntry } from "../../model/session.ts";
import { plural, someOf } from "../../model/words.ts";
import type { Moment } from "../story.ts";
import { badge, block, type Content, type Html, html } from "./markup.ts";

const HEAD_CHARACTERS = 140;
/** A longer reply or message is folded. */
const SHORT_CHARACTERS = 600;

export function momentItem(moment: Moment, isOpen: boolean): Html {
  const [who, body] = partsOf(moment, isOpen);
  const kind = who === "user" || who === PRIMARY ? who : who === "" ? "harness" : "worker";
  return html`<li class="${kind}"><time>${clock(moment.atMs)}</time><b class="who">${who}</b><div>${body}</div></li>`;
}

/** Who did it, and what. The harness's own observations have no name. */
function partsOf(moment: Moment, isOpen: boolean): [string, Content] {
  switch (moment.kind) {
    case "entry":
      return [moment.entry.kind === "message" ? "user" : "", entryBody(moment.entry)];
    case "condition":
      return ["", html`<span class="held">holds</span> <code>${moment.text}</code>`];
    case "hooks":
      return [moment.hooks[0]?.agent ?? "", hooksBody(moment.hooks)];
    case "call": {
      const { call, result, hooks } = moment;
      const ending = result
        ? result.ending !== "ok" && badge("bad", result.status ? `exit ${result.status}` : result.ending)
        : badge("mixed", "no result");
      const isWhole = headOf(call.text) === call.text;
      const body = [
        !isWhole && block(call.text),
        result && (block(result.text) || html`<p class="dim">It printed nothing.</p>`),
        hooks.length > 0 && hooksBody(hooks),
      ];
      return [
        call.agent,
        folded(
          html`<span class="tool">${call.tool}</span> <code>${headOf(call.text)}</code> ${ending}`,
          body,
          isOpen || result?.ending === "refused",
        ),
      ];
    }
    case "event":
      return [moment.event.agent, eventBody(moment.event)];
  }
}

function entryBody({ kind, text, ok, changes }: TimelineEntry): Content {
  if (changes) return changes.map(changeBody);
  if (ok !== undefined) return html`<span class="${ok ? "held" : "failed"}">${ok ? "ok" : "not ok"}</span> ${text}`;
  return html`<p class="said">${kind !== "health" && html`<span class="dim">${kind}</span> `}${text}</p>`;
}

function hooksBody(hooks: readonly Extract<AgentEvent, { kind: "hook" }>[]): Html {
  const names = someOf([...new Set(hooks.map(({ event }) => event))]);
  const lines = hooks.map(({ event, text }) => `${event}: ${text}`).join("\n");
  return folded(html`<span class="dim">${plural(hooks.length, "hook")} ran: ${names}</span>`, block(lines));
}

export function changeBody({ path, kind, diff }: RecordChange): Html {
  const title = html`<span class="dim">${kind}</span> <code>${path}</code>`;
  const mark = (line: string): Content =>
    line.startsWith("+") ? html`<ins>${line}</ins>` : line.startsWith("-") ? html`<del>${line}</del>` : line;
  return diff
    ? folded(title, html`<pre tabindex="0">${diff.split("\n").map((line) => [mark(line), "\n"])}</pre>`)
    : html`<p>${title}</p>`;
}

function eventBody(event: AgentEvent): Content {
  const { kind, text } = event;
  if (event.kind === "hook")
    return html`${badge(event.status === 2 ? "mixed" : "bad", `exit ${event.status}`)} hook ${event.event} <code>${headOf(text)}</code>`;
  const label = {
    message: "is told",
    reply: "says",
    skill: "uses the skill",
    subagent: "starts as the subagent",
    error: "cannot reach the model:",
    call: "calls",
    result: "gets",
  }[kind as Exclude<typeof kind, "hook">];
  const lead = html`<span class="${kind === "error" ? "failed" : "dim"}">${label}</span>`;
  return text.length <= SHORT_CHARACTERS
    ? html`<p class="said">${lead} ${text.trim()}</p>`
    : folded(html`${lead} ${headOf(text)}`, block(text));
}

export function folded(summary: Content, body: Content, isOpen = false): Html {
  return html`<details${isOpen && html` open`}><summary>${summary}</summary>${body}</details>`;
}

function headOf(text: string): string {
  const [line = ""] = text.trimStart().split("\n", 1);
  return line.length > HEAD_CHARACTERS || line !== text.trim() ? `${line.slice(0, HEAD_CHARACTERS)} …` : line;
}

export function clock(ms: number): string {
  return `${Math.floor(ms / 60_000)}:${(Math.floor((ms % 60_000) / 100) / 10).toFixed(1).padStart(4, "0")}`;
}
