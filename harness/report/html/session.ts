import type { SessionRecord, StepRecord, TimelineEntry } from "../../model/session.ts";
import { duration } from "../summary.ts";
import { type Content, fileLink, type Html, html } from "./markup.ts";

/** Who was talked to, what happened when, what each step waited for, and the health check. */
export function sessionStory(session: SessionRecord, folder: string): Html {
  const { agent, model, endpoint, terminal, tokens, steps, health, timeline } = session;
  const facts = [`${agent.name} ${agent.version}`, `model ${model}`, `endpoint ${endpoint}`, terminal];
  if (tokens) facts.push(`${tokens.input} tokens in, ${tokens.output} out`);
  const items = health.items.map(
    ({ name, state, detail }) =>
      html`<li><span class="${{ held: "held", missed: "failed", "not applicable": "dim" }[state]}">${state}</span> ${name} <span class="dim">${detail}</span></li>`,
  );
  return html`<h3>Timeline</h3><p class="dim">${facts.join(" · ")}</p><ol class="timeline">${gather(timeline).map((entries) => moment(entries, folder))}</ol>${
    steps.length > 0 && html`<h3>Steps</h3><ol class="steps">${steps.map(step)}</ol>`
  }${items.length > 0 && html`<h3>Health</h3><ul>${items}</ul>`}`;
}

/** Screens and records come by the dozen, so those between two events share a line. */
function gather(timeline: readonly TimelineEntry[]): TimelineEntry[][] {
  const isSnapshot = (entry: TimelineEntry | undefined): boolean => entry?.kind === "pane" || entry?.kind === "record";
  const moments: TimelineEntry[][] = [];
  for (const entry of timeline) {
    const last = moments.at(-1);
    if (last && isSnapshot(last[0]) && isSnapshot(entry)) last.push(entry);
    else moments.push([entry]);
  }
  return moments;
}

function moment(entries: readonly TimelineEntry[], folder: string): Content {
  const [first] = entries;
  if (!first) return false;
  const { atMs, kind, text, ok, file } = first;
  const lead =
    ok === undefined
      ? html`<span class="dim">${kind}</span>`
      : html`<span class="${ok ? "held" : "failed"}">${ok ? "ok" : "not ok"}</span>`;
  const link = (entry: TimelineEntry): Html =>
    html`${fileLink(folder, entry.file ?? "", `${entry.kind}: ${entry.text}, ${clock(entry.atMs)}`)} `;
  const body = file === undefined ? html`<p>${lead} ${text}</p>` : html`<p class="files">${entries.map(link)}</p>`;
  return html`<li class="${kind}"><time>${clock(atMs)}</time>${body}</li>`;
}

function step({ say, until, never, ok, ms, budgetSec, reason, vacuous }: StepRecord): Html {
  return html`<li><span class="${ok ? "held" : "failed"}">${ok ? "held" : "missed"}</span> ${say === "" ? "(waits)" : say}<small>until <code>${until}</code>${
    never && html`, never <code>${never}</code>`
  } · ${duration(ms)} of ${budgetSec} s${vacuous && " · it held before the message"}${!ok && ` · ${reason}`}</small></li>`;
}

function clock(ms: number): string {
  return `${Math.floor(ms / 60_000)}:${(Math.floor((ms % 60_000) / 100) / 10).toFixed(1).padStart(4, "0")}`;
}
