import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { openPane } from "./support/panes.ts";
import { age, RESTED, successiveWatchers, TRIAGE_LOG } from "./support/watch-rounds.ts";
import { report } from "./support/watcher.ts";

const OVERDUE = { FM_STALE_ESCALATE_SECS: "0" };

export default feature(
  {
    needs: ["tmux", "ps", "bin/fm-watch.sh", "bin/fm-busy-event.sh", "bin/fm-crew-state.sh"],
    proves: ["fm-watch"],
    timeoutSec: 600,
  },
  async (check) => {
    const { claim, exists, path, read, write } = check;
    const crew = setUpCrew(check);
    const { id, window, marker, turnIdle } = await openPane(check, crew, "build", { worker: "busy" });
    const { wake, rest, queued, logged } = successiveWatchers(check);
    const isStill = () => exists(marker("count")) && Number(read(marker("count"))) >= 2;

    const rested = await claim("a busy worker's still window wakes nobody, and is not timed")
      .value(await rest(isStill, OVERDUE), "the watcher")
      .equals(RESTED)
      .file(marker("stale-since"))
      .absent();
    if (!rested) return;

    age(path(`state/${id}.meta`), 2);
    const woke = await wake(OVERDUE);
    await claim("a first turn that has lasted over an hour is a possible wedge, and the worker is left running")
      .succeeded(woke, new RegExp(`^stale: ${window} \\(idle \\d+s, possible wedge, escalation 1\\)\n$`))
      .value(queued(), "the new rows of the queue")
      .equals([`stale ${window}: ${woke.stdout.trim()}`])
      .value(crew.workerLog(id), "the worker's log")
      .equals(["<started>"]);

    report(check, id, "paused: waiting for the nightly build");
    await claim("a long turn that the worker has declared as a wait is no wedge")
      .value(await rest(logged("absorbed stale (paused, awaiting external"), OVERDUE), "the watcher")
      .equals(RESTED)
      .file(marker("paused"))
      .exists()
      .file(marker("wedge-escalations"))
      .absent();

    write(`state/${id}.turn-ended`, "");
    await claim("the end of a turn starts the hour anew, and wakes nobody while the worker goes on")
      .value(await rest(() => !exists(marker("paused")), OVERDUE), "the watcher")
      .equals(RESTED)
      .value(read(TRIAGE_LOG).match(/(?<=absorbed benign signal: ).*/g), "the signals that were absorbed")
      .equals([path(`state/${id}.status`), path(`state/${id}.turn-ended`)])
      .value(queued(), "the new rows of the queue")
      .equals([]);

    write("state/.afk", "");
    report(check, id, "working: the build is green");
    await claim("while the captain is away, even a busy worker's progress is passed to the supervisor")
      .succeeded(wake())
      .equals(`signal: ${path(`state/${id}.status`)}\n`);
    queued();
    await turnIdle();
    await claim("and so is a still window, once")
      .succeeded(await wake())
      .equals(`stale: ${window}\n`)
      .value(await rest(() => true, OVERDUE), "the next watcher")
      .equals(RESTED)
      .value(queued(), "the new rows of the queue")
      .equals([`stale ${window}: stale: ${window}`]);
  },
);
