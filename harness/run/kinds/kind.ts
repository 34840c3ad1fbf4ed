import type { Ending } from "../../model/check.ts";
import type { LostAssertion } from "../../model/lost.ts";
import type { SessionRecord } from "../../model/session.ts";
import type { CheckKind, Feature, Suite } from "../../model/suite.ts";
import type { Job } from "../job.ts";

/** How a check ended and, for a session, its record. */
export interface CheckOutcome {
  ending: Ending;
  session?: SessionRecord;
  /** The sources of the instructions that a session was seen not to use. */
  unused?: string[];
}

export interface RunnableKind extends CheckKind {
  /** A session of this kind is held by the harness, so it can be rehearsed and has a health check. */
  sessionIsOurs: boolean;
  /** The lost assertions that show without running it. */
  lint?(suite: Suite, feature: Feature, rowIds: ReadonlySet<string>): Promise<LostAssertion[]>;
  run(job: Job): Promise<CheckOutcome>;
}

/** A deadline as a header gives it. */
export function secondsIn(written: string | undefined): number | undefined {
  return Number(written) > 0 ? Number(written) : undefined;
}
