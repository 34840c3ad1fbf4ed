// A few lines in each run folder say what it holds, so that a thousand folders can be passed over without opening them.

import { readFileSync } from "node:fs";
import { RunFolder } from "../evidence/folder.ts";
import type { Grade } from "../model/config.ts";
import type { FeatureResult, Outcome } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import { findProcess } from "../sandbox/process-table.ts";

/** No feature's name starts with an underscore. */
export const SUMMARY_FILE = "_summary.tsv";

export type Outcomes = ReadonlyMap<string, Pick<FeatureResult, "outcome" | "grade">>;

export type Summary =
  | { state: "running"; pid: number; started: string }
  | { state: "ended"; endedMs: number; checkout: string; configDir: string; outcomes(): Outcomes };

/** Most runs of a checkout have the same outcomes as another. */
const parsed = new Map<string, Outcomes>();

/** Makes the folder of a run, which others leave alone for as long as this process lives. */
export function beginRun(suite: Suite, commit: string | undefined, startedAt: Date): RunFolder {
  const folder = new RunFolder(suite, commit, startedAt);
  folder.writeRedacted(
    SUMMARY_FILE,
    `running\t${JSON.stringify([process.pid, findProcess(process.pid)?.started ?? ""])}\n`,
  );
  return folder;
}

/** Seals the folder. With no features it is no run, and never the latest. */
export function endRun(folder: RunFolder, { checkout, configDir }: Suite, features: readonly FeatureResult[]): void {
  const lines = features.map(({ name, outcome, grade }) => `${name}\t${outcome}\t${grade}\n`);
  // The last line, so that a summary that was cut short is not taken for a whole one.
  folder.seal(SUMMARY_FILE, `${lines.join("")}ended\t${JSON.stringify([Date.now(), checkout, configDir])}\n`);
}

/** Undefined when there is none that can be read, as in a run of the first release. */
export function readSummary(dir: string): Summary | undefined {
  try {
    const text = readFileSync(`${dir}/${SUMMARY_FILE}`, "utf8");
    const end = text.lastIndexOf("\n", text.length - 2) + 1;
    const [state, facts = ""] = text.slice(end).split("\t");
    const [first, second, third] = JSON.parse(facts);
    if (state === "running") return { state, pid: first, started: second };
    if (state !== "ended" || !Number.isFinite(first)) return undefined;
    return {
      state,
      endedMs: first,
      checkout: second,
      configDir: third,
      outcomes: () => outcomesIn(text.slice(0, end)),
    };
  } catch {
    return undefined;
  }
}

function outcomesIn(lines: string): Outcomes {
  if (!parsed.has(lines)) {
    const rows = lines
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split("\t") as [string, Outcome, Grade]);
    parsed.set(lines, new Map(rows.map(([name, outcome, grade]) => [name, { outcome, grade }])));
  }
  return parsed.get(lines) as Outcomes;
}
