import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { Refusal } from "../model/refusal.ts";
import type { RunResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import { changedSince } from "../suite/code.ts";
import { locateRun, readSealedRun, type StoredRun } from "./runs.ts";
import { listRuns, openRun } from "./stored.ts";

/**
 * This checkout's latest run. One that was damaged must not hand its place to an older one, so it is given too. One that
 * skipped every feature ran none, and leaves the place to the run before it while the code is the same.
 */
export function latestRun(suite: Suite): string | undefined {
  let idle: StoredRun | undefined;
  for (const listed of listRuns(suite)) {
    if (listed.outcomes?.().size === 0) continue;
    const opened = openRun(listed, suite);
    if (opened.kind === "damaged" && opened.features?.length !== 0) return idle?.dir ?? listed.dir;
    if (opened.kind !== "run" || opened.run.result.state !== "finished") continue;
    const { run } = opened;
    if (idle && !isSameCode(idle.result, run.result)) break;
    if (run.result.features.some(({ outcome }) => outcome !== "skipped")) return run.dir;
    idle ??= run;
  }
  return idle?.dir;
}

function isSameCode(a: RunResult, b: RunResult): boolean {
  return a.checkout.fingerprint === b.checkout.fingerprint && a.suite.fingerprint === b.suite.fingerprint;
}

/** The folder of the named run, or of this checkout's latest. */
export async function findRun(suite: Suite, named: string | undefined): Promise<string> {
  const dir = named === undefined ? latestRun(suite) : await locateRun(named);
  if (dir === undefined) throw noRunYet(suite);
  return dir;
}

export function noRunYet({ checkout }: Suite): Refusal {
  return new Refusal(`${checkout} has no finished run yet; start one with \`verify run\``);
}

export async function openFinishedRun(suite: Suite, named: string | undefined): Promise<StoredRun> {
  const run = readSealedRun(await findRun(suite, named));
  if (run.result.state !== "finished") throw new Refusal(`${run.dir} was interrupted, and proves nothing; run again`);
  return run;
}

/** A finished, sealed run to judge by. The default must also be of the present code. */
export async function openRunToJudge(
  suite: Suite,
  named: string | undefined,
): Promise<StoredRun & { changed?: string }> {
  const run = await openFinishedRun(suite, named);
  // The archive may have been downloaded into the checkout.
  const own = named === undefined ? [] : [relative(suite.checkout, realpathSync(named))];
  const changed = await changedSince(suite, { ...run.result, outputs: [...run.result.outputs, ...own] });
  if (changed && named === undefined) {
    throw new Refusal(
      `the code has changed since the latest run (${changed} differs); run again, or name that run: ${run.dir}`,
    );
  }
  return { ...run, changed };
}
