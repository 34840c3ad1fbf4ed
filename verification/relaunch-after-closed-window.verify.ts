import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-control.sh"] },
  async (check) => {
    const { bin, run, claim, must } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id, window, worktree, commit } = await crew.spawn();
    await commit({ "greeting.txt": "Ahoy\n" });
    await must(run("tmux", "kill-window", "-t", window));
    const relaunch = await bin("fm-control.sh", id, "relaunch", "--note", "The window was closed.");

    await claim("a task whose window was closed can be relaunched in its own copy [known]")
      .succeeded(relaunch)
      .value(() => crew.workerLaunch(id), "the new worker's arguments")
      .contains("The window was closed.")
      .value(() => crew.meta(id).worktree, "the recorded copy")
      .equals(worktree.dir)
      .within(relaunch.status === 0 ? 15 : 0);
  },
);
