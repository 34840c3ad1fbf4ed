import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { openPane, type Pane } from "./support/panes.ts";
import { age, RESTED, successiveWatchers, TRIAGE_LOG } from "./support/watch-rounds.ts";
import { report } from "./support/watcher.ts";

export default feature(
  {
    needs: ["tmux", "ps", "bin/fm-watch.sh", "bin/fm-busy-event.sh", "bin/fm-crew-state.sh"],
    proves: ["fm-watch"],
    timeoutSec: 600,
  },
  async (check) => {
    const { claim, exists, path } = check;
    const crew = setUpCrew(check);
    // The watcher goes through the tasks by name, so they wake it in this order.
    const exited = await openPane(check, crew, "exited", { worker: "exited" });
    const held = await openPane(check, crew, "held", { kind: "secondmate" });
    const idle = await openPane(check, crew, "idle", { kind: "secondmate" });
    const live = await openPane(check, crew, "live");
    const { wake, rest, queued, logged } = successiveWatchers(check);
    const wakes = async (text: string, { window }: Pane, detail: string) => {
      const woke = await wake();
      return claim(text)
        .succeeded(woke, new RegExp(`^stale: ${window}${detail}\n$`))
        .value(queued(), "the new rows of the queue")
        .equals([`stale ${window}: ${woke.stdout.trim()}`]);
    };

    report(check, exited.id, "paused: until the upstream release");
    report(check, held.id, "captain-held [key=name]: tracked by name");
    report(check, live.id, "paused: until the rate limit resets");
    const logs = [exited, held, live].map(({ id }) => path(`state/${id}.status`));
    for (const log of logs) age(log, 2);
    const declared = await claim("waits that are declared together wake the first mate once")
      .succeeded(wake())
      .equals(`signal: ${logs.join(" ")}\n`);
    if (!declared) return;
    queued();

    await wakes(
      "an old pause whose worker has exited comes up for a recheck, as a wait on something outside",
      exited,
      " \\(paused 7\\d{3}s, awaiting external - .*confirm the wait still holds\\)",
    );
    await wakes(
      "a second mate's old hold comes up as a wait on the captain",
      held,
      " \\(captain-held 7\\d{3}s, awaiting the captain - .*answer the held decision or release the hold\\)",
    );
    await wakes("a paused worker that is still running is reported as still, in case it waits at a question", live, "");

    const isAbsorbed = logged(`s): ${live.window}`);
    await claim("after that none of them is brought up again within the hour, nor taken for a wedge")
      .value(await rest(isAbsorbed, { FM_STALE_ESCALATE_SECS: "0" }), "the watcher")
      .equals(RESTED)
      .file(TRIAGE_LOG)
      .contains(
        new RegExp(`absorbed stale \\(paused, awaiting external, age \\d+s\\): ${exited.window}`),
        new RegExp(`absorbed stale \\(captain-held, awaiting the captain, age \\d+s\\): ${held.window}`),
      )
      .value([exited, held, live].filter(({ marker }) => exists(marker("paused"))).length, "the waits on record")
      .equals(3)
      .file(held.marker("stale"))
      .equals(check.read(held.marker("hash")))
      .file(held.marker("paused-rechecked"))
      .exists();
    await claim("the window of a second mate that waits for nothing is not even read")
      .file(idle.marker("hash"))
      .absent();

    report(check, exited.id, "working: the release is out");
    await check.must(wake());
    queued();
    await wakes("once the pause is over, the still window counts again", exited, "");
    await claim("and the pause is off the record, while the others stay")
      .value(["paused", "paused-rechecked", "paused-resurfaced"].map(exited.marker).filter(exists), "what is left")
      .equals([])
      .file(held.marker("paused"))
      .exists();
  },
);
