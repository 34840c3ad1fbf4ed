import { markedText } from "../../model/known.ts";
import type { Claim, CommandRecord, FeatureResult, FileRead } from "../../model/result.ts";
import { duration, scriptRemarks } from "../summary.ts";
import { badge, block, type Content, fileLink, type Html, html, rowLink } from "./markup.ts";

const MOST_FILES_A_CLAIM = 3;
/** Past this many, as from a product's own tests, a claim that held and has nothing to show gets one line. */
const MOST_CLAIMS_IN_FULL = 200;

export function claimDetails(claim: Claim, index: number, feature: FeatureResult, isKnown: boolean): Html {
  const { name, kept, claims, session } = feature;
  const id = `claim-${name}/${index + 1}`;
  const remarks = scriptRemarks(claim);
  const title = html`<span class="${claim.ok ? "held" : "failed"}">${claim.ok ? "ok" : "not ok"}</span> ${markedText(claim)}${
    isKnown && html` ${badge("mixed", "known defect")}`
  }${claim.unobserved && html` ${badge("mixed", "not observed")}`}${claim.unearned && html` ${badge("mixed", "earns nothing")}`}`;
  if (claim.ok && claims.length > MOST_CLAIMS_IN_FULL && !claim.commands && !claim.files && index > 0)
    return html`<p class="claim" id="${id}">${title} <a href="#${id}" aria-label="Link">#</a></p>`;

  const files =
    kept.length > MOST_FILES_A_CLAIM
      ? html` <a href="#files-${name}">${kept.length} kept files</a>`
      : kept.map((file) => html` ${fileLink(name, file)}`);
  const step =
    session &&
    claim.step !== undefined &&
    html`<a href="#step-${name}/${claim.step}">See this step in the timeline</a> `;
  // The timeline tells a step's failure, with all that led to it.
  const isOpen = (!claim.ok && !step) || remarks.length > 0;
  return html`<details class="claim" id="${id}"${isOpen && html` open`}><summary>${title}</summary><div>${claimEvidence(claim, feature)}<p class="files">${step}${
    claim.rows.length > 0 && html`<span class="dim">Bears on</span>${claim.rows.map((row) => html` ${rowLink(row)}`)} `
  }<span class="dim">Evidence</span> ${fileLink(name, "transcript.txt")}${files} <a href="#${id}">Link to this claim</a></p></div></details>`;
}

/** What was expected and found, the commands that ran since the claim before, the files that it read, and its source. */
export function claimEvidence(claim: Claim, { commands, sources }: FeatureResult): Content {
  const source = claim.at !== undefined && sources?.[claim.at];
  return [
    scriptRemarks(claim).map((remark) => html`<p class="note mixed">${remark.replace(/^t/, "T")}.</p>`),
    block(claim.detail),
    claim.commands?.flatMap((index) => commands[index] ?? []).map(commandBlock),
    claim.files?.map(fileBlock),
    source &&
      html`<div class="command"><p><span class="dim">its source</span> <code>${claim.at}</code></p>${block(source)}</div>`,
  ];
}

/** Only the last command's output is open: those before it mostly set the scene. */
export function commandBlock(
  { command, ending, ms, output }: CommandRecord,
  at: number,
  all: readonly CommandRecord[],
): Html {
  const line = html`<code>$ ${command}</code> <span class="dim">${ending} · ${duration(ms)}</span>`;
  if (output.trim() === "") return html`<div class="command"><p>${line}</p></div>`;
  return html`<details class="command"${at === all.length - 1 && html` open`}><summary>${line}</summary>${block(output)}</details>`;
}

function fileBlock({ path, text, isCut }: FileRead): Html {
  const line = html`<code>${path}</code> <span class="dim">${isCut ? "its start, " : text.trim() === "" && "blank, "}as the claim read it</span>`;
  return html`<details class="command" open><summary>${line}</summary>${block(text)}</details>`;
}
