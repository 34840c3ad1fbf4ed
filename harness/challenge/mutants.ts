// `sabotage --changed`: puts one small fault at a time into the changed commands that ran, and sees whether a check notices.
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Measurement } from "../coverage/measurement.ts";
import { commitInCopy } from "../git/copy.ts";
import { endRun } from "../history/summary.ts";
import { DEFAULT_JOBS } from "../model/host.ts";
import { readMark } from "../model/known.ts";
import { isWithin } from "../model/paths.ts";
import type { Claim, FeatureResult } from "../model/result.ts";
import { troubleOf } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { oneLine, plural, someOf } from "../model/words.ts";
import { withTempRoot } from "../sandbox/temp-root.ts";
import { readCheckout } from "../suite/code.ts";
import { surveyOf } from "../usage/survey.ts";
import { builtCopy } from "./built-copy.ts";
import { type Challenge, type Copies, prepareCopies } from "./copies.ts";
import type { Mutant } from "./mutant-plan.ts";
import { findChange, planMutants } from "./mutant-plan.ts";

type Fate =
  | { word: "caught"; by: string; reason: string }
  | { word: "survived"; features: string[] }
  | { word: "not tried"; reason: string };

export type MutantResult = Pick<Mutant, "path" | "line" | "command"> & { mutation: string } & Fate;

const OUT_OF_TIME = "the time budget ran out";
/** A mutant may loop for ever, so a check gets only this much more than three times what its control run took. */
const GRACE_SEC = 10;

export function mutateChange(
  challenge: Challenge,
  commit: string,
  budgetSec: number,
): Promise<{ mutants: MutantResult[]; dir: string }> {
  return withTempRoot(async (temp) => {
    const copies = await prepareCopies(challenge, temp);
    const log: string[] = [];
    const say = (text: string): void => {
      const line = oneLine(copies.evidence.redactor.text(text));
      log.push(line);
      challenge.announce(line);
    };
    const mutants = await measureChange(challenge, copies, commit, say);
    const results = await tryAll(challenge, copies, mutants, budgetSec, say);

    const count = (word: Fate["word"]): number => results.filter((result) => result.word === word).length;
    const left = results.filter((result) => result.word === "not tried" && result.reason === OUT_OF_TIME);
    const places = left.map(({ path, line }) => `${path}:${line}`);
    if (left.length > 0)
      say(`# the budget of ${budgetSec} s left out ${plural(left.length, "mutant")}: ${someOf(places, 20)}`);
    if (challenge.signal.aborted) say("# interrupted");
    say(`mutants: ${count("caught")} caught, ${count("survived")} survived, ${count("not tried")} not tried`);
    say(`# evidence: ${copies.evidence.dir}`);
    copies.evidence.write("run.log", `${log.join("\n")}\n`);
    copies.evidence.write("mutants.json", `${JSON.stringify({ format: 1, mutants: results }, null, 1)}\n`);
    endRun(copies.evidence, challenge.suite, []);
    return { mutants: results, dir: copies.evidence.dir };
  });
}

/** The control run is measured, which tells the features that run each command. */
async function measureChange(
  challenge: Challenge,
  copies: Copies,
  commit: string,
  say: (line: string) => void,
): Promise<Mutant[]> {
  const { paths, features } = await findChange(challenge, commit);
  if (paths.length === 0) {
    say(`# no bash script of the product differs from ${commit.slice(0, 7)}`);
    return [];
  }
  copies.ignored.notes().forEach(say);
  const copy = await builtCopy(copies);
  const measurement = new Measurement(copy, surveyOf(copy, (await readCheckout(copy)).files));
  const controls = new Map<string, FeatureResult>();
  for (const result of await copies.drive(copy, features, "control", { measurement })) {
    // A feature that is red on some claims can still notice a mutant by its others.
    if (result.outcome === "passed" || (result.outcome === "failed" && !result.fault)) {
      controls.set(result.name, result);
      const red = result.claims.find(({ ok, known }) => !ok && !known);
      if (red) say(`# ${result.name} fails without any mutant: ${red.text}`);
    } else if (!result.skip)
      say(`# ${result.name}: not used, since its control run did not end well: ${troubleOf(result)?.split("\n")[0]}`);
  }
  const { mutants, notes } = await planMutants(challenge, { commit, paths }, measurement, controls);
  notes.forEach(say);
  return mutants;
}

