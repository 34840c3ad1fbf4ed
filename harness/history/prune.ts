import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { SEAL_FILE } from "../evidence/seal.ts";
import type { Suite } from "../model/suite.ts";
import { sendSignal } from "../sandbox/process.ts";
import { RESULT_FILE } from "./runs.ts";
import type { Listed } from "./stored.ts";
import { listRuns } from "./stored.ts";

const DAY_MS = 24 * 3600 * 1000;
const RUN_NAME = /^\d{8}T\d{6}Z-\w+-(\d+)(?:\.\d+)?$/;

/**
 * The folders of a checkout that both limits let go. A run that may still be going is never among them. Runs are
 * counted apart from the rest, so that neither `sabotage` nor a run of nothing pushes the last verdict out.
 */
export function oldRuns(
  suite: Suite,
  { olderThan = 0, keepLast = 0 }: { olderThan?: number; keepLast?: number },
): string[] {
  const ours = listRuns(suite).filter(({ dir }) => RUN_NAME.test(basename(dir)) && !mayBeGoing(dir));
  const isRun = ({ dir, outcomes, foreign }: Listed): boolean =>
    !foreign && (outcomes ? outcomes().size > 0 : existsSync(join(dir, RESULT_FILE)));
  const runs = ours.filter(isRun);
  const lastKept = runs.slice(0, keepLast).at(-1)?.endedMs ?? 0;
  // A run that was killed after the oldest kept one may hide that one's passes, so it stays as long.
  const others = ours.filter((listed) => !isRun(listed));
  const kept = new Set([
    ...runs.slice(0, keepLast),
    ...others.filter(({ endedMs }) => keepLast > 0 && endedMs > lastKept).slice(0, keepLast),
  ]);
  return ours
    .filter((listed) => !kept.has(listed) && statSync(listed.dir).mtimeMs <= Date.now() - olderThan * DAY_MS)
    .map(({ dir }) => dir)
    .sort();
}

/** A run of the first release does not say that it is going, and one in another container cannot be asked. */
function mayBeGoing(dir: string): boolean {
  return !existsSync(join(dir, SEAL_FILE)) && sendSignal(Number(RUN_NAME.exec(basename(dir))?.[1]), 0);
}
