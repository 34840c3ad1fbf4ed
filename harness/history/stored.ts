import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isOwnFolder, runsFolder } from "../evidence/folder.ts";
import { checkSeal, SEAL_FILE } from "../evidence/seal.ts";
import { messageOf } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { sendSignal } from "../sandbox/process.ts";
import { findProcess } from "../sandbox/process-table.ts";
import type { StoredRun } from "./runs.ts";
import { RESULT_FILE, readResult, readSealedRun } from "./runs.ts";
import type { Outcomes } from "./summary.ts";
import { readSummary } from "./summary.ts";

/** A folder among a checkout's runs, as far as it is known without opening it. */
export interface Listed {
  dir: string;
  endedMs: number;
  /** Absent where only opening it can tell. */
  outcomes?(): Outcomes;
  /** Why it is known not to be a run of this checkout and suite. */
  foreign?: string;
}

export type Opened =
  | { kind: "run"; run: StoredRun }
  /** The evidence of compare or sabotage, or a run of no feature. */
  | { kind: "no run" }
  | { kind: "foreign"; why: string }
  /** It cannot say how its features went. `features` is absent when it cannot even say which they were. */
  | { kind: "damaged"; why: string; features?: string[] };

const RUN_NAME = /^\d{8}T\d{6}Z-\w+-(\d+)(?:\.\d+)?$/;
const NAME_TIME = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z-/;
const sound = new Map<string, StoredRun>();

/** The folders of a checkout's runs, the one that ended last first. Runs that are still going are not among them. */
export function listRuns(suite: Pick<Suite, "checkout" | "configDir">): Listed[] {
  const parent = runsFolder(suite.checkout);
  const entries = isOwnFolder(parent) ? readdirSync(parent, { withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => listFolder(`${parent}/${name}`, suite) ?? [])
    .sort((a, b) => b.endedMs - a.endedMs || (a.dir < b.dir ? 1 : -1));
}

export function hasRunName(dir: string): boolean {
  return RUN_NAME.test(basename(dir));
}

/** By the process id in its name. A run of the first release, or one that began just now, has no summary to say so. */
export function mayBeGoing(dir: string): boolean {
  const pid = RUN_NAME.exec(basename(dir))?.[1];
  return pid !== undefined && !existsSync(join(dir, SEAL_FILE)) && sendSignal(Number(pid), 0);
}

/** When a run ended, wherever its folder is now. */
export function endOf(dir: string): number {
  const summary = readSummary(dir);
  return summary?.state === "ended" ? summary.endedMs : endedWithoutSummary(dir);
}

function listFolder(dir: string, suite: Pick<Suite, "checkout" | "configDir">): Listed | undefined {
  const summary = readSummary(dir);
  if (summary?.state === "ended")
    return { dir, endedMs: summary.endedMs, outcomes: summary.outcomes, foreign: whyForeign(summary, suite) };
  if (summary)
    return findProcess(summary.pid)?.started === summary.started ? undefined : { dir, endedMs: modifiedMs(dir) };
  if (mayBeGoing(dir)) return undefined;
  const listed = { dir, endedMs: endedWithoutSummary(dir) };
  if (hasRunName(dir) || existsSync(join(dir, RESULT_FILE))) return listed;
  return { ...listed, foreign: "it is not the folder of a run" };
}

/** The result's own time comes first, since a copy of the folder has new file times. */
function endedWithoutSummary(dir: string): number {
  const ended = endedByResult(dir) ?? (existsSync(join(dir, SEAL_FILE)) ? modifiedMs(join(dir, SEAL_FILE)) : undefined);
  if (ended !== undefined) return ended;
  // Whatever sweeps the temp folder empties old runs, and that must not make them the latest. The name tells the second.
  const [, year, month, day, hour, minute, second] = NAME_TIME.exec(basename(dir)) ?? [];
  return Math.min(modifiedMs(dir), Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}.999Z`) || Infinity);
}

function modifiedMs(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function endedByResult(dir: string): number | undefined {
  try {
    const { startedAt, ms, command } = readResult(dir);
    // A merged run has the times of its shards.
    return (command === "run" && Date.parse(startedAt) + ms) || undefined;
  } catch {
    return undefined;
  }
}

/** Checks the seal, and reads the result. */
export function openRun({ dir, foreign }: Listed, suite: Pick<Suite, "checkout" | "configDir">): Opened {
  if (foreign) return { kind: "foreign", why: foreign };
  let run = sound.get(dir);
  try {
    if (!run && !existsSync(join(dir, RESULT_FILE)) && checkSeal(dir).problems.length === 0) return { kind: "no run" };
    run ??= readSealedRun(dir);
  } catch (error) {
    // Another command may have removed it just now.
    return existsSync(dir) ? { kind: "damaged", why: messageOf(error), features: featuresIn(dir) } : { kind: "no run" };
  }
  sound.set(dir, run);
  const why = whyForeign({ checkout: run.result.checkout.root, configDir: run.result.suite.root }, suite);
  if (why) return { kind: "foreign", why };
  return run.result.features.length > 0 ? { kind: "run", run } : { kind: "no run" };
}

function whyForeign(
  its: Pick<Suite, "checkout" | "configDir">,
  ours: Pick<Suite, "checkout" | "configDir">,
): string | undefined {
  if (its.checkout !== ours.checkout) return `it is a run of another checkout, ${its.checkout}`;
  return its.configDir === ours.configDir ? undefined : `it is a run of another suite, ${its.configDir}`;
}

/** A whole summary lists them, and in a killed run each that began has a folder. Anything else may be only a part. */
function featuresIn(dir: string): string[] | undefined {
  const summary = readSummary(dir);
  if (summary?.state === "ended") return [...summary.outcomes().keys()];
  if (!summary) return undefined;
  const entries = readdirSync(dir, { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}
