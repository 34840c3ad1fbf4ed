import { locateRun, readSealedRun } from "../history/runs.ts";
import { Refusal } from "../model/refusal.ts";
import type { NamedRun } from "../run/shard-set.ts";

/** Reads a sealed run. A refusal speaks of an archive by its own name, and not by where it was unpacked. */
export async function openNamedRun(named: string): Promise<NamedRun> {
  const dir = await locateRun(named);
  try {
    return { ...readSealedRun(dir), named };
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.message.replaceAll(dir, () => named)) : error;
  }
}

export const RUN_HELP = "a run folder, its archive, run.log or result.json (default: this checkout's latest run)";
