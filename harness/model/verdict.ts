import type { Grade } from "./config.ts";
import type { Row, Status } from "./row.ts";
import type { Doubt } from "./script-state.ts";

export type RowCause =
  | "source gone"
  | "no row"
  | "source unread"
  | "claim failed"
  | "ref failed"
  | "ledger"
  | "passed"
  | "recorded"
  | "not run"
  | "skipped"
  | "environment"
  | "fault of the check"
  | "rehearsed"
  | "needs a session"
  | "script did not run"
  | "changed under the run"
  | "not named";

/** How one row counts, and why. */
export interface RowVerdict extends Omit<Row, "line" | "meaning"> {
  counts: Status;
  why: string;
  /** What `why` says, for programs. Absent in a run that the first release stored. */
  cause?: RowCause;
  /** The grade that exercised it: a drive before a rehearsal before a session. */
  exercised?: Grade;
  /** For a recorded proof: what has changed since. */
  stale?: string[];
  /** Why no claim that earned it was seen to run its script. */
  unobserved?: Doubt;
  /** The claims that name it, by feature and position. */
  claims: { feature: string; index: number }[];
}

export interface Counts {
  total: number;
  proven: number;
  unproven: number;
  broken: number;
  blocked: number;
  exercised: number;
  driven: number;
  rehearsed: number;
  stale: number;
}

export interface Verdict {
  counts: Counts;
  /** The ledger's rows in order; then, with `holes: count`, one for each source without a row. */
  rows: RowVerdict[];
  /** `broken` rows whose claims all held. */
  mended: string[];
  /** Rows that this run earned and the ledger does not yet call proven. */
  recordable: string[];
}

/** Something the product claims: an entry point, a feature file, a README bullet, an AGENTS.md section. */
export interface Source {
  source: string;
  /** A suggestion for its row. */
  id: string;
  behavior: string;
}

/** Where the ledger and the product disagree. */
export interface Holes {
  withoutRow: Source[];
  /** Why a row's source is gone, by row id. */
  gone: ReadonlyMap<string, string>;
  /** One for each place whose promises could not be read, with the cause as its behavior. */
  unread?: Source[];
}

/** The rows that have a receipt, by id, each with what has changed since it was recorded. */
export type Receipts = ReadonlyMap<string, { stale: string[] }>;
