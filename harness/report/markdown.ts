import { type FeatureResult, isFailure, type RunResult } from "../model/result.ts";
import { excerpt } from "../model/words.ts";
import { escapeMarkup } from "./escape.ts";
import { inline, MARKS } from "./markdown-text.ts";
import { countLines } from "./plain.ts";
import {
  describeCommit,
  duration,
  explainWithPlace,
  headline,
  problemsOf,
  rerunCommand,
  scriptRemarksOf,
} from "./summary.ts";

/** Characters a section. GitHub drops a step summary of over 1 MiB whole. */
const SECTION_SIZE = 40_000;
const MOST_PROBLEMS = 5;

export function renderMarkdown(result: RunResult): string {
  const { tone, text } = headline(result);
  const { features, verdict } = result;
  const having = (outcome: FeatureResult["outcome"]): FeatureResult[] => features.filter((f) => f.outcome === outcome);
  const broken = verdict.rows.filter(({ counts }) => counts === "broken");
  return [
    `## ${MARKS[tone]} ${inline(text)}\n`,
    `${inline(describeCommit(result.checkout))}; took ${duration(result.ms)}\n`,
    ["```text", ...countLines(result), "```\n"].join("\n"),
    ...section("Gates missed", result.missedGates, (miss) => `- ${inline(miss)}`),
    ...section("Failed", features.filter(isFailure), failure),
    ...section("Not run", result.notRun, (name) => `- ${inline(name)}`),
    ...section(
      "Broken behaviors",
      broken,
      (row) => `- **${inline(row.id)}**: ${inline(`${row.behavior} (${row.why})`)}`,
    ),
    ...section(
      "Skipped",
      having("skipped"),
      ({ name, skip }) => `- **${inline(name)}**: ${inline(skip?.reason ?? "")}`,
    ),
    ...section(
      "Scripts that were not seen to run",
      features.filter((feature) => scriptRemarksOf(feature).length > 0),
      (feature) => `- **${inline(feature.name)}**: ${inline(scriptRemarksOf(feature).join("; "))}`,
    ),
    ...section("Warnings", result.warnings, (warning) => `- ${inline(warning)}`),
    ...section(
      "Passed",
      having("passed"),
      (feature) => `- ${inline(feature.name)} (${feature.grade}, ${duration(feature.ms)}${reuseOf(feature)})`,
    ),
  ].join("\n");
}

function section<T>(title: string, items: readonly T[], render: (item: T) => string): string[] {
  const shown: string[] = [];
  let size = 0;
  for (const item of items) {
    const text = render(item);
    size += text.length;
    if (size > SECTION_SIZE && shown.length > 0) break;
    shown.push(text);
  }
  const rest = items.length > shown.length ? [`- and ${items.length - shown.length} more in report.html`] : [];
  return items.length > 0 ? [`### ${title} (${items.length})\n`, ...shown, ...rest, ""] : [];
}

function failure(feature: FeatureResult): string {
  const problems = problemsOf(feature);
  return [
    `- **${inline(feature.name)}**: ${feature.outcome}${reuseOf(feature)}. Run it again with \`${rerunCommand(feature)}\``,
    ...problems.slice(0, MOST_PROBLEMS).flatMap((problem) => {
      const detail = excerpt(
        explainWithPlace(problem, feature) || (problem.claim ? "" : feature.output.trimEnd()),
        1500,
      );
      // On one line, so that nothing in it can end the block or the list.
      const block = `    <pre>${escapeMarkup(detail).replaceAll("\n", "&#10;")}</pre>`;
      return [`  - not ok: ${inline(problem.text)}`, ...(detail ? [block] : [])];
    }),
    ...(problems.length > MOST_PROBLEMS ? [`  - and ${problems.length - MOST_PROBLEMS} more`] : []),
  ].join("\n");
}

function reuseOf({ reused }: FeatureResult): string {
  return reused ? `, reused from ${inline(reused)}` : "";
}
