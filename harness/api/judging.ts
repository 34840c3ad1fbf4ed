// How a claim's conditions are judged, once or until a deadline, and how its subject is read.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../model/refusal.ts";
import { describeRan, type Ran } from "./commands.ts";
import { isRan, type Miss, type Seen } from "./conditions.ts";
import { AssertionLost, CheckStopped } from "./stops.ts";

export type Condition = () => Promise<Miss | undefined>;

export const POLL_MS = 50;

export async function judge(
  conditions: Condition[],
  timing?: { until: "held" | "missed"; seconds: number },
): Promise<Miss | undefined> {
  const deadline = performance.now() + (timing?.seconds ?? 0) * 1000;
  for (;;) {
    const miss = await firstMiss(conditions);
    if (!timing || miss?.lost || (miss ? "missed" : "held") === timing.until) return miss;
    if (!(performance.now() < deadline))
      return miss && { ...miss, expected: `${miss.expected}, within ${timing.seconds} s` };
    await sleep(POLL_MS);
  }
}

async function firstMiss(conditions: Condition[]): Promise<Miss | undefined> {
  try {
    for (const condition of conditions) {
      const miss = await condition();
      if (miss) return miss;
    }
    return undefined;
  } catch (error) {
    return {
      expected: "a condition that can be judged",
      found: messageOf(error),
      lost: error instanceof AssertionLost ? error : undefined,
    };
  }
}

export async function lookAtValue(given: unknown): Promise<Seen> {
  const value: unknown = await (typeof given === "function" ? given() : given);
  if (value === undefined && typeof given === "function" && hasNoReturn(given))
    throw new AssertionLost("the function of .value() returns nothing", "write return, or leave out its braces");
  if (isRan(value))
    throw new AssertionLost(
      `the value is the whole result of ${value.command}`,
      "use .succeeded(...), or give its output or status",
    );
  return value === undefined || value === null ? { present: false } : { present: true, value };
}

function hasNoReturn(given: object): boolean {
  return /^(async ?)?\(\) ?=> ?\{/.test(String(given)) && !/\breturn\b/.test(String(given));
}

/** What was cut off might have held the very text that a claim says is lacking. */
export function wholeOutput(ran: Ran): string {
  if (ran.truncated) throw new CheckStopped(`the output was truncated: ${describeRan(ran)}`);
  return ran.output;
}
