import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-merge-local.sh"] },
  async (check) => {
    const { bin, claim, must, waitFor } = check;
    const crew = setUpCrew(check);
    const project = await crew.project();
    const first = await crew.spawn();
    const landed = await first.commit({ "greeting.txt": "Ahoy\n" });
    await must(bin("fm-merge-local.sh", first.id));
    await waitFor("main to have the first task's work", async () => (await project.head("main")) === landed, 0);
    const second = await crew.spawn();

    await claim("a local-only task starts from what the one before it landed [known]")
      .value(await second.worktree.head(), "the second task's commit")
      .equals(landed);
  },
);
