import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-control.sh"] },
  async (check) => {
    const { bin, run, claim, must, read, write } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id, window, worktree, commit } = await crew.spawn();
    const work = await commit({ "greeting.txt": "Ahoy\n" });
    const draft = write(`${worktree.dir}/draft.txt`, "half done\n");
    const record = read(`state/${id}.meta`);
    await must(run("tmux", "kill-window", "-t", window));
    const relaunch = await bin("fm-control.sh", id, "relaunch", "--note", "The window was closed.");

    await claim("a relaunch without the task's window is refused, and opens none", ["fm-control"])
      .refused(relaunch, { status: 1, says: "recorded endpoint is gone" })
      .value(await crew.windows(), "the windows")
      .lacks(`fm-${id}`);
    await claim("the task keeps its record, its commit and its uncommitted file")
      .file(`state/${id}.meta`)
      .equals(record)
      .value(() => worktree.head(), "the copy's commit")
      .equals(work)
      .file(draft)
      .equals("half done\n");
  },
);
