import { readTree } from "../../git/tree.ts";
import { readPresent, readStanding } from "../../history/read-standing.ts";
import type { Standing } from "../../history/standing.ts";
import { currentResults } from "../../history/standing.ts";
import { readSoundLedger } from "../../ledger/ledger.ts";
import { messageOf } from "../../model/refusal.ts";
import type { Feature, Suite } from "../../model/suite.ts";
import { probeCommand } from "./command.ts";
import type { Premise } from "./file.ts";
import { probeFile, probeFiles } from "./files.ts";
import { probeFeatures, probeRows, refsOf } from "./ledger.ts";
import { type Observation, type PremiseVerdict, unverifiable } from "./observation.ts";

export type Checked = { premise: string } & Observation;

export interface Setting {
  checkout: string;
  suite?: Suite;
  /** The premise file, relative to the checkout. It holds every text that it asks about. */
  ownFile: string;
  signal: AbortSignal;
  /** Runs features as `verify run` does. */
  drive(suite: Suite, features: Feature[]): Promise<unknown>;
}

const VERDICTS: PremiseVerdict[] = ["confirmed", "partial", "refuted", "unverifiable"];

/** In order, and each looks afresh: a command may build what the next probe counts. */
export async function checkPremises(premises: readonly Premise[], setting: Setting): Promise<Checked[]> {
  const checked: Checked[] = [];
  for (const premise of premises) {
    const observation = await probe(premise, setting).catch((error) => unverifiable(messageOf(error)));
    checked.push({ premise: premise.premise, ...observation });
  }
  return checked;
}

async function probe(premise: Premise, setting: Setting): Promise<Observation> {
  const { checkout, suite, signal } = setting;
  if (signal.aborted) throw new Error("interrupted");
  if ("files" in premise) return probeFiles(premise, await readTree(checkout), setting.ownFile);
  if ("file" in premise) return probeFile(premise, checkout);
  if ("command" in premise) return probeCommand(premise, setting, signal);
  if (!suite) throw new Error(`${checkout} has no suite; \`verify init\` starts one`);

  const look = async (): Promise<Standing> => readStanding(await readPresent(suite, readSoundLedger(suite).rows));
  let standing = await look();
  const needed = "row" in premise ? refsOf(premise, suite) : premise.feature;
  // What was missing last time may be there now.
  const known = currentResults(standing).flatMap(({ name, outcome }) =>
    ["skipped", "error"].includes(outcome) ? [] : name,
  );
  const due = suite.features.filter(
    ({ name, grade }) => grade === "drive" && needed.includes(name) && !known.includes(name),
  );
  if (due.length > 0) {
    await setting.drive(suite, due);
    standing = await look();
  }
  return "row" in premise ? probeRows(premise, suite, standing) : probeFeatures(premise, suite, standing);
}

export function reportLines(checked: readonly Checked[]): string[] {
  const bullets = (texts: readonly string[]): string[] =>
    (texts.length > 0 ? texts : ["none"]).map((text) => `- ${text}`);
  const sections = checked.flatMap(({ premise, verdict, value, expected, evidence, samples, assumptions }) => [
    ...["## Premise", premise.replace(/^\s*#/, "\\#"), ""],
    ...["## Evidence", ...bullets(evidence.map(({ at, text }) => `${at} - ${text}`)), ""],
    "## Verdict",
    ...bullets([
      verdict === "confirmed" ? verdict : `${verdict}: ${verdict === "unverifiable" ? value : `expected ${expected}`}`,
      `exact value: ${verdict === "unverifiable" ? "unknown" : value}`,
      `sample paths: ${samples.join(", ") || "none"}`,
    ]),
    ...["", "## Implicit assumptions surfaced", ...bullets(assumptions), ""],
  ]);
  const counts = VERDICTS.map((word) => `${checked.filter(({ verdict }) => verdict === word).length} ${word}`);
  return [...sections, `premises: ${counts.join(", ")}`];
}
