import { basename } from "node:path";
import { defectsBy } from "../../model/known.ts";
import type { RunResult } from "../../model/result.ts";
import { countLines } from "../plain.ts";
import { describeCommit, duration, failuresFirst, headline, heldThoughKnown } from "../summary.ts";
import { coverageSection } from "./coverage.ts";
import { featureDetails } from "./feature.ts";
import { glance } from "./glance.ts";
import { ledgerPicture, ledgerTable, shareBar } from "./ledger.ts";
import { block, fileLink, type Html, html } from "./markup.ts";
import { page } from "./page.ts";

/** `report.html` */
export function renderRun(result: RunResult): string {
  const { checkout, verdict, features } = result;
  const { tone, text } = headline(result);
  const product = basename(checkout.root);
  const [verification, ...fractions] = countLines(result);
  const defects = defectsBy(verdict.rows);
  const where = [
    "--suite",
    result.suite.root,
    ...(result.suite.root === checkout.root ? [] : ["--checkout", checkout.root]),
  ];
  // Who ran one feature wants its story first.
  const isAlone = features.length === 1;
  const picture = html`<section id="picture"><h2>The ledger by source</h2>${ledgerPicture(verdict.rows)}</section>\n`;
  const details = html`<section id="features"><h2>Features <small>${features.length}</small></h2>
${failuresFirst(features, defects).map((feature) => featureDetails(feature, { defects, where, isAlone }))}
</section>\n`;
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
<div class="cards">${glance(result, defects)}</div>
${isAlone ? [details, picture] : [picture, details]}
<section id="behaviors"><h2>Behaviors <small>${verdict.rows.length}</small></h2>${ledgerTable(result)}</section>
${result.coverage && coverageSection(result.coverage)}
${result.refNotes && refNotes(result.refNotes)}
<section id="about"><h2>This run</h2>${about(result)}</section>
</main>`,
  );
}

function refNotes(notes: Record<string, string>): Html {
  const folds = Object.entries(notes).map(
    ([ref, text]) =>
      html`<details class="panel script" id="ref-${ref}"><summary class="id">${ref}</summary>${block(text)}</details>`,
  );
  return html`<section><h2>Notes that rows refer to <small>${folds.length}</small></h2>${folds}</section>`;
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
  return html`<dl>${facts.map(([term, fact]) => fact && html`<dt>${term}</dt><dd>${fact}</dd>`)}<dt>Evidence</dt><dd class="files">${files.map((file) => html`${fileLink(".", file)} `)}</dd></dl>`;
}
