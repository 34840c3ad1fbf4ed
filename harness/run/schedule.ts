import { setMaxListeners } from "node:events";
import { TRANSCRIPT_FILE } from "../evidence/keep.ts";
import { DEFAULT_JOBS } from "../model/host.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { Feature } from "../model/suite.ts";
import { laneFor, openLane } from "../sandbox/lane.ts";
import { suiteHasProgram } from "../sandbox/needs.ts";
import { attemptFeature, type RunContext } from "./attempt.ts";
import { combineAttempts } from "./outcome.ts";
import { WorkerPool } from "./worker-pool.ts";

export interface Schedule extends Omit<RunContext, "workers" | "lane" | "rows" | "rowIds" | "hasProgram"> {
  rows: readonly Row[];
  jobs?: number;
  repeat?: number;
  onStart?(feature: Feature): void;
  onFinish?(result: FeatureResult): void;
  /** Starts no further feature after this result. */
  stopsRun?(result: FeatureResult): boolean;
}

/** Runs features side by side on one tree, in the order given. Those never started have no result. */
export async function runFeatures(features: readonly Feature[], schedule: Schedule): Promise<FeatureResult[]> {
  const { prepared, signal } = schedule;
  const rows = new Map(schedule.rows.map((row) => [row.id, row]));
  const workers = new WorkerPool(prepared.temp);
  const context: RunContext = {
    ...schedule,
    rows,
    rowIds: new Set(rows.keys()),
    workers,
    hasProgram: suiteHasProgram(prepared.suite),
  };
  const results = new Map<Feature, FeatureResult>();
  const waiting = features.values();
  let isStopped = false;
  setMaxListeners(0, signal);

  const work = async (): Promise<void> => {
    const lane = openLane(prepared);
    for (const feature of waiting) {
      if (isStopped || signal.aborted) return;
      schedule.onStart?.(feature);
      const isRealSession = feature.grade === "session" && schedule.sessions.mode === "real";
      const result = await runFeature(
        { ...context, lane: laneFor(lane, isRealSession) },
        feature,
        `${schedule.prefix ?? ""}${feature.name}`,
        schedule.repeat ?? 1,
      );
      results.set(feature, result);
      schedule.onFinish?.(result);
      isStopped ||= schedule.stopsRun?.(result) ?? false;
    }
  };
  try {
    await Promise.all(Array.from({ length: Math.min(schedule.jobs ?? DEFAULT_JOBS, features.length) }, work));
  } finally {
    isStopped = true;
    await workers.close();
  }
  return features.flatMap((feature) => results.get(feature) ?? []);
}

/** The first attempt's evidence is the feature's folder, and each later one has a folder in it. */
async function runFeature(
  context: RunContext,
  feature: Feature,
  folder: string,
  repeat: number,
): Promise<FeatureResult> {
  const first = await attemptFeature(context, feature, folder);
  if (repeat === 1 || first.outcome === "skipped") return first;
  const attempts = [first];
  while (attempts.length < repeat && !context.signal.aborted) {
    const inner = `attempt-${attempts.length + 1}`;
    const attempt = await attemptFeature(context, feature, `${folder}/${inner}`);
    attempts.push({ ...attempt, kept: [TRANSCRIPT_FILE, ...attempt.kept].map((name) => `${inner}/${name}`) });
  }
  return combineAttempts(attempts, repeat);
}
