import { join } from "node:path";
import { endRun } from "../history/summary.ts";
import { splitSubcommand } from "../model/help.ts";
import { DEFAULT_JOBS } from "../model/host.ts";
import { type Claim, type FeatureResult, isFailure } from "../model/result.ts";
import { type Row, splitSource } from "../model/row.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { excerpt, oneLine } from "../model/words.ts";
import { withTempRoot } from "../sandbox/temp-root.ts";
import { findScripts, findTools } from "../suite/entry-points.ts";
import { builtCopy } from "./built-copy.ts";
import { type Challenge, type Copies, prepareCopies } from "./copies.ts";
import { HARMS, type Target, withDisabled } from "./disable.ts";

/** One script of one feature. */
interface Trial {
  feature: Feature;
  control: FeatureResult;
  target: Target;
  /** The ids of the script's rows. */
  rows: string[];
}

export type TrialResult = { feature: string } & (
  | { word: "caught" | "missed"; script: string; reason?: string }
  | { word: "not tried"; script?: string; reason: string /** What failed in a control run. */; cause?: string }
);

/** Disables, one at a time, each script whose row a feature claims. A claim on that row must notice. */
export function sabotage(challenge: Challenge): Promise<{ findings: TrialResult[]; dir: string }> {
  return withTempRoot(async (temp) => {
    const copies = await prepareCopies(challenge, temp);
    const findings: TrialResult[] = [];
    const log: string[] = [];
    const say = (line: string): void => {
      log.push(oneLine(line));
      challenge.announce(oneLine(line));
    };
    const report = (finding: TrialResult): void => {
      findings.push(finding);
      findingLines(finding).forEach(say);
    };

    copies.ignored.notes().forEach(say);
    const first = await builtCopy(copies);
    const controls = await copies.drive(first, challenge.features, "control");
    for (const control of controls) await tryInstructions(challenge, copies, first, control, report);
    const trials = controls.flatMap((control) => planTrials(challenge, first, control, findings, report));
    const waiting = trials.values();
    const lane = async (_: unknown, index: number): Promise<void> => {
      // A copy each, and none that the control run has used.
      const copy = await builtCopy(copies);
      for (const trial of waiting) {
        if (challenge.signal.aborted) return;
        report(await tryScript(copies, copy, trial, join(temp.dir, `disabled-${index}`)));
      }
    };
    const lanes = await Promise.allSettled(
      Array.from({ length: Math.min(challenge.jobs ?? DEFAULT_JOBS, trials.length) }, lane),
    );
    for (const ended of lanes) if (ended.status === "rejected") throw ended.reason;

    const count = (word: TrialResult["word"]): number => findings.filter((finding) => finding.word === word).length;
    if (challenge.signal.aborted) say("# interrupted");
    say(`sabotage: ${count("caught")} caught, ${count("missed")} missed, ${count("not tried")} not tried`);
    say(`# evidence: ${copies.evidence.dir}`);
    copies.evidence.write("run.log", `${log.join("\n")}\n`);
    endRun(copies.evidence, challenge.suite, []);
    return { findings, dir: copies.evidence.dir };
  });
}

function claimedRows({ ledger, onlyRows }: Challenge, control: FeatureResult): Row[] {
  const claimed = new Set(control.claims.flatMap((claim) => claim.rows));
  return ledger.rows.filter(({ id }) => claimed.has(id) && (onlyRows?.includes(id) ?? true));
}

/** One after another, since each is a whole session. */
async function tryInstructions(
  challenge: Challenge,
  copies: Copies,
  intact: Suite,
  control: FeatureResult,
  report: (finding: TrialResult) => void,
): Promise<void> {
  const feature = challenge.features.find(({ name }) => name === control.name) as Feature;
  if (control.outcome !== "passed" || !control.session) return;
  const { breachesOf, judgeBreach } = await import("./instructions.ts");
  for (const breach of breachesOf(challenge.suite, feature, control, claimedRows(challenge, control))) {
    if (challenge.signal.aborted) return;
    if ("why" in breach) {
      report({ feature: feature.name, word: "not tried", script: breach.row, reason: breach.why });
      continue;
    }
    const about = { feature: feature.name, script: breach.label };
    const copy = breach.remove ? await builtCopy(copies) : intact;
    if (breach.remove && !breach.remove(copy)) {
      report({ ...about, word: "not tried", reason: "it was not found in the private copy" });
      continue;
    }
    const folder = `${breach.remove ? "without" : "breaks"}/${breach.row.replace(/[^\w.-]/g, "_")}`;
    const [result] = await copies.drive(copy, [feature], folder, {
      sessions: { ...challenge.sessions, ...breach.sessions },
    });
    report({ ...about, ...judgeBreach(breach.row, result) });
  }
}

