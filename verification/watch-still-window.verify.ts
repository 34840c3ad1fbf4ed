import { join } from "node:path";
import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { openPane } from "./support/panes.ts";
import { age, RESTED, successiveWatchers } from "./support/watch-rounds.ts";
import { report } from "./support/watcher.ts";

const OVERDUE = { FM_STALE_ESCALATE_SECS: "0", FM_WEDGE_DEMAND_INSPECT_COUNT: "2" };

export default feature(
  {
    needs: ["tmux", "ps", "bin/fm-watch.sh", "bin/fm-busy-event.sh", "bin/fm-crew-state.sh"],
    proves: ["fm-watch"],
    timeoutSec: 600,
  },
  async (check) => {
    const { claim, exists, path, read, write } = check;
    const crew = setUpCrew(check);
    const { window, worktree, marker, type } = await openPane(check, crew, "quiet");
    const { wake, rest, queued, logged } = successiveWatchers(check);
    const wakes = async (text: string, detail: string, settings = {}) => {
      const woke = await wake(settings);
      return claim(text)
        .succeeded(woke, new RegExp(`^stale: ${window}${detail}\n$`))
        .value(queued(), "the new rows of the queue")
        .equals([`stale ${window}: ${woke.stdout.trim()}`]);
    };

    if (!(await wakes("a worker that falls still without a report wakes the first mate", ""))) return;
    await claim("the same still window is not reported again at once, but timed")
      .value(await rest(() => exists(marker("stale-since"))), "the next watcher")
      .equals(RESTED)
      .file(marker("stale"))
      .equals(read(marker("hash")))
      .file(marker("stale-since"))
      .contains(/^\d+\n$/);

    age(write(join(worktree, "node_modules/left-pad.js"), ""), -1);
    await wakes(
      "when its time is up it is called a possible wedge, whatever a package manager writes",
      " \\(idle \\d+s, possible wedge, escalation 1\\)",
      OVERDUE,
    );
    await claim("an escalation is counted, and its timer starts anew")
      .file(marker("wedge-escalations"))
      .equals("1\n")
      .file(marker("stale-since"))
      .absent();
    await wakes(
      "repeated escalations demand a closer look",
      " \\(idle \\d+s, possible wedge, escalation 2, demand-deep-inspection: .* 2 times in a row .*\\)",
      OVERDUE,
    );

    age(write(join(worktree, "greeting.ts"), ""), -1);
    await claim("a worker that is writing files behind its still window is not escalated")
      .value(await rest(logged("worktree written since the idle window opened"), OVERDUE), "the watcher")
      .equals(RESTED)
      .file(marker("wedge-escalations"))
      .equals("2\n");
    age(path(marker("writing-since")), 2);
    await wakes(
      "after an hour of that the first mate is asked whether the writes are progress",
      " \\(idle \\d+s, writing its worktree for 7\\d{3}s, .*confirm the writes are real progress\\)",
      OVERDUE,
    );

    await type("awake");
    await wakes("a window that moved and fell still again is news again", "");
    await claim("and it starts with a clean record")
      .value(["wedge-escalations", "writing-since", "writing-resurfaced"].map(marker).filter(exists), "what is left")
      .equals([]);

    report(check, "quiet", "done: ready in branch");
    await type("finished");
    await claim("its final report wakes the first mate, and is noted as seen")
      .succeeded(wake())
      .equals(`signal: ${path("state/quiet.status")}\n`)
      .file("state/.hb-surfaced-quiet")
      .equals("done: ready in branch");
    queued();
    await wakes("the still window of a finished worker is reported", "");
    await claim("but only once, and never as a wedge; and the worker was never touched")
      .value(await rest(() => true, OVERDUE), "the next watcher")
      .equals(RESTED)
      .value(queued(), "the new rows of the queue")
      .equals([])
      .value(crew.workerLog("quiet"), "the worker's log")
      .equals(["<started>"]);
  },
);
