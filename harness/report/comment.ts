// A comparison as one comment on a pull request. What asks for action comes first.
import { quote } from "shlex";
import type { ChangedScript, ComparedFeature, Comparison, ComparisonWord, Side } from "../model/comparison.ts";
import { GREEN_ON_BOTH } from "../model/comparison.ts";
import { troubleOf } from "../model/result.ts";
import { plural, someOf } from "../model/words.ts";
import type { Showing } from "./comparison.ts";
import {
  countSteps,
  countWords,
  coverageSummary,
  describeStale,
  EDITED_CHECKS,
  openPoints,
  proofsOf,
  regressionsOf,
  resultOn,
  unmeasuredIn,
} from "./comparison.ts";
import { fitSections, type Item, type Section } from "./fit.ts";
import { code, inline, MARKS, preformatted } from "./markdown-text.ts";

/** GitHub refuses a comment of more than 65,536 characters. The rest is for what a bot adds. */
const MOST_BYTES = 65_000;
const MOST_CLAIMS = 20;

export function renderComment(comparison: Comparison, dir: string): string {
  const { base, change, features, noDifference, coverage, staleReceipts, changedAndNotRun, notes } = comparison;
  const { editedChecks = [] } = comparison;
  const having = (word: ComparisonWord): ComparedFeature[] => features.filter((feature) => feature.word === word);
  const [regressed, proving, broken, uncompared] = [
    having("regressed"),
    having("proves"),
    having("already broken"),
    having("not compared"),
  ];
  const doubted = having("proves nothing").filter(({ reason }) => reason !== GREEN_ON_BOTH);
  const head = [
    `## ${headline(comparison)}`,
    `From ${sideOf(base)} to ${comparison.range.includes("..") ? sideOf(change) : inline(change.label)}. Of ${plural(features.length, "feature")}: ${countWords(features)}.`,
    ...(noDifference ? [`There is ${inline(noDifference)}.`] : []),
    "",
  ].join("\n\n");
  const foot = `Behaviors: ${countSteps(comparison).replaceAll("->", "→")}, of ${change.counts.total}. Evidence: ${code(dir)}\n`;
  const sections: Section[] = [
    {
      head: `### Regressions (${regressed.length})\n`,
      items: regressed.flatMap((feature) => featureItems(feature, comparison)),
      share: 0.4,
    },
    {
      head: `### Proofs (${proving.length})\n`,
      items: proving.flatMap((feature) => featureItems(feature, comparison)),
      share: 0.1,
    },
    ...(coverage ? coverageSections(coverage) : []),
    listed(
      `Receipts that the change makes stale (${staleReceipts.length})`,
      staleReceipts.map(
        (receipt) =>
          `${inline(describeStale(receipt))}. Run ${code(`VERIFY_REAL_SESSION=1 verify run ${quote(receipt.feature)}`)}, then \`verify record\`.`,
      ),
    ),
    {
      ...listed("", editedChecks.map(code)),
      head: `### Checks that the change edits or removes (${editedChecks.length})\n\n${EDITED_CHECKS}\n\n`,
    },
    listed(`Not compared (${uncompared.length})`, byReason(uncompared)),
    folded(
      `Already broken on the base (${broken.length})`,
      broken.map(({ name, reason }) => {
        const result = resultOn(comparison.change, name);
        return `**${inline(name)}** (${inline(reason)}): ${inline((result && troubleOf(result)) ?? "")}`;
      }),
    ),
    folded(`No proof, and why (${doubted.length})`, byReason(doubted)),
    folded(`Changed files that no feature was seen to run (${changedAndNotRun.length})`, changedAndNotRun.map(code)),
    folded("How this was compared", notes.map(inline)),
  ];
  return head + fitSections(sections, MOST_BYTES - Buffer.byteLength(head + foot)) + foot;
}

function headline(comparison: Comparison): string {
  const { features, noDifference } = comparison;
  const count = (word: ComparisonWord): number => features.filter((feature) => feature.word === word).length;
  const [regressed, proving] = [count("regressed"), count("proves")];
  if (count("not compared") === features.length) return `${MARKS.mixed} Nothing could be compared`;
  const open = openPoints(comparison);
  const isClean = proving > 0 && open.length === 0;
  const findings = [
    regressed > 0 ? plural(regressed, "regression") : "No regression found",
    proving > 0 ? plural(proving, "proof") : noDifference ? "nothing to prove" : "no proof",
    ...open,
  ];
  return `${regressed > 0 ? MARKS.bad : isClean ? MARKS.good : MARKS.mixed} ${findings.join(", ")}`;
}

