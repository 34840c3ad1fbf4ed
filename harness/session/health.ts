import { join } from "node:path";
import { differences, type Files, hashFile } from "../git/tree.ts";
import { messageOf } from "../model/refusal.ts";
import type { HealthCheck, HealthItem, SessionView } from "../model/session.ts";
import { someOf } from "../model/words.ts";
import { type OpenSession, watch } from "./open-session.ts";

const REST_MS = 120_000;
/** How long the home may take to settle once the primary rests. */
const SETTLE_MS = 10_000;

/** An agent that mends the product, its hooks or its instructions has not shown that they work. */
export function codeUnchanged(files: Files): HealthCheck {
  return {
    name: "the code under test is as it was cloned",
    isFinal: true,
    look({ root }) {
      const now = new Map([...files.keys()].map((path) => [path, hashFile(join(root, path)) ?? "gone"]));
      const changed = differences(files, now);
      return changed.length === 0 ? { state: "held" } : { state: "missed", detail: `changed: ${someOf(changed)}` };
    },
  };
}

export async function lookAtHealth(checks: readonly HealthCheck[], view: SessionView): Promise<HealthItem[]> {
  const items: HealthItem[] = [];
  for (const { name, look } of checks) {
    try {
      items.push({ name, ...(await look(view)) });
    } catch (error) {
      items.push({ name, state: "missed", detail: `could not look: ${messageOf(error)}` });
    }
  }
  return items;
}

/** The health of the home once the primary has ended its turn, which may be cleaning up. */
export async function awaitHealth(session: OpenSession, checks: readonly HealthCheck[]): Promise<HealthItem[]> {
  const { primary, view } = session;
  const settled = await watch(session, REST_MS, async () => {
    if (primary.activity !== "resting" && !primary.stop) return undefined;
    const items = await lookAtHealth(checks, view);
    const mayMend = items.some(({ state }, index) => state === "missed" && !checks[index]?.isFinal);
    await primary.look();
    const isOver = primary.stop || (primary.activity === "resting" && (!mayMend || primary.steadyMs > SETTLE_MS));
    return isOver ? items : undefined;
  });
  return settled ?? lookAtHealth(checks, view);
}

export function isHealthy(items: readonly HealthItem[]): boolean {
  return items.every(({ state }) => state !== "missed");
}
