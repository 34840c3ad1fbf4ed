import { join } from "node:path";
import { changedBetween } from "../git/history.ts";
import { endRun } from "../history/summary.ts";
import { readLedger } from "../ledger/ledger.ts";
import type { ComparedFeature, Comparison, Side, SideName } from "../model/comparison.ts";
import { isWithin } from "../model/paths.ts";
import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { oneLine, someOf } from "../model/words.ts";
import { score } from "../proof/score.ts";
import { renderComparison } from "../report/html/comparison.ts";
import { verdictLines } from "../report/plain.ts";
import { describeCode } from "../run/code-record.ts";
import { withTempRoot } from "../sandbox/temp-root.ts";
import { ignoredBy } from "../suite/code.ts";
import { findScripts } from "../suite/entry-points.ts";
import { type Challenge, type Copies, prepareCopies } from "./copies.ts";
import { GREEN_ON_BOTH, judgeFeature } from "./judge.ts";

export interface Base {
  /** As the user named it. */
  label: string;
  commit: string;
}

interface DrivenSide extends Side {
  /** Its scripts, by the ids of their rows. */
  scripts: Map<string, string>;
  buildFailure?: string;
}

/** Runs today's checks on private copies of the base and of the change. */
export function compare(
  challenge: Challenge,
  from: Base,
): Promise<{ comparison: Comparison; lines: string[]; dir: string }> {
  return withTempRoot(async (temp) => {
    const copies = await prepareCopies(challenge, temp);
    const { evidence } = copies;
    // The change is copied first, before the user can edit it further.
    const change = await driveSide(challenge, copies, "change", {
      label: "the working tree",
      commit: challenge.tree.commit,
    });
    const base = await driveSide(challenge, copies, "base", from);
    const onlyIn = (one: DrivenSide, other: DrivenSide): Map<string, string> =>
      new Map([...one.scripts].filter(([id]) => !other.scripts.has(id)));
    const scripts = { added: onlyIn(change, base), removed: onlyIn(base, change) };

    const changed = await changedProduct(challenge, from);
    const features = challenge.features.map(({ name }): ComparedFeature => {
      const [before, after] = [base, change].map((side) => side.features.find((feature) => feature.name === name));
      if (before && after && !challenge.signal.aborted)
        return judgeFeature(before, after, { ...scripts, isSameCode: changed.length === 0 });
      return {
        name,
        word: "not compared",
        reason: challenge.signal.aborted ? "interrupted" : `${change.buildFailure ?? base.buildFailure}`,
        claims: [],
      };
    });
    const side = ({ label, commit, counts, features: results }: DrivenSide): Side => ({
      label,
      commit,
      counts,
      features: results,
    });
    const ran = new Set([base, change].flatMap((each) => each.features.flatMap((feature) => feature.ran ?? [])));
    const isIgnored = ignoredBy(challenge.suite);
    const comparison: Comparison = {
      base: side(base),
      change: side(change),
      features,
      changedAndNotRun: changed.filter((path) => !ran.has(path) && !isIgnored(path)),
    };

    const lines = comparisonLines(comparison, evidence.dir);
    evidence.write("code.txt", await describeCode(challenge.tree));
    evidence.writeRedacted("run.log", `${lines.join("\n")}\n`);
    evidence.writeRedacted("comparison.json", `${JSON.stringify({ format: 1, ...comparison }, null, 1)}\n`);
    evidence.writeRedacted("report.html", renderComparison(comparison));
    endRun(evidence, challenge.suite, []);
    return { comparison, lines, dir: evidence.dir };
  });
}

async function driveSide(
  challenge: Challenge,
  copies: Copies,
  name: SideName,
  { label, commit }: Pick<Side, "label" | "commit">,
): Promise<DrivenSide> {
  const { suite, built } = await copies.copy(name === "base" ? commit : undefined);
  if (built.output !== "") copies.evidence.write(`${name}.build.log`, built.output);
  const features = built.ok ? await copies.drive(suite, challenge.features, name, { commit }) : [];
  const { counts } = await score(suite, readLedger(suite), features);
  const buildFailure = built.ok ? undefined : `the ${name} did not build (${built.ending})`;
  return { label, commit, counts, features, scripts: scriptsByRow(suite, challenge.ledger.rows), buildFailure };
}

function scriptsByRow(suite: Suite, rows: readonly Row[]): Map<string, string> {
  const paths = new Map([...findScripts(suite)].map(([name, path]) => [`bin:${name}`, path]));
  return new Map(rows.flatMap(({ id, source }) => (paths.has(source) ? [[id, paths.get(source) as string]] : [])));
}

/** Both sides get today's suite, so a change to that is no difference between them. */
async function changedProduct({ suite, tree }: Challenge, from: Base): Promise<string[]> {
  const ours = [
    suite.ledgerFile,
    suite.lockFile,
    suite.featuresDir,
    suite.checksDir,
    suite.tracesDir,
    suite.standInsDir,
  ];
  const changed = await changedBetween(from.commit, tree);
  return changed.filter((path) => !ours.some((own) => isWithin(own, join(suite.checkout, path))));
}

function comparisonLines({ base, change, features, changedAndNotRun }: Comparison, dir: string): string[] {
  const colour = { held: "green", failed: "red", absent: "not made" };
  const step = (word: "proven" | "exercised" | "broken"): string =>
    `${word} ${base.counts[word]} -> ${change.counts[word]}`;
  return [
    `# base ${base.label} (${base.commit?.slice(0, 7)}), against ${change.label}`,
    ...features.flatMap(({ name, word, reason, claims }) => [
      `${name}: ${word}`,
      ...(word === "proves nothing" && reason === GREEN_ON_BOTH ? [] : [`#   ${reason}`]),
      ...claims
        .filter((claim) => claim.base !== claim.change)
        .map((claim) => `#   ${colour[claim.base]} -> ${colour[claim.change]}: ${claim.text}`),
    ]),
    ...(changedAndNotRun.length > 0
      ? [`# changed, and seen to run in no feature: ${someOf(changedAndNotRun, 50)}`]
      : []),
    `# base: ${verdictLines(base.counts)[0]}`,
    `# change: ${verdictLines(change.counts)[0]}`,
    `# ${step("proven")}; ${step("exercised")}; ${step("broken")}`,
    `# evidence: ${dir}`,
  ].map(oneLine);
}
