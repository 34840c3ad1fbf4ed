import { type Command, InvalidArgumentError } from "commander";
import type { StoredRun } from "../history/runs.ts";
import { locateRun, readSealedRun } from "../history/runs.ts";
import type { Gates, Threshold } from "../ledger/gates.ts";
import { Refusal } from "../model/refusal.ts";

export interface GateOptions {
  minProven?: Threshold;
  minExercised?: Threshold;
  /** False under `--no-skips`. */
  skips: boolean;
  baseline?: string;
  fresh?: boolean;
}

export function declareGates(command: Command): Command {
  return command
    .option("--min-proven <n>", "gate: at least N, or N%, of the behaviors are proven", threshold)
    .option("--min-exercised <n>", "gate: at least N, or N%, of the behaviors are exercised", threshold)
    .option("--no-skips", "gate: no feature skips, bar sessions that were not asked for")
    .option(
      "--baseline <run>",
      "gate: every row that was proven or exercised in that run still is; --reuse also takes from it",
    )
    .option("--fresh", "count a stale proof as unproven, as every gate does");
}

export async function readGates(options: GateOptions): Promise<Gates & { baselineRun?: StoredRun }> {
  const { minProven, minExercised } = options;
  const baselineRun = options.baseline === undefined ? undefined : readSealedRun(await locateRun(options.baseline));
  if (baselineRun?.result.state === "interrupted")
    throw new Refusal("--baseline: that run was interrupted, and would hold nothing");
  return { minProven, minExercised, noSkips: !options.skips, baseline: baselineRun?.result.verdict, baselineRun };
}

export function hasGates({ minProven, minExercised, noSkips, baseline }: Gates): boolean {
  return Boolean(minProven || minExercised || noSkips || baseline);
}

function threshold(written: string): Threshold {
  if (/^\d+$/.test(written)) return { rows: Number(written) };
  const percent = Number(/^(\d+(?:\.\d+)?)%$/.exec(written)?.[1]);
  if (percent <= 100) return { percent };
  throw new InvalidArgumentError("Give a number of rows, such as 40, or a share up to 100%, such as 75%.");
}