function planTrials(
  challenge: Challenge,
  copy: Suite,
  control: FeatureResult,
  earlier: readonly TrialResult[],
  report: (finding: TrialResult) => void,
): Trial[] {
  const feature = challenge.features.find(({ name }) => name === control.name) as Feature;
  const scripts = findScripts(copy);
  const trials = new Map<string, Trial>();
  for (const row of claimedRows(challenge, control)) {
    const { kind, target: name } = splitSource(row.source);
    if (kind !== "bin" || !(scripts.has(name) || Object.hasOwn(copy.config.commands, name))) continue;
    const trial = trials.get(name) ?? { feature, control, target: { name, path: scripts.get(name) }, rows: [] };
    trials.set(name, { ...trial, rows: [...trial.rows, row.id] });
  }
  // A subcommand is disabled with its whole tool. Where the tool's own row is claimed, that claim has to notice.
  const ofScripts = new Set(trials.keys());
  for (const row of claimedRows(challenge, control)) {
    const { kind, target } = splitSource(row.source);
    const tool = kind === "sub" ? findTools(copy).get(splitSubcommand(target).tool) : undefined;
    if (!tool || ofScripts.has(tool.name)) continue;
    trials.set(tool.name, { feature, control, target: tool, rows: [...(trials.get(tool.name)?.rows ?? []), row.id] });
  }
  const wasTried = trials.size > 0 || earlier.some((finding) => finding.feature === feature.name);
  if (control.outcome === "passed" && wasTried) return [...trials.values()];
  const why = control.skip ? `it skips: ${control.skip.reason}` : "its control run did not pass";
  report({
    feature: feature.name,
    word: "not tried",
    reason: control.outcome === "passed" ? "it claims no script's row" : why,
    cause: causeOf(control),
  });
  return [];
}

async function tryScript(copies: Copies, copy: Suite, trial: Trial, aside: string): Promise<TrialResult> {
  const { feature, control, target, rows } = trial;
  const about = { feature: feature.name, script: target.path ?? target.name };
  const namesRow = (claim: Pick<Claim, "rows">): boolean => claim.rows.some((id) => rows.includes(id));
  const isRed = (claim: Pick<Claim, "ok" | "rows">): boolean => !claim.ok && namesRow(claim);
  const folderName = target.name.replace(/[^\w.-]/g, "_");
  let reason: string | undefined;
  for (const harm of HARMS) {
    const folder = `${harm.replace(" ", "-")}/${folderName}`;
    const [result] = await withDisabled(copy, target, harm, aside, (suite) =>
      copies.drive(suite, [feature], folder, { stopAfter: isRed }),
    );
    if (result?.claims.some(isRed)) continue;
    if (!result || result.outcome === "error")
      return { ...about, word: "not tried", reason: result?.fault ?? "interrupted" };
    // A crash may end the check before it comes to the claim. Doing nothing must not: that would hide a claim that cannot fail.
    const stoppedShort =
      result.outcome === "failed" && result.claims.filter(namesRow).length < control.claims.filter(namesRow).length;
    const why = stoppedShort ? ": the check failed before it came to them" : "";
    if (!stoppedShort || harm === "does nothing")
      return { ...about, word: "missed", reason: `no claim on ${rows.join(", ")} went red when it ${harm}${why}` };
    reason = "when it crashes, the check fails before its claims";
  }
  // A check may fail whenever it runs again, whatever was disabled. A real session is too dear to ask that of.
  if (control.grade === "session") return { ...about, word: "caught", reason };
  const [again] = await copies.drive(copy, [feature], `control-again/${folderName}`);
  if (again?.outcome === "passed") return { ...about, word: "caught", reason };
  const why = again ? "its control run did not pass again, with the script put back" : "interrupted";
  return { ...about, word: "not tried", reason: why, cause: again && causeOf(again) };
}

function causeOf(result: FeatureResult): string | undefined {
  const claim = result.claims.find(({ ok }) => !ok);
  const lines = [claim && `not ok - ${claim.text}`, claim?.detail, result.fault, ...result.warnings];
  return isFailure(result) ? excerpt(lines.filter(Boolean).join("\n"), 2000) : undefined;
}

function findingLines(finding: TrialResult): string[] {
  const { feature, word, script, reason } = finding;
  if (finding.word === "not tried") {
    const cause = finding.cause?.split("\n").map((line) => `#   ${line}`) ?? [];
    return [`# ${feature}: not tried${script ? ` with ${script}` : ""}: ${reason}`, ...cause];
  }
  return [`${feature}: ${word} ${script}`, ...(reason ? [`#   ${reason}`] : [])];
}
