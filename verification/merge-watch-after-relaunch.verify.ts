import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { setUpForge } from "./support/forge.ts";
import { hurryWatcher, watch } from "./support/watcher.ts";

export default feature(
  {
    needs: [
      "git",
      "tmux",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
      "bin/fm-control.sh",
      "bin/fm-pr-check.sh",
      "bin/fm-watch.sh",
    ],
  },
  async (check) => {
    const { bin, claim, must } = check;
    const crew = setUpCrew(check);
    const forge = setUpForge(check, await crew.project("demo", { mode: "direct-PR" }));
    const task = await crew.spawn({ mode: "direct-PR" });
    await task.commit({ "greeting.txt": "ahoy\n" });
    const pull = await forge.open(task.worktree, `fm/${task.id}`);
    hurryWatcher(check);

    await must(bin("fm-pr-check.sh", task.id, pull.url));
    await must(bin("fm-control.sh", task.id, "relaunch", "--note", "Answer the review."));
    await pull.merge();

    // The watcher runs its checks first, so this report wakes it only if the merge did not.
    task.report("done: the review is answered");
    const woke = await must(watch(check));
    await claim("a merge still wakes the first mate after the task's worker was started again [known]", [
      "feature-merge-watch-after-relaunch",
    ])
      .value(woke.output, "what the watcher printed")
      .contains(`${task.id}.check.sh: merged`);
  },
);
