import type {
  ComparedFeature,
  Comparison,
  ComparisonWord,
  PairedClaim,
  Side,
  SideName,
} from "../../model/comparison.ts";
import { COMPARISON_WORDS } from "../../model/comparison.ts";
import { type FeatureResult, isFailure } from "../../model/result.ts";
import { countWords, coverageSummary, describeStale, openPoints } from "../comparison.ts";
import { verdictLines } from "../plain.ts";
import { claimEvidence } from "./claim.ts";
import { evidenceLinks, faults, outcomeBadge } from "./feature.ts";
import { badge, block, type Content, type Html, html, type Tone } from "./markup.ts";
import { page } from "./page.ts";

const TONES: Record<ComparisonWord, Tone> = {
  regressed: "bad",
  proves: "good",
  "already broken": "mixed",
  "not compared": "mixed",
  "proves nothing": "plain",
};
const SIDES = ["base", "change"] as const;

/** The page of `compare`. It lies beside the folders `base` and `change`. */
export function renderComparison(comparison: Comparison): string {
  const { base, change, features, changedAndNotRun, staleReceipts, noDifference, notes } = comparison;
  const groups = COMPARISON_WORDS.map((word) => ({ word, some: features.filter((feature) => feature.word === word) }));
  const present = groups.filter(({ some }) => some.length > 0);
  const has = (word: ComparisonWord): boolean => present.some((group) => group.word === word);
  const open = openPoints(comparison);
  const isClean = has("proves") && !has("already broken") && open.length === 0;
  const title = countWords(features);
  return page(
    `${title} · ${base.label} and ${change.label}`,
    html`<header class="${has("regressed") ? "bad" : isClean ? "good" : "mixed"}">
<p class="eyebrow">verify compare</p>
<h1>${title}</h1>
${open.length > 0 && html`<p>${open.join(", ")}</p>`}
<div class="sides">${SIDES.map((name) => sideSummary(name, comparison[name]))}</div>
</header>
<main>
<section id="features"><h2>Features <small>${features.length}</small></h2>
${present.map(({ some }) => some.map((feature) => comparedFeature(feature, comparison)))}
</section>
${changedCommands(comparison)}
${listCard(
  "Checks that the change edits or removes",
  "mixed",
  (comparison.editedChecks ?? []).map((file) => html`<code>${file}</code>`),
)}
${listCard("Receipts that the change makes stale", "mixed", staleReceipts.map(describeStale))}
${listCard(
  "Changed, and run by no feature",
  "mixed",
  changedAndNotRun.map((file) => html`<code>${file}</code>`),
)}
${listCard("Notes", "plain", [...(noDifference ? [noDifference] : []), ...notes])}
</main>`,
  );
}

function changedCommands({ coverage }: Comparison): Content {
  if (!coverage) return undefined;
  const scripts = coverage.map(({ path, commands, notMeasurable, doubt }) => {
    const open = commands.filter(({ state }) => state !== "ran");
    const remark = notMeasurable
      ? `not measurable: ${notMeasurable}`
      : doubt && open.length > 0 && `more may have run: ${doubt}`;
    const items = open.map(
      ({ line, state, text }) =>
        html`<li><code>${path}:${line}</code> <span class="dim">${state}</span> <code>${text}</code></li>`,
    );
    return (
      (remark || open.length > 0) && html`<p><b>${path}</b> <span class="dim">${remark}</span></p><ul>${items}</ul>`
    );
  });
  return html`<section class="card ${scripts.some(Boolean) ? "mixed" : "good"}" id="coverage"><h2>Changed commands</h2><p>${coverageSummary(coverage)}</p>${scripts}</section>`;
}

function listCard(title: string, tone: Tone, items: readonly Content[]): Content {
  return (
    items.length > 0 &&
    html`<section class="card ${tone}"><h2>${title} <small>${items.length}</small></h2><ul>${items.map((item) => html`<li>${item}</li>`)}</ul></section>`
  );
}

function sideSummary(name: SideName, { label, commit, counts }: Side): Html {
  return html`<div><p><span class="dim">${name}</span> <b>${label}</b> <code title="${commit}">${commit?.slice(0, 12)}</code></p>
<p class="fraction"><b>${counts.proven}</b> of ${counts.total} proven</p>
<p class="lines">${verdictLines(counts).map((line) => html`<span>${line}</span>\n`)}</p></div>`;
}

function comparedFeature({ name, word, reason, claims }: ComparedFeature, comparison: Comparison): Html {
  const sides = SIDES.map((side) => ({ side, result: comparison[side].features.find((f) => f.name === name) }));
  const pairs = claims.map(
    (claim) =>
      html`<tr${claim.base !== claim.change && html` class="differs"`}><td>${claim.text} <small>${claim.rows.join(" ")}</small>${sides.map(
        ({ side, result }) => html`<td data-side="${side}">${claimOnSide(claim, side, result)}`,
      )}`,
  );
  const endings = sides.map(({ side, result }) => html`<td data-side="${side}">${ending(result, `${side}/${name}`)}`);
  return html`<details class="feature panel" id="feature-${name}"${word !== "proves nothing" && html` open`}><summary>${badge(TONES[word], word)} <b>${name}</b> <span class="dim">${reason}</span></summary>
<table class="pairs"><thead><tr><th scope="col">Claim<th scope="col">Base<th scope="col">Change</thead><tbody>${pairs}<tr><td class="dim">The whole check${endings}</tbody></table></details>\n`;
}

function claimOnSide(paired: PairedClaim, side: SideName, result: FeatureResult | undefined): Content {
  const state = paired[side];
  if (state === "absent") return html`<span class="dim">not made</span>`;
  const claim = result?.claims[paired.index[side] ?? -1];
  // A plain shell check words a failure differently from a pass.
  const ownWords = claim && claim.text !== paired.text && html` <span class="dim">as</span> ${claim.text}`;
  const word = html`<span class="${state}">${state}</span>${ownWords}`;
  if (!result || !claim || !(claim.detail || claim.commands?.length || claim.unearned?.length)) return word;
  return html`<details${state === "failed" && html` open`}><summary>${word}</summary>${claimEvidence(claim, result)}</details>`;
}

function ending(result: FeatureResult | undefined, folder: string): Content {
  if (!result) return html`<span class="dim">not run</span>`;
  return html`${outcomeBadge(result)} ${result.reused && `reused from ${result.reused}`}${result.skip?.reason}${faults(result)}${isFailure(result) && block(result.output)}<div class="files">${evidenceLinks(result, folder)}</div>`;
}
