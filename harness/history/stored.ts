import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isOwnFolder, runsFolder } from "../evidence/folder.ts";
import { checkSeal, SEAL_FILE } from "../evidence/seal.ts";
import { messageOf } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { findProcess } from "../sandbox/process-table.ts";
import type { StoredRun } from "./runs.ts";
import { RESULT_FILE, readSealedRun } from "./runs.ts";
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

const NAME_TIME = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z-/;
const sound = new Map<string, StoredRun>();

/** The folders of a checkout's runs, the one that ended last first. Runs that are still going are not among them. */
export function listRuns(suite: Pick<Suite, "checkout" | "configDir">): Listed[] {
  const parent = runsFolder(suite.checkout);
  const listed: Listed[] = [];
  for (const entry of isOwnFolder(parent) ? readdirSync(parent, { withFileTypes: true }) : []) {
    const dir = `${parent}/${entry.name}`;
    const summary = entry.isDirectory() ? readSummary(dir) : undefined;
    if (!entry.isDirectory() || (summary?.state === "running" && findProcess(summary.pid)?.started === summary.started))
      continue;
    const [, year, month, day, hour, minute, second] = NAME_TIME.exec(entry.name) ?? [];
    const startedMs = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`) || 0;
    if (summary?.state === "ended") {
      const foreign = whyForeign(summary, suite);
      listed.push({ dir, endedMs: Math.max(summary.endedMs, startedMs), outcomes: summary.outcomes, foreign });
    } else {
      const last =
        statSync(join(dir, SEAL_FILE), { throwIfNoEntry: false }) ?? statSync(dir, { throwIfNoEntry: false });
      if (last) listed.push({ dir, endedMs: Math.max(last.mtimeMs, startedMs) });
    }
  }
  return listed.sort((a, b) => b.endedMs - a.endedMs || (a.dir < b.dir ? 1 : -1));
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

/** Each feature that ended has a folder, and a line in the summary and in the seal. */
function featuresIn(dir: string): string[] | undefined {
  const summary = readSummary(dir);
  try {
    const entries = readdirSync(dir, { withFileTypes: true });
    const has = (file: string): boolean => entries.some(({ name }) => name === file);
    const sealed = has(SEAL_FILE)
      ? readFileSync(join(dir, SEAL_FILE), "utf8").match(/(?<=^\w{64} [ *])[^/\n]+(?=\/)/gm)
      : [];
    const names = [
      ...entries.filter((entry) => entry.isDirectory()).map(({ name }) => name),
      ...(sealed ?? []),
      ...(summary?.state === "ended" ? summary.outcomes().keys() : []),
    ];
    return names.length === 0 && summary?.state !== "ended" && (has(RESULT_FILE) || has(SEAL_FILE))
      ? undefined
      : [...new Set(names)];
  } catch {
    return undefined;
  }
}
