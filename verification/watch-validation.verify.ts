import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { openPane } from "./support/panes.ts";
import { RESTED, successiveWatchers, TRIAGE_LOG } from "./support/watch-rounds.ts";
import { report } from "./support/watcher.ts";

const RUNNING = `[ "$*" = "axi status" ] || exit 1
printf 'run:\\n  id: 1\\n  branch: %s\\n  head: %s\\n  status: running\\n' "$(git branch --show-current)" "$(git rev-parse HEAD)"`;

export default feature(
  {
    needs: ["git", "tmux", "ps", "bin/fm-watch.sh", "bin/fm-busy-event.sh", "bin/fm-crew-state.sh"],
    proves: ["fm-watch"],
    timeoutSec: 600,
  },
  async (check) => {
    const { claim, must } = check;
    const crew = setUpCrew(check);
    const { id, window, worktree, marker, type } = await openPane(check, crew, "checked");
    await check.repo(worktree);
    check.standIn("no-mistakes", RUNNING);
    const { wake, rest, queued, logged } = successiveWatchers(check);

    const rested = await claim("a still window wakes nobody while its validation runs, but is timed")
      .value(await rest(logged("absorbed non-terminal stale (provably working)")), "the watcher")
      .equals(RESTED)
      .file(marker("stale-since"))
      .contains(/^\d+\n$/)
      .file(TRIAGE_LOG)
      .lacks("timer reset");
    if (!rested) return;

    // Between validations: during one, firstmate swallows the report if the home's path has a space.
    check.standIn("no-mistakes", "exit 1");
    report(check, id, "done: implemented");
    await must(wake());
    check.standIn("no-mistakes", RUNNING);
    queued();
    await type("validating");
    await claim("a running validation outranks the worker's earlier report that it was done")
      .value(await rest(logged("overriding a stale captain-relevant status")), "the watcher")
      .equals(RESTED)
      .value(queued(), "the new rows of the queue")
      .equals([]);

    await claim("a validation that stays still past its time is a possible wedge all the same")
      .succeeded(wake({ FM_STALE_ESCALATE_SECS: "0" }))
      .contains(new RegExp(`^stale: ${window} \\(idle \\d+s, possible wedge, escalation 1\\)\n$`))
      .file(marker("wedge-escalations"))
      .equals("1\n");

    report(check, id, "paused: waiting for CI");
    await claim("a running validation also outranks a declared pause, so the window is timed again")
      .value(await rest(logged("(provably working after a declared pause) timer reset")), "the watcher")
      .equals(RESTED)
      .file(marker("paused"))
      .absent()
      .file(marker("stale-since"))
      .exists();
  },
);