function sideOf({ label, commit = "" }: Side): string {
  return commit.startsWith(label) ? code(label.slice(0, 12)) : `${code(label)} (${commit.slice(0, 7)})`;
}

/** The feature's heading goes with its first claim, so that neither is left without the other. */
function featureItems(feature: ComparedFeature, comparison: Comparison): Item[] {
  const { name, word, reason } = feature;
  const isRegression = word === "regressed";
  const showings = (isRegression ? regressionsOf : proofsOf)(feature, comparison);
  const result = resultOn(comparison.change, name);
  const used = comparison.changed.filter((path) => result?.ran?.includes(path));
  const flags = result?.grade === "rehearsal" ? " --rehearse" : "";
  const again = `${result?.grade === "session" ? "VERIFY_REAL_SESSION=1 " : ""}verify compare ${comparison.range} ${quote(name)}${flags}`;
  const heading = [
    `\n**${inline(name)}**: ${inline(reason)}.`,
    ...(used.length > 0 ? [`Of the changed scripts it uses ${someOf(used.map(code))}.`] : []),
    ...(isRegression ? [`To see it again: ${code(again)}`] : []),
  ].join(" ");
  const item = ({ text, at, rows, evidence }: Showing): Item => ({
    text: `- ${isRegression ? MARKS.bad : MARKS.good} ${inline(text)} (${code(at)}${rows.length > 0 ? `; ${inline(someOf(rows))}` : ""})\n`,
    evidence:
      evidence &&
      (isRegression
        ? `\n${preformatted(evidence, 1500)}\n\n`
        : `\n<details><summary>On the base</summary>\n\n${preformatted(evidence, 800)}\n\n</details>\n\n`),
  });
  const [first, ...others] = showings.slice(0, MOST_CLAIMS).map(item);
  const rest = showings.length - MOST_CLAIMS;
  return [
    { ...first, text: `${heading}\n\n${first?.text ?? ""}` },
    ...others,
    ...(rest > 0
      ? [{ text: `- and ${plural(rest, "more claim")}, left out here; see report.html in the evidence\n` }]
      : []),
  ];
}

function coverageSections(scripts: readonly ChangedScript[]): Section[] {
  const unrun = scripts.flatMap(({ path, commands, doubt }) => {
    const items = commands
      .filter(({ state }) => state === "did not run")
      .map(({ line, text }) => `- ${code(`${path}:${line}`)} ${code(text)}\n`);
    const remark = doubt ? `\nMore of ${code(path)} may have run than was seen: ${inline(doubt)}.\n\n` : "";
    return items.map((text, at) => ({ text: at === items.length - 1 ? text + remark : text }));
  });
  const unmeasured = scripts.flatMap(unmeasuredIn);
  const summary = coverageSummary(scripts).replace(/^no/, "No");
  return [
    {
      head: `### Changed commands that no check ran (${unrun.length})\n\n`,
      items: [{ text: `${summary}.\n\n` }, ...unrun],
      share: 0.15,
    },
    {
      ...listed(
        "",
        unmeasured.map(({ place, why }) => `${code(place)}: ${inline(why)}`),
      ),
      head: `#### Not measurable\n\n`,
    },
  ];
}

function byReason(features: readonly ComparedFeature[]): string[] {
  const alike = new Map<string, string[]>();
  for (const { name, reason } of features) alike.set(reason, [...(alike.get(reason) ?? []), name]);
  return [...alike].map(([reason, names]) => `**${inline(someOf(names, 20))}**: ${inline(reason)}`);
}

function listed(title: string, lines: readonly string[]): Section {
  return { head: `### ${title}\n\n`, items: lines.map((line) => ({ text: `- ${line}\n` })), share: 0.04 };
}

function folded(title: string, lines: readonly string[]): Section {
  return { ...listed(title, lines), head: `<details><summary>${title}</summary>\n\n`, tail: "\n</details>\n" };
}
