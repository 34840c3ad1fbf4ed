import { utimesSync } from "node:fs";
import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { endTurn, handleWakes, QUEUE } from "./support/watcher.ts";

const OUTCOMES = "state/terminal-outcomes";
const URL = "https://github.com/acme/demo/pull/7";

export default feature(
  {
    needs: [
      "git",
      "tmux",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
      "bin/fm-inactive-reconcile.sh",
      "bin/fm-wake-drain.sh",
    ],
    proves: ["fm-inactive-reconcile"],
  },
  async (check) => {
    const { bin, claim, env, list, path, read, using } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const task = await crew.spawn({ harness: "claude" });
    await endTurn(check, task);
    env.FM_INACTIVE_RECONCILE_BUDGET_SECS = "30";
    const scan = () => bin("fm-inactive-reconcile.sh", "scan", "--startup");
    const outcomes = () =>
      list(OUTCOMES)
        .map((name) => name.replace(/^\w+\./, ""))
        .sort();
    const anHourPasses = () => {
      const then = new Date(Date.now() - 3_600_000);
      for (const kind of ["meta", "status", "turn-ended"]) utimesSync(path(`state/${task.id}.${kind}`), then, then);
    };

    task.report("needs-decision: which greeting?");
    anHourPasses();
    await claim("a task that has long waited for a decision is not taken for finished")
      .succeeded(scan())
      .equals("")
      .value(outcomes, "the outcomes")
      .equals([]);

    task.report(`done: "café"\tis ready (${URL})`);
    await claim("work that has only just finished is left to the watcher")
      .succeeded(scan())
      .equals("")
      .value(outcomes, "the outcomes")
      .equals([]);

    anHourPasses();
    const raised = await claim("work that finished long ago is recorded and queued, with its pull request")
      .succeeded(scan(), `child=${task.id} state=done pr=${URL}\n`)
      .value(outcomes, "the outcomes")
      .equals(["pending"])
      .file(QUEUE)
      .contains("\tcheck\tinactive-outcome:");
    if (!raised) return;

    const queued = read(QUEUE);
    await claim("while it waits in the queue it is not queued again")
      .succeeded(scan())
      .equals("")
      .file(QUEUE)
      .equals(queued);

    await claim("once it is shown and acknowledged it is never brought up again", [
      "fm-inactive-reconcile",
      "fm-wake-drain",
    ])
      .succeeded(await handleWakes(check), `child=${task.id} state=done`)
      .succeeded(scan())
      .equals("")
      .value(outcomes, "the outcomes")
      .equals(["presented"])
      .file(QUEUE)
      .equals("");

    task.report("failed: the release broke");
    anHourPasses();
    await claim("a later failure of the same task is a new outcome")
      .succeeded(scan(), `child=${task.id} state=failed`)
      .value(outcomes, "the outcomes")
      .equals(["pending", "presented"]);

    await claim("an interval under a minute is refused").refused(
      using({ env: { FM_INACTIVE_RECONCILE_SECS: "5" } }).bin("fm-inactive-reconcile.sh", "scan"),
      { status: 2, says: "from 60 to 1800" },
    );
  },
);
