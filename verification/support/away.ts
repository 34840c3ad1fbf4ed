import type { Check } from "verify-ledger";
import type { Crew } from "./crew.ts";

export const DAEMON_LOG = "state/.supervise-daemon.log";

/** Opens the window in which the first mate sits at its prompt, and returns its pane. `crew.workerLog("mate")` has what it is told. */
export async function openMatePane({ must, run, waitFor }: Check, crew: Crew): Promise<string> {
  const window = ["-d", "-s", "captain", "-n", "mate", "-x", "400", "-y", "40"];
  const opened = await must(run("tmux", "new-session", ...window, "-P", "-F", "#{pane_id}", "codex"));
  await waitFor("the first mate's prompt", () => crew.workerLog("mate").includes("<started>"));
  return opened.stdout.trim();
}
