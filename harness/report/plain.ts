// The plain lines of a run: what a pipe gets, and what run.log holds.

import type { Finding } from "../model/finding.ts";
import { markedText } from "../model/known.ts";
import { type FeatureResult, isFailure, type RunResult, tally } from "../model/result.ts";
import type { Counts } from "../model/verdict.ts";
import { oneLine, someOf } from "../model/words.ts";
import { coverageLines } from "./coverage.ts";
import { heldThoughKnown, scriptRemarks } from "./summary.ts";

const MOST_WARNINGS_SHOWN = 8;

export function findingLine({ level, text }: Finding): string {
  return `${level} - ${oneLine(text)}`;
}

export function doctorLines(findings: readonly Finding[]): string[] {
  const problems = findings.filter(({ level }) => level === "not ok").length;
  return [
    ...findings.map(findingLine),
    `# doctor: ${problems === 0 ? "worth driving" : `not worth driving, ${problems} problem(s)`}`,
  ];
}

/** What a run repeats of the doctor. */
export function warningLines(findings: readonly Finding[]): string[] {
  const warnings = findings.filter(({ level }) => level === "warn").map(findingLine);
  const rest = warnings.length - MOST_WARNINGS_SHOWN;
  return [...warnings.slice(0, MOST_WARNINGS_SHOWN), ...(rest > 0 ? [`warn - ${rest} more in doctor.txt`] : [])];
}

export function featureLines(feature: FeatureResult): string[] {
  const { name, outcome, attempts, skip } = feature;
  const [fault, ...faultDetail] = feature.fault?.split("\n") ?? [];
  const doubts = feature.claims.flatMap((claim) => scriptRemarks({ ...claim, unearned: [] }));
  return [
    "",
    `=== ${name}`,
    ...feature.claims.flatMap((claim) => [
      `${claim.ok ? "ok" : "not ok"} - ${oneLine(markedText(claim))}`,
      ...commented(claim.detail),
      ...commented(claim.ok ? "" : `at ${claim.at ?? feature.check}`),
      ...scriptRemarks({ ...claim, unobserved: [] }).map((remark) => `warn - ${oneLine(remark)}`),
    ]),
    ...[...new Set(doubts)].map((remark) => `# ${oneLine(remark)}`),
    ...(isFailure(feature) ? commented(feature.output) : []),
    ...(fault === undefined
      ? []
      : [`not ok - ${name}: ${outcome === "error" ? "environment: " : ""}${oneLine(fault)}`]),
    ...commented(faultDetail.join("\n")),
    ...feature.warnings.map((warning) => `warn - ${oneLine(warning)}`),
    ...(skip ? [`skip: ${oneLine(skip.reason)}`] : []),
    ...(attempts ? [`# ${name}: passed ${attempts.passed} of ${attempts.of}`] : []),
    ...(feature.grade === "rehearsal" && !skip
      ? [`# ${name}: rehearsed with a scripted model, which proves nothing`]
      : []),
    ...(feature.reused ? [`# ${name}: reused from ${oneLine(feature.reused)}`] : []),
    `result: ${name} ${outcome}`,
  ];
}

/** Remarks, then the four lines that end every run. */
export function closingLines(result: RunResult, evidenceDir: string): string[] {
  const { mended, recordable } = result.verdict;
  const isFinished = result.state === "finished";
  const remark = (lead: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`# ${lead}: ${someOf(names, 20)}`] : [];
  return [
    "",
    ...result.warnings.map((warning) => `warn - ${warning}`),
    ...(isFinished ? [] : ["# interrupted: this run proves nothing"]),
    ...remark("not run", result.notRun),
    ...remark("red on known defects, which --allow-broken lets pass", result.excused),
    ...mended.map((id) => `# ${id} is marked broken, and all its claims held`),
    ...heldThoughKnown(result.features).map((claim) => `# marked [known], and it held: ${claim}`),
    ...remark("could now be recorded with `verify record`", isFinished ? recordable : []),
    ...result.missedGates.map(gateLine),
    ...(result.coverage ? coverageLines(result.coverage) : []),
    ...countLines(result),
    `# evidence: ${evidenceDir}`,
  ].map(oneLine);
}

/** Every format carries these three lines word for word. */
export function countLines({ features, verdict }: RunResult): string[] {
  const { passed, failed, skipped } = tally(features);
  return [`verification: ${passed} passed, ${failed} failed, ${skipped} skipped`, ...verdictLines(verdict.counts)];
}

export function gateLine(miss: string): string {
  return `# gate missed: ${miss}`;
}

export function verdictLines(counts: Counts): [string, string] {
  const { total, proven, unproven, broken, blocked, exercised, driven, rehearsed, stale } = counts;
  return [
    `proven ${proven} of ${total} behaviors; ${unproven} unproven; ${broken} broken; ${blocked} blocked here`,
    `exercised ${exercised} of ${total} behaviors; ${driven} driven; ${rehearsed} rehearsed; ${stale} stale`,
  ];
}

/** Foreign text as comments, so that none of it reads as a claim, a result or a CI command. */
function commented(text: string | undefined): string[] {
  return (text ?? "").split("\n").flatMap((line) => (line.trim() === "" ? [] : `#   ${oneLine(line.trimEnd())}`));
}
