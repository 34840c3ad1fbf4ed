import { relative } from "node:path";
import { endRun } from "../history/summary.ts";
import type { Comparison, Side, SideName, StaleReceipt } from "../model/comparison.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { renderComment } from "../report/comment.ts";
import { comparisonLines } from "../report/comparison.ts";
import { renderComparison } from "../report/html/comparison.ts";
import { describeCode } from "../run/code-record.ts";
import { withTempRoot } from "../sandbox/temp-root.ts";
import { ignoredBy } from "../suite/code.ts";
import { differenceNotes, noDifference, reuseNotes } from "./compare-notes.ts";
import { type Challenge, type Copies, prepareCopies } from "./copies.ts";
import { COMPARISON_FILE, type Source, storedSources } from "./earlier.ts";
import { judgeRound } from "./judge-round.ts";
import { ignoredEntryPoints, type ProductChange, readProductChange } from "./product-change.ts";
import { type Range, spellRange } from "./range.ts";
import { driveRound, type Round } from "./round.ts";

export interface CompareRequest {
  range: Range;
  /** Runs only what the difference can affect, and takes current results over. */
  onlyChanged: boolean;
  baseline: readonly Source[];
  coverage: boolean;
  /** Reports and archives in the checkout, which are no part of the change. */
  outputs: readonly string[];
}

/** Runs today's checks on private copies of the base and of the change. */
export function compare(
  challenge: Challenge,
  request: CompareRequest,
): Promise<{ comparison: Comparison; dir: string }> {
  return withTempRoot(async (temp) => {
    const { suite, tree, signal } = challenge;
    const { range, outputs } = request;
    const copies = await prepareCopies(challenge, temp);
    const { evidence } = copies;
    const product = await readProductChange(challenge, copies, range, outputs);
    const { fixtures, changed } = product;
    const wantsLess = request.onlyChanged || (product.isEmpty && range.change.commit !== undefined);
    const whyAll = wantsLess ? whyAllRun(suite, copies, product) : undefined;
    const sources = wantsLess && !whyAll ? [...storedSources(suite), ...request.baseline] : undefined;

    const plan = { features: challenge.features, range, fixtures, outputs, isSecond: false };
    const round = await driveRound(challenge, copies, { ...plan, sources });
    const again = (features: Feature[]): Promise<Round> =>
      driveRound(challenge, copies, { ...plan, features, isSecond: true });
    const features = await judgeRound(challenge, copies, product, round, again);
    const coverage =
      request.coverage && !signal.aborted
        ? await (await import("./measure-change.ts")).measureChange(challenge, copies, range, product, round.change)
        : undefined;

    const side = (name: SideName): Side => ({
      label: range[name].label,
      commit: range[name].commit ?? tree.commit,
      counts: round[name].verdict.counts,
      features: [...round[name].results.values()].map((result) => ({ ...result, inputs: undefined })),
    });
    const [base, change] = [side("base"), side("change")];
    const ran = new Set([...base.features, ...change.features].flatMap((feature) => feature.ran ?? []));
    const removed = new Set(product.removed);
    const isIgnored = ignoredBy(suite);
    const notes = [
      ...differenceNotes(challenge, range, product, round),
      ...copies.ignored.notes().map((line) => line.replace(/^# /, "")),
      ...(whyAll ? [`--changed: every feature runs on both sides, since ${whyAll}`] : []),
      ...(sources ? reuseNotes(challenge.features, round, changed) : []),
    ];
    const comparison: Comparison = {
      base,
      change,
      features,
      changedAndNotRun: changed.filter(
        (path) => !path.startsWith("../") && !ran.has(path) && !isIgnored(path) && !removed.has(path),
      ),
      editedChecks: product.editedChecks,
      changed,
      range: spellRange(range),
      noDifference: noDifference(range, product),
      notes: notes.map(evidence.redactor.text),
      staleReceipts: staleReceipts(suite, product, round),
      coverage,
    };

    const ofCommits = range.change.commit && `base ${base.commit}\nchange ${change.commit}\n`;
    evidence.write("code.txt", ofCommits ?? (await describeCode(tree)));
    evidence.writeRedacted("run.log", `${comparisonLines(comparison, evidence.dir).join("\n")}\n`);
    evidence.writeRedacted(COMPARISON_FILE, `${JSON.stringify({ format: 1, ...comparison }, null, 1)}\n`);
    evidence.writeRedacted("report.html", renderComparison(comparison));
    evidence.writeRedacted("comment.md", renderComment(comparison, evidence.dir));
    endRun(evidence, suite, []);
    return { comparison, dir: evidence.dir };
  });
}

/** Why a result's inputs cannot tell whether this change affects it. */
function whyAllRun(suite: Suite, { ignored }: Copies, { changed }: ProductChange): string | undefined {
  const beside = changed.filter((path) => path.startsWith("../"));
  if (beside.length > 0) return `files beside the checkout differ, whose use may not be seen: ${someOf(beside, 3)}`;
  const unbuilt = [...ignoredEntryPoints(suite, ignored).values()];
  return unbuilt.length > 0 ? `git ignores ${someOf(unbuilt, 3)}` : undefined;
}

/** Those that are stale on the change, and were not before it. */
function staleReceipts(suite: Suite, { changed, ofSuite }: ProductChange, { base, change }: Round): StaleReceipt[] {
  // The base has today's suite and lock, so it looks stale by the change's own edits to a check, and by what led to a new recording.
  const isRecordedAnew = ofSuite.includes(relative(suite.configDir, suite.lockFile));
  const ofChange = new Set([...ofSuite, ...(isRecordedAnew ? changed : [])]);
  const before = new Map(base.verdict.rows.map(({ id, stale = [] }) => [id, stale]));
  const found = new Map<string, StaleReceipt>();
  for (const { id, ref, stale = [] } of change.verdict.rows) {
    if (stale.length === 0 || before.get(id)?.some((cause) => !ofChange.has(cause))) continue;
    const { rows = [], by = [] } = found.get(ref) ?? {};
    found.set(ref, { feature: ref, rows: [...rows, id], by: [...new Set([...by, ...stale])] });
  }
  return [...found.values()];
}
