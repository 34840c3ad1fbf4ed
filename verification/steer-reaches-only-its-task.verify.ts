import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-send.sh"] },
  async (check) => {
    const { bin, run, claim, must } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const api = await crew.spawn({ id: crew.taskId("api") });
    const longer = await crew.spawn({ id: crew.taskId(api.id) });
    await must(run("tmux", "kill-window", "-t", api.window));
    const sent = await bin("fm-send.sh", api.id, "drop the old tables");

    await claim("a steer for a task whose window is gone does not reach a task with a longer name [known]")
      .value(() => crew.workerLog(longer.id), "the other worker's log")
      .equals(["<started>"])
      .refused(sent, { status: 1 })
      .throughout(1);
  },
);
