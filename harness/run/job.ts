import type { Redactor } from "../evidence/redact.ts";
import type { CheckEvent } from "../model/check.ts";
import type { SessionOptions } from "../model/session.ts";
import type { Feature } from "../model/suite.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Rewrite } from "./rewrites.ts";
import type { WorkerPool } from "./worker-pool.ts";

/** One attempt at one check. */
export interface Job {
  prepared: PreparedCheckout;
  feature: Feature;
  sandbox: Sandbox;
  rowIds: ReadonlySet<string>;
  workers: WorkerPool;
  sessions: SessionOptions;
  redactor: Redactor;
  timeoutSec: number;
  /** That of `--timeout`, the only one that bounds a trace. */
  givenTimeoutSec?: number;
  /** Its commands are shown as they run. */
  isVerbose: boolean;
  /** Given under `--update`. */
  rewrite?(rewrite: Rewrite): void;
  signal: AbortSignal;
  emit(event: CheckEvent): void;
  /** Prints a line at once, ahead of the feature's own. */
  announce(line: string): void;
}
