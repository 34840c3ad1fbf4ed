import type { Redactor } from "../evidence/redact.ts";
import type { CheckEvent } from "../model/check.ts";
import type { SessionOptions, SessionProfile } from "../model/session.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Plan } from "./plan.ts";
import type { Script } from "./rehearsal/script.ts";

export interface SessionOrder {
  prepared: PreparedCheckout;
  sandbox: Sandbox;
  profile: SessionProfile;
  feature: string;
  /** That of a trace. A TypeScript check has none. */
  plan?: Plan;
  /** The placeholders that its messages may use. */
  placeholders: readonly string[];
  /** With it, the session is a rehearsal. */
  script?: Script;
  sessions: SessionOptions;
  /** A limit on the whole, beside the budgets of its steps. */
  timeoutSec?: number;
  signal: AbortSignal;
  redactor: Redactor;
  emit(event: CheckEvent): void;
  announce(line: string): void;
}
