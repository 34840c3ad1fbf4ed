import type { Ending } from "../../model/check.ts";
import type { SessionRecord } from "../../model/session.ts";
import type { CheckKind } from "../../model/suite.ts";
import type { Job } from "../job.ts";

/** How a check ended and, for a session, its record. */
export interface CheckOutcome {
  ending: Ending;
  session?: SessionRecord;
}

export interface RunnableKind extends CheckKind {
  /** A session of this kind is held by the harness, so it can be rehearsed and has a health check. */
  sessionIsOurs: boolean;
  run(job: Job): Promise<CheckOutcome>;
}

/** A deadline as a header gives it. */
export function secondsIn(written: string | undefined): number | undefined {
  return Number(written) > 0 ? Number(written) : undefined;
}
