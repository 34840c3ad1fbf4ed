import type { Ending } from "../model/check.ts";
import type { SessionRecord } from "../model/session.ts";
import type { Feature } from "../model/suite.ts";
import type { Stage } from "../sandbox/stage.ts";
import type { Job, SessionOptions } from "./job.ts";

/** Refuses, before anything starts, a session that could prove nothing. */
export async function refuseUnfitSessions(
  _stage: Stage,
  _features: readonly Feature[],
  _options: SessionOptions,
): Promise<void> {}

export async function runSessionCheck(
  _job: Job,
  _options: SessionOptions,
): Promise<{ ending: Ending; session?: SessionRecord }> {
  return { ending: { kind: "environment", reason: "this build cannot run sessions" } };
}
