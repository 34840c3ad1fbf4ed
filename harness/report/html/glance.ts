// The cards at the top of a run's page: what is wrong and what was left out, before anything else.

import type { Defects } from "../../model/known.ts";
import type { FeatureResult, RunResult } from "../../model/result.ts";
import { isFailure } from "../../model/result.ts";
import type { RowVerdict } from "../../model/verdict.ts";
import { someOf } from "../../model/words.ts";
import { problemsOf } from "../summary.ts";
import { type Content, type Html, html, rowLink, shortList, type Tone } from "./markup.ts";

const MOST_AT_A_GLANCE = 4;
const MOST_NEW_FAILURES = 20;

export function glance({ features, verdict, missedGates, notRun, warnings }: RunResult, defects: Defects): Content {
  const link = (name: string, to = `feature-${name}`): Html => html`<a class="id" href="#${to}">${name}</a>`;
  const failure = (feature: FeatureResult): Html => {
    const problems = problemsOf(feature);
    const { claim, text } =
      problems.find((one) => !one.claim || !defects.hasClaim(feature, one.claim)) ?? problems[0] ?? {};
    const place = claim?.step
      ? `step-${feature.name}/${claim.step}`
      : claim && `claim-${feature.name}/${feature.claims.indexOf(claim) + 1}`;
    return html`${link(feature.name, place)} ${text}`;
  };
  const byName = new Map(features.map((feature) => [feature.name, feature]));
  const hasRedClaim = ({ claims }: RowVerdict): boolean =>
    claims.some(({ feature, index }) => byName.get(feature)?.claims[index]?.ok === false);
  // What this run broke comes before what was known, and a row with a red claim of its own before one that only shares a feature with one.
  const rank = (row: RowVerdict): number => 2 * Number(row.status === "broken") + Number(!hasRedClaim(row));
  const broken = verdict.rows.filter(({ counts }) => counts === "broken").sort((a, b) => rank(a) - rank(b));
  const failed = features.filter(isFailure);
  return [
    card("bad", "Gates missed", missedGates, (miss) => miss),
    card(
      "bad",
      "Failed",
      failed.filter((one) => !defects.has(one)),
      failure,
      MOST_NEW_FAILURES,
    ),
    card("bad", "Not run", notRun, (name) => name),
    card(
      "bad",
      "Broken behaviors",
      broken,
      (row) =>
        html`${rowLink(row.id)} ${row.status === "broken" && html`<span class="dim">(known)</span> `}${row.behavior}`,
    ),
    card("mixed", "Known defects", failed.filter(defects.has), failure),
    card(
      "mixed",
      "Skipped",
      features.filter(({ outcome }) => outcome === "skipped"),
      ({ name, skip }) => html`${link(name)} ${skip?.reason}`,
    ),
    card(
      "mixed",
      "Outdated",
      features.filter(({ changedUnder }) => changedUnder),
      ({ name, changedUnder = [] }) => html`${link(name)} ${someOf(changedUnder)} changed while it ran`,
    ),
    card(
      "mixed",
      "Stale proofs",
      verdict.rows.filter(({ stale }) => stale),
      (row) => html`${rowLink(row.id)} ${row.why}`,
    ),
    card(
      "mixed",
      "Earned, and not observed",
      verdict.rows.filter(({ unobserved }) => unobserved),
      (row) => html`${rowLink(row.id)} ${row.behavior}`,
    ),
    card("mixed", "Warnings", warnings, (warning) => warning),
  ];
}

function card<T>(
  tone: Tone,
  title: string,
  items: readonly T[],
  render: (item: T) => Content,
  most = MOST_AT_A_GLANCE,
): Content {
  return (
    items.length > 0 &&
    html`<section class="card ${tone}"><h2>${title} <small>${items.length}</small></h2>${shortList(items, most, render)}</section>`
  );
}
