import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature({ needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh"] }, async (check) => {
  const crew = setUpCrew(check);
  await crew.project();
  const { id, window, commit } = await crew.spawn();
  const work = await commit({ "greeting.txt": "Ahoy\n" });
  await check.must(check.run("tmux", "kill-window", "-t", window));
  // It may refuse or reuse the copy: either keeps the work on record.
  await crew.trySpawn(id);
  const recorded = await check.repoAt(String(crew.meta(id).worktree)).head();

  await check
    .claim("after a second spawn under its name, a task's record still leads to its unlanded work [known]")
    .value(recorded, "the commit in the recorded copy")
    .equals(work);
});
