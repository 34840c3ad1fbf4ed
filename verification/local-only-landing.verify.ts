import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

const MERGE = ["fm-merge-local"];
const REVIEW = ["fm-review-diff"];

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-review-diff.sh", "bin/fm-merge-local.sh"] },
  async (check) => {
    const { bin, claim, write } = check;
    const crew = setUpCrew(check);
    const project = await crew.project();
    const start = await project.head();
    const task = await crew.spawn();
    const land = () => bin("fm-merge-local.sh", task.id);
    const refusedAt = (commit: string, text: string, message: string) =>
      claim(text, MERGE)
        .refused(land(), message)
        .value(() => project.head("main"), "main")
        .equals(commit);

    await refusedAt(start, "a task that has no branch yet cannot land", "does not exist");

    await task.commit({ "grüße an alle.txt": "Ahoy\n" });
    await claim("the review shows what the branch changes", REVIEW)
      .succeeded(bin("fm-review-diff.sh", task.id), "1 file changed")
      .contains(/^\+Ahoy$/m);
    await claim("the review can be cut to its summary", REVIEW)
      .succeeded(bin("fm-review-diff.sh", task.id, "--stat"), "1 file changed")
      .lacks("Ahoy");
    await claim("a task that is not on record is neither reviewed nor landed", [...REVIEW, ...MERGE])
      .refused(bin("fm-review-diff.sh", "nobody"), "no meta for task nobody")
      .refused(bin("fm-merge-local.sh", "nobody"), "no meta for task nobody");

    const draft = write("projects/demo/draft.txt", "The captain's own notes\n");
    await refusedAt(start, "nothing lands in a project that has uncommitted files", "dirty working tree");
    rmSync(draft);

    await project.git("checkout", "--quiet", "-b", "experiment");
    await refusedAt(start, "nothing lands while the project is on another branch", "expected default branch");
    await project.git("checkout", "--quiet", "main");

    const moved = await project.commit({ "news.txt": "Main moved on\n" });
    await refusedAt(moved, "a branch that main has left behind is refused, not merged", "not a fast-forward");

    await task.worktree.git("rebase", "--quiet", "main");
    const rebased = await task.worktree.head();
    await claim("once rebased, the branch lands by fast-forward and nothing is pushed", MERGE)
      .succeeded(land(), `merged fm/${task.id} into local main`)
      .value(() => project.head("main"), "main")
      .equals(rebased)
      .file("projects/demo/grüße an alle.txt")
      .equals("Ahoy\n")
      .value(() => project.git("ls-remote", "--heads", "origin"), "the origin's branches")
      .equals(`${start}\trefs/heads/main`);
  },
);