async function tryAll(
  challenge: Challenge,
  copies: Copies,
  mutants: readonly Mutant[],
  budgetSec: number,
  say: (line: string) => void,
): Promise<MutantResult[]> {
  const deadline = performance.now() + budgetSec * 1000;
  const whyStop = (): string | undefined =>
    challenge.signal.aborted ? "interrupted" : performance.now() > deadline ? OUT_OF_TIME : undefined;
  const results: MutantResult[] = [];
  const waiting = mutants.entries();
  const lane = async (): Promise<void> => {
    const copy = await builtCopy(copies);
    for (const [index, mutant] of waiting) {
      const { path, line, command, mutation } = mutant;
      const reason = whyStop();
      const fate: Fate = reason
        ? { word: "not tried", reason }
        : await withMutant(copy, mutant, () =>
            tryMutant(challenge, copies, copy, mutant, `mutant-${index + 1}`, whyStop),
          );
      results.push({ path, line, command: copies.evidence.redactor.text(command), mutation: mutation.kind, ...fate });
      const about = `${path}:${line}: ${mutation.kind} ${command}`;
      if (fate.word === "survived") say(`survived ${about}; it ran in ${someOf(fate.features)}`);
      else if (fate.word === "caught") say(`# caught ${about}, by ${fate.by}`);
      else if (!whyStop()) say(`# not tried ${about}: ${fate.reason}`);
    }
  };
  const lanes = Array.from({ length: Math.min(challenge.jobs ?? DEFAULT_JOBS, mutants.length) }, lane);
  for (const ended of await Promise.allSettled(lanes)) if (ended.status === "rejected") throw ended.reason;
  return results.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}

async function withMutant({ checkout }: Suite, { path, mutation }: Mutant, work: () => Promise<Fate>): Promise<Fate> {
  const file = realpathSync(join(checkout, path));
  if (!isWithin(checkout, file)) return { word: "not tried", reason: "it lies behind a link that leaves the checkout" };
  const original = readFileSync(file);
  // Committed, so that a check that clones the copy has it too.
  const put = (content: string | Buffer): Promise<void> => {
    writeFileSync(file, content);
    return commitInCopy(checkout, file, `Change ${path}`);
  };
  await put(mutation.text());
  return work().finally(() => put(original));
}

async function tryMutant(
  challenge: Challenge,
  copies: Copies,
  copy: Suite,
  { controls }: Mutant,
  folder: string,
  whyStop: () => string | undefined,
): Promise<Fate> {
  let trouble: string | undefined;
  for (const control of controls) {
    const reason = whyStop();
    if (reason) return { word: "not tried", reason };
    const wasRed = new Set(control.claims.filter(({ ok }) => !ok).map(({ text }) => text));
    const isNewRed = ({ ok, text }: Pick<Claim, "ok" | "text">): boolean => !ok && !wasRed.has(readMark(text).text);
    const feature = challenge.features.find(({ name }) => name === control.name) as Feature;
    const timeoutSec = challenge.timeoutSec ?? Math.ceil(GRACE_SEC + (3 * control.ms) / 1000);
    const [result] = await copies.drive(copy, [feature], folder, {
      stopAfter: isNewRed,
      timeoutSec,
      canObserve: false,
    });
    const red = result?.claims.find(isNewRed)?.text ?? (result?.outcome === "failed" ? result.fault : undefined);
    if (red !== undefined) return { word: "caught", by: control.name, reason: red };
    if (result?.outcome !== control.outcome)
      trouble ??= `${control.name}: ${(result && troubleOf(result)) ?? "it passes with the mutant, and fails without"}`;
  }
  return trouble
    ? { word: "not tried", reason: trouble }
    : { word: "survived", features: controls.map(({ name }) => name) };
}
