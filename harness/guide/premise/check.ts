import { readTree } from "../../git/tree.ts";
import { messageOf } from "../../model/refusal.ts";
import type { Suite } from "../../model/suite.ts";
import { readResults } from "../results.ts";
import { probeCommand } from "./command.ts";
import type { Premise } from "./file.ts";
import { probeFile, probeFiles } from "./files.ts";
import { probeFeatures, probeRows } from "./ledger.ts";
import { type Observation, type PremiseVerdict, unverifiable } from "./observation.ts";

export type Checked = { premise: string } & Observation;
type Project = { checkout: string; suite?: Suite };

const VERDICTS: PremiseVerdict[] = ["confirmed", "partial", "refuted", "unverifiable"];

/** In order, and each looks afresh: a command may build what the next probe counts. */
export async function checkPremises(premises: Premise[], project: Project, signal: AbortSignal): Promise<Checked[]> {
  const checked: Checked[] = [];
  for (const premise of premises) {
    const observation = await probe(premise, project, signal).catch((error) =>
      unverifiable(messageOf(error), "a look"),
    );
    checked.push({ premise: premise.premise, ...observation });
  }
  return checked;
}

async function probe(premise: Premise, project: Project, signal: AbortSignal): Promise<Observation> {
  const { checkout, suite } = project;
  if (signal.aborted) throw new Error("interrupted");
  if ("files" in premise) return probeFiles(premise, await readTree(checkout));
  if ("file" in premise) return probeFile(premise, checkout);
  if ("command" in premise) return probeCommand(premise, project, signal);
  if (!suite) throw new Error(`${checkout} has no suite; \`verify init\` starts one`);
  const results = await readResults(suite);
  return "row" in premise ? probeRows(premise, suite, results) : probeFeatures(premise, suite, results);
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
