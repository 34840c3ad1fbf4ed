import type { RunFolder } from "../evidence/folder.ts";
import { RESULT_FILE } from "../evidence/runs.ts";
import type { RunResult } from "../model/result.ts";

/** Writes the result and what is rendered from it, and seals the folder. */
export async function sealRun(evidence: RunFolder, result: RunResult, log: readonly string[]): Promise<void> {
  evidence.write("run.log", `${log.join("\n")}\n`);
  evidence.write(RESULT_FILE, `${JSON.stringify(result, null, 1)}\n`);
  evidence.seal();
}
