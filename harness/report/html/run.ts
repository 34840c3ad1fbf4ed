import { basename } from "node:path";
import { isFailure, type RunResult } from "../../model/result.ts";
import type { RowVerdict } from "../../model/verdict.ts";
import { countLines } from "../plain.ts";
import { describeCommit, duration, failuresFirst, headline, heldThoughKnown, problemsOf } from "../summary.ts";
import { coverageSection } from "./coverage.ts";
import { featureDetails } from "./feature.ts";
import { ledgerPicture, ledgerTable, shareBar } from "./ledger.ts";
import { type Content, type Html, html, rowLink, shortList, type Tone } from "./markup.ts";
import { page } from "./page.ts";

const MOST_AT_A_GLANCE = 4;

/** `report.html` */
export function renderRun(result: RunResult): string {
  const { checkout, verdict, features } = result;
  const { tone, text } = headline(result);
  const product = basename(checkout.root);
  const [verification, ...fractions] = countLines(result);
  return page(
    `${text} · ${product}`,
    html`<header class="${tone}">
<p class="eyebrow">verify · ${product}</p>
<h1>${text}</h1>
<p class="dim"><span title="${checkout.commit}">${describeCommit(checkout)}</span> · ${result.startedAt.slice(0, 16).replace("T", " ")} UTC · ${duration(result.ms)}</p>
<p class="fraction"><b>${verdict.counts.proven}</b> of ${verdict.counts.total} behaviors proven <span class="dim"><b>${verdict.counts.exercised}</b> exercised</span></p>
${shareBar(verdict.rows)}
<p class="lines"><b>${verification}</b>${fractions.map((line) => html`\n<span>${line}</span>`)}</p>
<nav aria-label="Sections"><a href="#picture">Ledger</a> <a href="#features">Features</a> <a href="#behaviors">Behaviors</a> ${result.coverage && html`<a href="#coverage">Coverage</a> `}<a href="#about">This run</a></nav>
</header>
<main>
<div class="cards">${glance(result)}</div>
<section id="picture"><h2>The ledger by source</h2>${ledgerPicture(verdict.rows)}</section>
<section id="features"><h2>Features <small>${features.length}</small></h2>
${failuresFirst(features).map((feature) => featureDetails(feature, { isExcused: result.excused.includes(feature.name) }))}
</section>
<section id="behaviors"><h2>Behaviors <small>${verdict.rows.length}</small></h2>${ledgerTable(result)}</section>
${result.coverage && coverageSection(result.coverage)}
<section id="about"><h2>This run</h2>${about(result)}</section>
</main>`,
  );
}

/** What is wrong and what was left out, before anything else. */
function glance({ features, verdict, missedGates, notRun, warnings }: RunResult): Content {
  const link = (name: string): Html => html`<a class="id" href="#feature-${name}">${name}</a>`;
  const skipped = features.filter(({ outcome }) => outcome === "skipped");
  // What this run broke comes first, then what it showed to be still broken, then what only the ledger says.
  const rank = ({ status, claims }: RowVerdict): number => (status !== "broken" ? 0 : claims.length > 0 ? 1 : 2);
  const broken = verdict.rows.filter(({ counts }) => counts === "broken").sort((a, b) => rank(a) - rank(b));
  return [
    card("bad", "Gates missed", missedGates, (miss) => miss),
    card(
      "bad",
      "Failed",
      features.filter(isFailure),
      (feature) => html`${link(feature.name)} ${problemsOf(feature)[0]?.text}`,
    ),
    card("bad", "Not run", notRun, (name) => name),
    card(
      "bad",
      "Broken behaviors",
      broken,
      (row) =>
        html`${rowLink(row.id)} ${row.status === "broken" && html`<span class="dim">(known)</span> `}${row.behavior}`,
    ),
    card("mixed", "Skipped", skipped, ({ name, skip }) => html`${link(name)} ${skip?.reason}`),
    card(
      "mixed",
      "Stale proofs",
      verdict.rows.filter(({ stale }) => stale),
      (row) => html`${rowLink(row.id)} ${row.why}`,
    ),
    card("mixed", "Warnings", warnings, (warning) => warning),
  ];
}

function card<T>(tone: Tone, title: string, items: readonly T[], render: (item: T) => Content): Content {
  return (
    items.length > 0 &&
    html`<section class="card ${tone}"><h2>${title} <small>${items.length}</small></h2>${shortList(items, MOST_AT_A_GLANCE, render)}</section>`
  );
}

function about({ features, command, checkout, suite, platform, verdict }: RunResult): Html {
  const facts: [string, string | undefined][] = [
    ["Checkout", checkout.root],
    ["Commit", checkout.commit],
    ["Uncommitted", checkout.uncommitted.join(", ")],
    ["Suite", suite.root === checkout.root ? undefined : describeCommit(suite)],
    ["Platform", platform],
    ["Made by", `verify ${command}`],
    ["Marked broken, and held", verdict.mended.join(", ")],
    ["Marked [known], and held", heldThoughKnown(features).join("; ")],
    ["Could be recorded", verdict.recordable.join(", ")],
  ];
  const files = ["run.log", "result.json", "doctor.txt", "code.txt", "SHA256SUMS"];
  return html`<dl>${facts.map(([term, fact]) => fact && html`<dt>${term}</dt><dd>${fact}</dd>`)}<dt>Evidence</dt><dd class="files">${files.map((file) => html`<a href="./${file}">${file}</a> `)}</dd></dl>`;
}
