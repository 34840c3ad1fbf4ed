import type { RunResult } from "../../model/result.ts";
import { type Status, splitSource } from "../../model/row.ts";
import { describeDoubt } from "../../model/script-state.ts";
import type { RowVerdict } from "../../model/verdict.ts";
import { sharesByEntryPoint } from "./coverage.ts";
import { badge, type Content, type Html, html, shortList, type Tone } from "./markup.ts";

/** A row's colour: how it counts, with the stale and the merely exercised told apart. */
const SHADES = {
  proven: "proven",
  stale: "proven, stale",
  exercised: "unproven, exercised",
  unproven: "unproven",
  "blocked-here": "blocked here",
  broken: "broken",
} as const;
type Shade = keyof typeof SHADES;

const LEGEND: [Shade, string][] = [
  ["proven", "proven"],
  ["stale", "of them stale"],
  ["unproven", "unproven"],
  ["exercised", "of them exercised"],
  ["blocked-here", "blocked here"],
  ["broken", "broken"],
];
const TONES: Record<Status, Tone> = { broken: "bad", unproven: "plain", "blocked-here": "mixed", proven: "good" };
const TABLE_ORDER = Object.keys(TONES);
/** With more rows than this, a source is a bar, and not a square a row. */
const MOST_SQUARES = 1200;
const ROWS_A_PAGE = 100;

function shadeOf({ counts, stale, exercised }: RowVerdict): Shade {
  if (counts === "proven" && stale) return "stale";
  return counts === "unproven" && exercised ? "exercised" : counts;
}

function kindOf({ source }: RowVerdict): string {
  return splitSource(source).kind;
}

function byShade(rows: readonly RowVerdict[]): [Shade, RowVerdict[]][] {
  return (Object.keys(SHADES) as Shade[])
    .map((shade): [Shade, RowVerdict[]] => [shade, rows.filter((row) => shadeOf(row) === shade)])
    .filter(([, some]) => some.length > 0);
}

function describe(groups: [Shade, RowVerdict[]][]): string {
  return groups.map(([shade, rows]) => `${rows.length} ${SHADES[shade]}`).join("; ") || "no rows";
}

export function shareBar(rows: readonly RowVerdict[]): Html {
  const groups = byShade(rows);
  const parts = groups.map(
    ([shade, { length }]) =>
      html`<i class="${shade}" style="flex-grow:${length}" title="${length} ${SHADES[shade]}"></i>`,
  );
  return html`<div class="bar" role="img" aria-label="${describe(groups)}">${parts}</div>`;
}

export function ledgerPicture(rows: readonly RowVerdict[]): Html {
  const sources = [...new Set(rows.map(kindOf))].sort().map((kind) => {
    const own = rows.filter((row) => kindOf(row) === kind);
    const proven = own.filter(({ counts }) => counts === "proven").length;
    return html`<div class="source"><a href="#behaviors" data-source="${kind}"><b>${kind}</b> <span class="dim">${proven} of ${own.length} proven</span></a>${
      rows.length > MOST_SQUARES ? shareBar(own) : squares(own)
    }</div>`;
  });
  // A status counts its shades too, as it does in the verdict.
  const legend = LEGEND.map(([shade, words]) => {
    const { length } = rows.filter((row) => row.counts === shade || shadeOf(row) === shade);
    return (
      length > 0 && html`<a href="#behaviors" data-shade="${shade}"><i class="${shade}"></i>${length} ${words}</a>`
    );
  });
  return html`<div class="panel">${sources}<p class="legend">${legend}</p></div>`;
}

/** For the pointer. The keyboard has the table, and is spared a stop at every square. */
function squares(rows: readonly RowVerdict[]): Html {
  const groups = byShade(rows);
  const links = groups.map(([shade, some]) =>
    some.map(
      ({ id }) => html`<a class="${shade}" href="#row-${id}" title="${id}: ${SHADES[shade]}" tabindex="-1"></a>`,
    ),
  );
  return html`<div><span class="spoken">${describe(groups)}</span><div class="squares" aria-hidden="true">${links}</div></div>`;
}

/** The ledger's own word on a row ends in its ref. */
function withRefLink({ why, ref, cause }: RowVerdict, notes: Record<string, string>): Content {
  const href = Object.hasOwn(notes, ref) ? `#ref-${ref}` : /^https?:\/\/\S+$/.test(ref) && ref;
  return cause === "ledger" && href ? html`${why.slice(0, -ref.length)}<a href="${href}">${ref}</a>` : why;
}

/** Every row is in the page. Those past the first screenfuls are hidden, which spares the browser their layout. */
export function ledgerTable({ verdict: { rows }, features, coverage, refNotes = {} }: RunResult): Html {
  const shares = sharesByEntryPoint(coverage);
  const claimsOf = new Map(features.map(({ name, claims }) => [name, claims]));
  const claimLink = ({ feature, index }: RowVerdict["claims"][number]): Content => {
    const claim = claimsOf.get(feature)?.[index];
    return html`<a class="${claim?.ok ? "held" : "failed"}" href="#claim-${feature}/${index + 1}">${feature}: ${claim?.text.slice(0, 200)}</a>`;
  };
  const isHeld = ({ feature, index }: RowVerdict["claims"][number]): number =>
    Number(claimsOf.get(feature)?.[index]?.ok);
  const lines = rows
    .toSorted((a, b) => TABLE_ORDER.indexOf(a.counts) - TABLE_ORDER.indexOf(b.counts))
    .map((row, at) => {
      const claims = row.claims.toSorted((a, b) => isHeld(a) - isHeld(b));
      return html`<tr id="row-${row.id}" data-counts="${row.counts}" data-shade="${shadeOf(row)}" data-source="${kindOf(row)}"${at >= ROWS_A_PAGE && html` hidden`}><td>${badge(TONES[row.counts], row.counts.replace("-", " "))}${
        row.stale && html` <small>stale</small>`
      }${row.exercised && html` <small>exercised by a ${row.exercised}</small>`} <td><b class="id">${row.id}</b> ${row.behavior} <small>${row.source}</small>${shares.get(row.source)} <td>${withRefLink(row, refNotes)}${row.unobserved && html` <small>Its script was not observed: ${describeDoubt(row.unobserved)}.</small>`} ${
        claims.length > 0 && shortList(claims, 8, claimLink)
      }\n`;
    });
  const option = (value: string, label: string): Html => html`<option value="${value}">${label}</option>`;
  return html`<div class="controls" role="search">
<label>Search <input id="search" type="search" placeholder="id, behavior or claim (press /)"></label>
<label>Status <select id="status">${option("", "all")}${Object.entries(SHADES).map(([shade, label]) => option(shade, label))}</select></label>
<label>Source <select id="source">${option("", "all")}${[...new Set(rows.map(kindOf))].sort().map((kind) => option(kind, kind))}</select></label>
<output id="shown" class="dim" aria-live="polite"></output></div>
<table class="panel"><thead><tr><th scope="col">Counts as<th scope="col">Behavior<th scope="col">Why, and the claims behind it</thead>
<tbody id="rows" data-page="${ROWS_A_PAGE}">${lines}</tbody></table>
<button id="more" type="button" hidden>Show more</button>`;
}
