import { setTimeout as sleep } from "node:timers/promises";
import type { Check, Ran } from "verify-ledger";
import type { Crew } from "./crew.ts";

export const DAEMON_LOG = "state/.supervise-daemon.log";

/** Opens the first mate's prompt and returns its pane. `crew.workerLog("mate")` has what is submitted there. */
export async function openMatePane({ must, run, waitFor }: Check, crew: Crew): Promise<string> {
  const window = ["-d", "-s", "captain", "-n", "mate", "-x", "400", "-y", "40"];
  const opened = await must(run("tmux", "new-session", ...window, "-P", "-F", "#{pane_id}", "codex"));
  await waitFor("the first mate's prompt", () => crew.workerLog("mate").includes("<started>"));
  return opened.stdout.trim();
}

/**
 * A tmux built with utempter can miss the end of a pane's process. The supervisor then stays a zombie, which
 * firstmate takes for a supervisor that will not stop. tmux collects it as soon as any other child ends.
 */
export async function whileReaping({ using }: Check, stopping: Promise<Ran>): Promise<Ran> {
  while (!(await Promise.race([stopping, sleep(500)]))) await using({ quiet: true }).run("tmux", "run-shell", "true");
  return stopping;
}
