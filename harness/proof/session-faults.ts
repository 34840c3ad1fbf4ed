import * as z from "zod/mini";
import { REDACTED } from "../evidence/redact.ts";
import { textAt } from "../git/history.ts";
import { messageOf } from "../model/refusal.ts";
import type { FeatureResult } from "../model/result.ts";
import type { StepRecord } from "../model/session.ts";
import type { Suite } from "../model/suite.ts";
import { escapePattern } from "../model/words.ts";
import { parseTrace, type Trace } from "../suite/trace.ts";

/** The last look of a step may begin just inside its budget. */
const GRACE_MS = 2000;

const names = z.array(z.string());
/** What is read of a session below. A result may come from any archive. */
const readable = z.object({
  claims: z.array(z.object({ rows: names })),
  standIns: names,
  session: z.object({
    agent: z.object({ name: z.string(), version: z.string() }),
    model: z.string(),
    endpoint: z.string(),
    terminal: z.string(),
    health: z.object({ items: z.array(z.object({ state: z.string() })) }),
    steps: z.array(z.object({ say: z.string(), until: z.string(), never: z.optional(z.string()), rows: names })),
  }),
});

/** What keeps a session that passed from being recorded, whatever code it ran on. */
export function sessionFault(feature: FeatureResult, rowIds: ReadonlySet<string>): string | undefined {
  const { session, claims, fault } = feature;
  if (!session) return "it has no health check of ours; write the session as a trace or in TypeScript";
  const [flaw] = readable.safeParse(feature).error?.issues ?? [];
  if (flaw) return `its result is not as verify writes it, at ${flaw.path.join(".")}`;
  if (session.endpoint === "scripted") return "it was a rehearsal, and a scripted model proves nothing";
  if (session.health.items.length === 0) return "its health check looked at nothing";
  if (session.health.ok !== true || session.health.items.some(({ state }) => state === "missed"))
    return "its health check missed";
  if (fault !== undefined || claims.some(({ ok }) => ok !== true)) return "its result holds a failure";
  if (session.steps.length === 0) return "it has no steps";
  const stranger = claims.flatMap(({ rows }) => rows).find((id) => !rowIds.has(id));
  if (stranger !== undefined) return `it names the row ${stranger}, which the ledger does not have`;
  return firstFault(session.steps, ({ ok, vacuous, ms, budgetSec }) => {
    if (ok !== true || vacuous) return "did not hold";
    if (!Number.isFinite(ms) || ms < 0) return "has no time";
    return ms <= budgetSec * 1000 + GRACE_MS ? undefined : `took ${ms} ms, over its budget of ${budgetSec} s`;
  });
}

/** How what was played differs from the trace in the suite's commit. */
export async function traceFault(
  suite: Suite,
  { check, session, claims }: FeatureResult,
  commit: string,
): Promise<string | undefined> {
  const where = `${check} at ${commit.slice(0, 7)}`;
  const source = await textAt(suite.configDir, commit, check);
  if (source === undefined) return `there is no ${where}; commit the check, then run the session`;
  if (!check.endsWith(".json")) return undefined;
  let trace: Trace;
  try {
    trace = parseTrace(source, where);
  } catch (error) {
    return messageOf(error);
  }
  const proves = Object.entries(trace.proves ?? {});
  const steps = session?.steps ?? [];
  if (proves.length === 0) return `${where} proves no row; list them under "proves"`;
  if (steps.length !== trace.steps.length)
    return `it played ${steps.length} steps, and ${where} has ${trace.steps.length}`;
  const unlisted = claims.flatMap(({ rows }) => rows).find((id) => !proves.some(([row]) => row === id));
  if (unlisted !== undefined) return `it names the row ${unlisted}, which ${where} does not prove`;
  return firstFault(steps, (played, index) => {
    const { say, until, never, budgetSec } = trace.steps[index] as Trace["steps"][number];
    const rows = proves.flatMap(([row, step]) => (step === index + 1 ? row : []));
    const differing = Object.entries({
      message: isSameText(played.say, say),
      condition: isSameText(played.until, until.trim()),
      "forbidden condition": isSameText(played.never ?? "", never ?? ""),
      budget: played.budgetSec === budgetSec,
      "list of rows": String(played.rows.toSorted()) === String(rows.sort()),
    }).find(([, isSame]) => !isSame);
    return differing && `has a ${differing[0]} that differs from ${where}`;
  });
}

function firstFault(
  steps: readonly StepRecord[],
  faultOf: (step: StepRecord, index: number) => string | undefined,
): string | undefined {
  for (const [index, step] of steps.entries()) {
    const fault = faultOf(step, index);
    if (fault) return `step ${index + 1} ${fault}`;
  }
  return undefined;
}

/** Redaction may have taken words out of what was played. */
function isSameText(played: string, written: string): boolean {
  const pieces = played.split(REDACTED).map((piece) => escapePattern(piece));
  return pieces.length === 1 ? played === written : new RegExp(`^${pieces.join(".+")}$`, "s").test(written);
}
