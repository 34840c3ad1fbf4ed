// A few lines in each run folder say what it holds, so that a thousand folders can be passed over without opening them.

import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { RunFolder } from "../evidence/folder.ts";
import { sha256 } from "../evidence/seal.ts";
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
  const facts = JSON.stringify([endTime(dirname(folder.dir), checkout), checkout, configDir]);
  const text = `${lines.join("")}ended\t${facts}\t`;
  // A folder is passed over on its summary's word, with the seal unread. So the summary has a checksum of its own.
  folder.seal(SUMMARY_FILE, `${text}${sha256(text)}\n`);
}

/** Later than every other run's, so that a clock that was set back does not keep an older result the latest. */
function endTime(parent: string, checkout: string): number {
  let time = Date.now();
  for (const name of readdirSync(parent)) {
    const other = readSummary(`${parent}/${name}`);
    if (other?.state === "ended" && other.checkout === checkout) time = Math.max(time, other.endedMs + 1);
  }
  return time;
}

/** Undefined when it is damaged, or when there is none, as in a run of the first release. */
export function readSummary(dir: string): Summary | undefined {
  try {
    const text = readFileSync(`${dir}/${SUMMARY_FILE}`, "utf8");
    const end = text.lastIndexOf("\n", text.length - 2) + 1;
    const [state, facts = "", checksum] = text.slice(end).split("\t");
    if (state === "running") {
      const [pid, started] = JSON.parse(facts);
      return { state, pid, started };
    }
    if (state !== "ended" || checksum !== `${sha256(text.slice(0, text.lastIndexOf("\t") + 1))}\n`) return undefined;
    const [endedMs, checkout, configDir] = JSON.parse(facts);
    return { state, endedMs, checkout, configDir, outcomes: () => outcomesIn(text.slice(0, end)) };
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
