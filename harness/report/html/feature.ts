import { markedText } from "../../model/known.ts";
import { type Claim, type CommandRecord, type FeatureResult, isFailure } from "../../model/result.ts";
import { plural } from "../../model/words.ts";
import { duration, problemsOf, rerunCommand, scriptRemarks } from "../summary.ts";
import { badge, block, type Content, fileLink, type Html, html, rowLink, type Tone } from "./markup.ts";
import { sessionStory } from "./session.ts";

const MOST_FILES_A_CLAIM = 3;
const MOST_FILES_UNFOLDED = 12;

export function outcomeBadge(feature: FeatureResult): Html {
  const isRehearsed = feature.outcome === "passed" && feature.grade === "rehearsal";
  const tone: Tone = isFailure(feature) ? "bad" : feature.outcome === "passed" && !isRehearsed ? "good" : "mixed";
  return badge(tone, isRehearsed ? "rehearsed" : feature.outcome);
}

export function featureDetails(feature: FeatureResult, { isExcused }: { isExcused: boolean }): Html {
  const { name, claims, commands, skip, attempts } = feature;
  const held = claims.filter(({ ok }) => ok).length;
  const facts = [
    skip
      ? skip.reason
      : `${held} of ${plural(claims.length, "claim")} held · ${feature.grade} · ${duration(feature.ms)}`,
    attempts && `passed ${attempts.passed} of ${attempts.of} times`,
    isExcused && "known defect",
    feature.reused && `reused from ${feature.reused}`,
    claims.some(({ unobserved }) => unobserved) && "a script was not observed",
  ].filter(Boolean);
  const claimed = new Set(claims.flatMap((claim) => claim.commands ?? []));
  const unclaimed = commands.filter((_, index) => !claimed.has(index));
  const isOpen = isFailure(feature);
  return html`<details class="feature panel" id="feature-${name}"${isOpen && html` open`}><summary>${outcomeBadge(feature)} <b>${name}</b> <span class="dim">${facts.join(" · ")}</span></summary><div>
${faults(feature)}${feature.warnings.map((warning) => html`<p class="note mixed">${warning}</p>`)}${
  feature.grade === "rehearsal" &&
  !skip &&
  html`<p class="note mixed">The model was scripted, so this proves nothing.</p>`
}${claims.map((claim, index) => claimDetails(claim, index, feature))}${
  unclaimed.length > 0 && fold("Commands after the last claim", unclaimed.map(commandBlock), isOpen)
}${feature.output.trim() !== "" && fold("What the check printed", block(feature.output), isOpen)}${
  feature.session && sessionStory(feature.session, name)
}<dl id="files-${name}"><dt>Evidence</dt><dd class="files">${evidenceLinks(feature, name)}</dd>${
    feature.standIns.length > 0 && html`<dt>Stand-ins</dt><dd>${feature.standIns.join(", ")}</dd>`
  }<dt>Check</dt><dd><code>${feature.check}</code></dd><dt>Run it again</dt><dd><code>${rerunCommand(feature)}</code></dd></dl></div></details>\n`;
}

/** What went wrong apart from the claims. */
export function faults(feature: FeatureResult): Content {
  return problemsOf(feature).map(
    ({ claim, text, detail }) => !claim && html`<p class="note bad">${text}</p>${block(detail)}`,
  );
}

export function evidenceLinks({ kept }: FeatureResult, folder: string): Content {
  const links = kept.map((file) => html` ${fileLink(folder, file)}`);
  return [
    fileLink(folder, "transcript.txt"),
    kept.length > MOST_FILES_UNFOLDED ? fold(`${kept.length} kept files`, links, false) : links,
  ];
}

/** What was expected and found, and the commands that ran since the claim before. */
export function claimEvidence(claim: Claim, { commands }: FeatureResult): Content {
  return [
    scriptRemarks(claim).map((remark) => html`<p class="note mixed">${remark.replace(/^t/, "T")}.</p>`),
    block(claim.detail),
    claim.commands?.flatMap((index) => commands[index] ?? []).map(commandBlock),
  ];
}

function claimDetails(claim: Claim, index: number, feature: FeatureResult): Html {
  const { name, kept } = feature;
  const files =
    kept.length > MOST_FILES_A_CLAIM
      ? html` <a href="#files-${name}">${kept.length} kept files</a>`
      : kept.map((file) => html` ${fileLink(name, file)}`);
  const isOpen = !claim.ok || scriptRemarks(claim).length > 0;
  return html`<details class="claim" id="claim-${name}/${index + 1}"${isOpen && html` open`}><summary><span class="${claim.ok ? "held" : "failed"}">${claim.ok ? "ok" : "not ok"}</span> ${markedText(claim)}</summary><div>${claimEvidence(claim, feature)}<p class="files">${
    claim.rows.length > 0 && html`<span class="dim">Bears on</span>${claim.rows.map((id) => html` ${rowLink(id)}`)} `
  }<span class="dim">Evidence</span> ${fileLink(name, "transcript.txt")}${files}</p></div></details>`;
}

/** Only the last command's output is open: those before it mostly set the scene. */
function commandBlock({ command, ending, ms, output }: CommandRecord, at: number, all: readonly CommandRecord[]): Html {
  const line = html`<code>$ ${command}</code> <span class="dim">${ending} · ${duration(ms)}</span>`;
  if (output.trim() === "") return html`<div class="command"><p>${line}</p></div>`;
  return html`<details class="command"${at === all.length - 1 && html` open`}><summary>${line}</summary>${block(output)}</details>`;
}

function fold(title: string, content: Content, isOpen: boolean): Html {
  return html`<details class="claim"${isOpen && html` open`}><summary class="dim">${title}</summary><div>${content}</div></details>`;
}
