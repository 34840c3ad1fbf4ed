import { type FeatureResult, isFailure, type RunResult } from "../model/result.ts";
import { oneLine } from "../model/words.ts";
import { printable, quotedJson } from "./escape.ts";
import { countLines } from "./plain.ts";
import { explain, problemsOf, scriptRemarksOf, whyUnfinished } from "./summary.ts";

/** TAP 14: one point a feature, with its claims as a subtest. */
export function renderTap(result: RunResult): string {
  const unfinished = whyUnfinished(result);
  const remarks = [...result.missedGates.map((miss) => `gate missed: ${miss}`), ...countLines(result)];
  return [
    "TAP version 14",
    `1..${result.features.length}`,
    ...result.features.flatMap((feature, at) => featurePoint(feature, at + 1)),
    ...remarks.map((remark) => `# ${title(remark)}`),
    ...(unfinished ? [`Bail out! ${title(unfinished)}`] : []),
    "",
  ].join("\n");
}

function featurePoint(feature: FeatureResult, number: number): string[] {
  const { name, outcome, grade, skip } = feature;
  if (outcome === "skipped") return [`ok ${number} - ${title(name)} # SKIP ${title(skip?.reason ?? "")}`];
  const faults = problemsOf(feature).filter(({ claim }) => !claim);
  const inner = [
    ...feature.claims.map((claim) => ({ ...claim, claim })),
    ...faults.map((fault) => ({ ...fault, ok: false, rows: [] })),
  ].flatMap((point, at, all) => [
    ...pointLines(
      point.ok,
      at + 1,
      point.text,
      point.ok ? {} : { rows: point.rows, detail: explain(point, feature), at: point.claim?.at },
    ),
    ...(at === all.length - 1 ? [`1..${all.length}`] : []),
  ]);
  const remarks = [...(feature.reused ? [`reused from ${feature.reused}`] : []), ...scriptRemarksOf(feature)];
  const label = grade === "rehearsal" ? `${name} (rehearsal)` : name;
  const facts = isFailure(feature) ? { outcome, check: feature.check, output: feature.output } : {};
  return [
    `# Subtest: ${title(label)}`,
    ...remarks.map((remark) => `    # ${title(remark)}`),
    ...inner.map((line) => `    ${line}`),
    ...pointLines(!isFailure(feature), number, label, facts),
  ];
}

function pointLines(
  ok: boolean,
  number: number,
  text: string,
  facts: Record<string, string | string[] | undefined>,
): string[] {
  const yaml = Object.entries(facts).flatMap(([key, value = ""]) =>
    value.length > 0 ? `  ${key}: ${quotedJson(typeof value === "string" ? printable(value) : value)}` : [],
  );
  return [
    `${ok ? "ok" : "not ok"} ${number} - ${title(text)}`,
    ...(yaml.length > 0 ? ["  ---", ...yaml, "  ..."] : []),
  ];
}

/** A bare `#` would start a directive, and a last `{` a subtest. TAP has no escape for the second, so it is spelt out. */
function title(text: string): string {
  return printable(oneLine(text)).trim().replace(/\{$/, "\\x7b").replace(/[\\#]/g, "\\$&");
}
