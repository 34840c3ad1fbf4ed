import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isOwnFolder, runsFolder } from "../evidence/folder.ts";
import { checkSeal, SEAL_FILE } from "../evidence/seal.ts";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { changedSince } from "../suite/code.ts";
import { latestRun, locateRun, RESULT_FILE, readSealedRun, type StoredRun } from "./runs.ts";

export const RUN_HELP = "a run folder, its archive, run.log or result.json (default: this checkout's latest run)";

/** This checkout's latest run. One that was damaged cannot say what it was, and must not hand its place to an older one. */
export function defaultRun(suite: Suite): string | undefined {
  const latest = latestRun(suite)?.dir;
  const parent = runsFolder(suite.checkout);
  const later = (isOwnFolder(parent) ? readdirSync(parent) : [])
    .sort()
    .map((name) => join(parent, name))
    .filter((dir) => dir > (latest ?? ""));
  const hasEnded = (dir: string): boolean => [SEAL_FILE, RESULT_FILE].some((file) => existsSync(join(dir, file)));
  return later.findLast((dir) => hasEnded(dir) && checkSeal(dir).problems.length > 0) ?? latest;
}

/** The folder of the named run, or of this checkout's latest. */
export async function findRun(suite: Suite, named: string | undefined): Promise<string> {
  const dir = named === undefined ? defaultRun(suite) : await locateRun(named);
  if (dir === undefined) throw new Refusal(`${suite.checkout} has no finished run yet; start one with \`verify run\``);
  return dir;
}

/** A finished, sealed run to judge by. The default must also be of the present code. */
export async function openRunToJudge(
  suite: Suite,
  named: string | undefined,
): Promise<StoredRun & { changed?: string }> {
  const run = readSealedRun(await findRun(suite, named));
  if (run.result.state !== "finished") throw new Refusal(`${run.dir} was interrupted, and proves nothing; run again`);
  const changed = await changedSince(suite, run.result);
  if (changed && named === undefined) {
    throw new Refusal(
      `the code has changed since the latest run (${changed} differs); run again, or name that run: ${run.dir}`,
    );
  }
  return { ...run, changed };
}
