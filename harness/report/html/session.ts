import type { SessionRecord, StepRecord } from "../../model/session.ts";
import { plural, someOf } from "../../model/words.ts";
import type { Chapter, ConditionState, Moment } from "../story.ts";
import { chaptersOf, conditionsOf } from "../story.ts";
import { duration } from "../summary.ts";
import { badge, block, type Content, fileLink, type Html, html, rowLink } from "./markup.ts";
import { changeBody, clock, folded, momentItem } from "./moment.ts";

/** A browser lays out nothing that is folded, and the end of a step tells the most. */
const MOST_MOMENTS_UNFOLDED = 60;
const MOST_MOMENTS_OPEN = 400;
/** In a step that missed, the input and the output of its last calls are open. */
const CALLS_OPEN = 2;
const SNAPSHOTS_UNFOLDED = 4;

/** What the user asked, what each agent did, and why each step held or missed. */
export function sessionStory(session: SessionRecord, folder: string): Html {
  const { agent, model, endpoint, terminal, tokens, steps, health, workspace, setup, events } = session;
  const facts = [
    ...[`${agent.name} ${agent.version}`, `model ${model}`, `endpoint ${endpoint}`, terminal],
    tokens && `${tokens.input} tokens in, ${tokens.output} out`,
    workspace && `workspace ${workspace}`,
    setup && `setup ${setup}`,
  ].filter(Boolean);
  const chapters = chaptersOf(session);
  const shown = chapters.reduce((sum, { moments }) => sum + Math.min(moments.length, MOST_MOMENTS_UNFOLDED), 0);
  const areOpen = steps.every(({ ok }) => ok) && shown <= MOST_MOMENTS_OPEN;
  const isOpen = ({ step }: Chapter): boolean => areOpen || (step ? !step.ok : !health.ok);
  return html`<h3>Timeline</h3><p class="dim">${facts.join(" · ")}</p>${
    !events &&
    html`<p class="dim">This agent program keeps no journal that verify reads, so only its screens show what it did.</p>`
  }<div class="timeline">${chapters.map((chapter, index) => chapterDetails(chapter, index + 1, folder, isOpen(chapter)))}</div>`;
}

function chapterDetails(chapter: Chapter, number: number, folder: string, isOpen: boolean): Content {
  const { step, judged, moments } = chapter;
  if (!step && moments.length === 0) return false;
  const calls = moments.filter(({ kind }) => kind === "call");
  const opened = new Set(step?.ok === false ? calls.slice(-CALLS_OPEN) : []);
  const list = (some: readonly Moment[]): Html =>
    html`<ol>${some.map((moment) => momentItem(moment, opened.has(moment)))}</ol>`;
  const earlier = moments.slice(0, -MOST_MOMENTS_UNFOLDED);
  const title = step
    ? html`${badge(step.ok ? "good" : "bad", step.ok ? "held" : "missed")} <b>${judged?.text}</b> <span class="dim">${plural(calls.length, "tool call")}</span>${step.say !== "" && html`<small class="say">${step.say}</small>`}`
    : html`<b>After the last step</b>`;
  return html`<details class="step"${isOpen && html` open`}><summary>${title}</summary>${
    earlier.length > 0 &&
    html`<details class="earlier"><summary class="dim">${plural(earlier.length, "earlier event")}</summary>${list(earlier)}</details>`
  }${list(moments.slice(-MOST_MOMENTS_UNFOLDED))}${asides(chapter, folder)}${step && judgement(step, number, folder, judged?.atMs ?? 0, moments)}</details>`;
}

function asides({ snapshots, hiddenChanges }: Chapter, folder: string): Html {
  const links = snapshots.map(
    ({ file = "", kind, text, atMs }) => html`${fileLink(folder, file, `${kind}: ${text}, ${clock(atMs)}`)} `,
  );
  const earlier = links.slice(0, -SNAPSHOTS_UNFOLDED);
  return html`<div class="asides files">${
    hiddenChanges.length > 0 &&
    folded(`${plural(hiddenChanges.length, "change")} to hidden files`, hiddenChanges.map(changeBody))
  }${earlier.length > 0 && folded(`earlier screens and listings (${earlier.length})`, earlier)}${links.slice(-SNAPSHOTS_UNFOLDED)}</div>`;
}

function judgement(step: StepRecord, number: number, folder: string, atMs: number, moments: readonly Moment[]): Html {
  const { ok, ms, budgetSec, never, reason, rows, vacuous, cutShort, answered, wasForbidden } = step;
  const found = new Map(Object.entries(step.found ?? {}));
  const conditions = conditionsOf(step).map(
    ([text, state]) =>
      html`<li>${stateOf(vacuous ? { state: "held before the message" } : state)} <code>${text}</code>${state.state === "held" && found.has(text) && html` <span class="dim">found: ${found.get(text)}</span>`}</li>`,
  );
  const changed = new Set(
    moments.flatMap((moment) => (moment.kind === "entry" ? (moment.entry.changes ?? []) : [])).map(({ path }) => path),
  );
  const waited = ms > 0 || ok ? `after ${duration(ms)} of its ${budgetSec} s` : "before it began to wait";
  const word = html`<span class="${ok ? "held" : "failed"}">${ok ? "ok" : "not ok"}</span>`;
  return html`<div class="judgement ${ok ? "good" : "bad"}" id="step-${folder}/${number}"><p>${word} step ${number} <span class="dim">at ${clock(atMs)}, ${cutShort && "cut short "}${waited}</span> <a href="#step-${folder}/${number}" aria-label="Link to step ${number}">#</a></p>
${!ok && block(reason)}<ul>${conditions}${
    never &&
    html`<li>${wasForbidden ? html`<span class="failed">happened, and never may</span>` : html`<span class="dim">forbidden, and never reached</span>`} <code>${never}</code></li>`
  }</ul>${answered && html`<p><span class="dim">Answers given</span> ${answered.join(" · ")}</p>`}${
    changed.size > 0 &&
    html`<p><span class="dim">Files that changed</span> <code>${someOf([...changed], 20)}</code></p>`
  }${rows.length > 0 && html`<p class="files"><span class="dim">Bears on</span>${rows.map((id) => html` ${rowLink(id)}`)}</p>`}</div>`;
}

function stateOf(condition: ConditionState): Html {
  if (condition.state === "held") return html`<span class="held">held after ${duration(condition.afterMs)}</span>`;
  return html`<span class="${condition.state === "did not hold" ? "failed" : "dim"}">${condition.state}</span>`;
}
