import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-merge-local.sh"] },
  async (check) => {
    const { bin, claim, must } = check;
    const crew = setUpCrew(check);
    const project = await crew.project();
    const atOrigin = await project.head("origin/main");
    const first = await crew.spawn();
    const landed = await first.commit({ "greeting.txt": "Ahoy\n" });
    await must(bin("fm-merge-local.sh", first.id));
    const second = await crew.spawn();

    await claim("the next task starts from the origin's tip, and the landed work stays on main", ["fm-spawn"])
      .value(await second.worktree.head(), "the second task's commit")
      .equals(atOrigin)
      .value(await project.head("main"), "main")
      .equals(landed);

    await second.commit({ "farewell.txt": "Farewell\n" });
    await claim("its branch cannot land over the first task's work", ["fm-merge-local"])
      .refused(bin("fm-merge-local.sh", second.id), { status: 1, says: `rebase fm/${second.id} onto main` })
      .value(() => project.head("main"), "main")
      .equals(landed);

    await second.worktree.git("rebase", "--quiet", "main");
    await claim("after a rebase it lands, and main has the work of both", ["fm-merge-local"])
      .succeeded(bin("fm-merge-local.sh", second.id))
      .value(() => project.git("ls-tree", "--name-only", "main"), "the files on main")
      .equals("README.md\nfarewell.txt\ngreeting.txt");
  },
);
