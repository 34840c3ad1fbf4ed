import { latestRun, locateRun, readSealedRun, type StoredRun } from "../evidence/runs.ts";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { changedSince } from "../suite/code.ts";

export const RUN_HELP = "a run folder, its archive, run.log or result.json (default: this checkout's latest run)";

/** The folder of the named run, or of this checkout's latest. */
export async function findRun(suite: Suite, named: string | undefined): Promise<string> {
  const dir = named === undefined ? latestRun(suite)?.dir : await locateRun(named);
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
