import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Suite } from "../model/suite.ts";
import { RESULT_FILE } from "./runs.ts";
import type { Listed } from "./stored.ts";
import { hasRunName, listRuns, mayBeGoing, openRun } from "./stored.ts";

const DAY_MS = 24 * 3600 * 1000;

/**
 * The folders of a checkout that both limits let go. A run that may still be going is never among them. Runs are
 * counted apart from the rest, so that neither `sabotage` nor a run of nothing pushes the last verdict out.
 */
export function oldRuns(
  suite: Suite,
  { olderThan = 0, keepLast = 0 }: { olderThan?: number; keepLast?: number },
): string[] {
  const ours = listRuns(suite).filter(({ dir }) => hasRunName(dir) && !mayBeGoing(dir));
  const runs = ours.filter(isRun);
  const lastRuns = runs.slice(0, keepLast);
  const others = ours.filter((listed) => !isRun(listed) && listed.endedMs > (lastRuns.at(-1)?.endedMs ?? 0));
  const recent = ours.filter(({ dir }) => statSync(dir).mtimeMs > Date.now() - olderThan * DAY_MS);
  const kept = new Set([...lastRuns, ...others.slice(0, keepLast), ...recent]);

  // Removing a later run, even a killed one, would bring back the passes of an earlier one that stays.
  const oldestKept = ours.findLastIndex((listed) => kept.has(listed) && isRun(listed));
  const hasSay = (listed: Listed): boolean => ["run", "damaged"].includes(openRun(listed, suite).kind);
  return ours
    .filter((listed, at) => !kept.has(listed) && !(at < oldestKept && hasSay(listed)))
    .map(({ dir }) => dir)
    .sort();
}

function isRun({ dir, outcomes, foreign }: Listed): boolean {
  return !foreign && (outcomes ? outcomes().size > 0 : existsSync(join(dir, RESULT_FILE)));
}
