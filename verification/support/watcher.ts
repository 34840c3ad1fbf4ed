import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Check, Ran } from "verify-ledger";
import type { Task } from "./crew.ts";

export const QUEUE = "state/.wake-queue";

/** How long to wait for what takes a second or two on an idle machine. */
export const PATIENCE_SEC = 40;

/** By default the watcher looks every 15 s, lingers 30 s over a report, and runs checks every 5 minutes. */
export function hurryWatcher({ env }: Check): void {
  Object.assign(env, { FM_POLL: "0.5", FM_SIGNAL_GRACE: "0.1", FM_CHECK_INTERVAL: "0" });
  env.FM_ARM_CONFIRM_TIMEOUT = String(PATIENCE_SEC);
}

/** Adds lines to a task's status log, as its worker would. */
export function report({ path }: Pick<Check, "path">, id: string, ...lines: string[]): void {
  appendFileSync(path(`state/${id}.status`), lines.map((line) => `${line}\n`).join(""));
}

/** Runs the watcher until it wakes. */
export function watch({ using }: Check): Promise<Ran> {
  return using({ timeoutSec: PATIENCE_SEC }).bin("fm-watch.sh");
}

/** The arguments of the acknowledgement that a drain asks for; none if it asks for none. */
export function acknowledgementIn(drained: Ran): string[] {
  return /--ack-through \d+ --recovery-generation \S+/.exec(drained.output)?.[0].split(" ") ?? [];
}

/** Drains and acknowledges, as the first mate does after each wake. Undrained, a wake ends the next watcher at once. */
export async function handleWakes({ bin, must }: Pick<Check, "bin" | "must">): Promise<Ran> {
  const drained = await must(bin("fm-wake-drain.sh"));
  await must(bin("fm-wake-drain.sh", ...acknowledgementIn(drained)));
  return drained;
}

/** A Claude Code worker counts as busy from its spawn until it runs the Stop hook that the spawn gave it. */
export async function endTurn({ must, read, run }: Check, { worktree }: Task): Promise<void> {
  const { hooks } = JSON.parse(read(join(worktree.dir, ".claude/settings.local.json")));
  await must(run("sh", "-c", hooks.Stop[0].hooks[0].command));
}
