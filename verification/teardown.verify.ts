import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { setUpCrew, type Task } from "./support/crew.ts";

const ROWS = ["fm-teardown"];
const REFUSAL = [...ROWS, "agents-7-teardown-refusal"];

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-merge-local.sh", "bin/fm-teardown.sh"] },
  async (check) => {
    const { bin, claim, must, write } = check;
    const crew = setUpCrew(check);
    const project = await crew.project();
    const local = await crew.spawn();
    const keeps = (text: string, { id, worktree }: Task, says: string, file: string) =>
      claim(text, REFUSAL)
        .refused(bin("fm-teardown.sh", id), says)
        .file(`${worktree.dir}/${file}`)
        .exists()
        .file(`state/${id}.meta`)
        .exists()
        .value(crew.windows, "the windows")
        .contains(`fm-${id}`);
    const removes = (text: string, { id }: Task, flags: string[] = [], rows = ROWS) =>
      claim(text, rows)
        .succeeded(bin("fm-teardown.sh", id, ...flags), `teardown ${id} complete`)
        .file(`state/${id}.meta`)
        .absent()
        .file(`/tmp/fm-${id}`)
        .absent()
        .value(crew.windows, "the windows")
        .lacks(`fm-${id}`);

    const draft = write(`${local.worktree.dir}/-brouillon à finir.txt`, "half done\n");
    if (
      !(await keeps(
        "a file that was never committed stops the cleanup",
        local,
        "uncommitted changes",
        "-brouillon à finir.txt",
      ))
    )
      return;
    rmSync(draft);
    const work = await local.commit({ "greeting.txt": "Ahoy\n" });
    await keeps("a commit that has not landed stops the cleanup", local, "not yet merged into main", "greeting.txt");

    const direct = await crew.spawn({ mode: "direct-PR" });
    await must(bin("fm-merge-local.sh", local.id));
    await removes(
      "a landed task is cleaned up; its work and the other worker stay",
      local,
      [],
      [...ROWS, "readme-disposable-worktrees"],
    )
      .contains(`fm-${direct.id}`)
      .value(() => project.head("main"), "main")
      .equals(work);

    await direct.commit({ "farewell.txt": "Goodbye\n" });
    await keeps(
      "work for a pull request that was never pushed stops the cleanup",
      direct,
      "not on any remote",
      "farewell.txt",
    );
    await removes("--force clears the copy, as the captain ordered", direct, ["--force"])
      .file(`${direct.worktree.dir}/farewell.txt`)
      .absent();

    await claim("a task that is gone cannot be cleaned up again", ROWS).refused(
      bin("fm-teardown.sh", local.id),
      "no meta",
    );
  },
);
