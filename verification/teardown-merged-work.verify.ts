import { join } from "node:path";
import { feature, type Repo } from "verify-ledger";
import { setUpFleet } from "./support/finished.ts";
import { setUpForge } from "./support/forge.ts";
import { teardownClaims } from "./support/teardown.ts";

const PR = { mode: "direct-PR" };
const RULE = { rows: ["agents-7-teardown-refusal"] };
const unlanded = (...commits: string[]) => [
  "has work not on any remote and not landed",
  "unpushed commits:",
  ...commits,
  "Push the branch",
];

export default feature(
  { needs: ["git", "tmux", "lsof", "bin/fm-teardown.sh", "bin/fm-fleet-sync.sh"] },
  async (check) => {
    const fleet = await setUpFleet(check);
    const { refuses, removes } = teardownClaims(check, fleet);
    const project = await fleet.crew.project("demo", { mode: "direct-PR" });
    const forge = setUpForge(check, project);
    const elsewhere = check.repoAt(join(check.tmp, "elsewhere"));
    await project.git("clone", "--quiet", forge.origin.dir, elsewhere.dir);
    const commitOnMain = async (files: Record<string, string>) => {
      await elsewhere.git("fetch", "--quiet");
      await elsewhere.git("checkout", "--quiet", "-B", "main", "origin/main");
      await elsewhere.commit(files);
      await elsewhere.git("push", "--quiet", "origin", "main");
    };
    const dropLastCommit = (worktree: Repo) => worktree.git("reset", "--quiet", "--hard", "HEAD~");
    const refreshedWith = (file: string) => ({
      changed: ["projects/demo/.git/refs/heads/main"],
      added: [`projects/demo/${file}`],
    });

    const forked = await fleet.task("forked", project, PR);
    await forked.worktree.commit({ "fork.txt": "for upstream\n" });
    await project.git("init", "--quiet", "--bare", join(check.tmp, "fork.git"));
    await project.git("remote", "add", "fork", join(check.tmp, "fork.git"));
    await forked.worktree.git("push", "--quiet", "fork", "HEAD");
    await removes("work that was pushed to a fork is safe, and the forge is not asked", forked)
      .value(forge.calls, "the calls of the forge")
      .equals("");

    const squashed = await fleet.task("squashed", project, PR);
    await squashed.worktree.commit({ "menu.txt": "soup\n" }, "Add soup");
    const pull = await forge.open(squashed.worktree, "fm/squashed");
    await project.git("update-ref", "-d", "refs/remotes/origin/fm/squashed");
    await refuses("a pull request that is still open has not landed", squashed.id, unlanded("Add soup"), RULE);

    await pull.merge();
    await forge.origin.git("branch", "--quiet", "-D", "fm/squashed");
    // From here on the default branch no longer shows that the change has landed.
    await commitOnMain({ "menu.txt": "stew\n" });
    forge.setOffline(true);
    await refuses("when neither the forge nor main can tell, the work stays", squashed.id, unlanded("Add soup"), RULE);
    forge.setOffline(false);
    await squashed.worktree.commit({ "bread.txt": "rye\n" }, "Add bread");
    await refuses("a commit made after the merge stays", squashed.id, unlanded("Add bread", "Add soup"), RULE);
    await dropLastCommit(squashed.worktree);
    await removes("a squashed pull request is found by its branch, and the clone is refreshed", squashed, {
      ...refreshedWith("menu.txt"),
    })
      .value(forge.calls, "the calls of the forge")
      .contains("gh-axi pr list --state all --head fm/squashed", "gh pr view 1 ");

    const rebased = await fleet.task("rebased", project, PR);
    await rebased.worktree.commit({ "wine.txt": "red\n" }, "Add wine");
    await elsewhere.commit({ "README.md": "# Reviewed\n" });
    await elsewhere.commit({ "wine.txt": "red\n" }, "Add wine, rebased");
    const twin = await forge.open(elsewhere, "reviewed");
    await twin.merge();
    await forge.origin.git("branch", "--quiet", "-D", "reviewed");
    await commitOnMain({ "wine.txt": "white\n", "README.md": "# Fixture\n" });
    await refuses("a merged pull request of another branch proves nothing by itself", rebased.id, unlanded("Add wine"));
    rebased.record({ pr: pull.url });
    await refuses("nor does a recorded one that merged other work", rebased.id, unlanded("Add wine"), RULE);
    rebased.record({ pr: pull.url }, `pr=${twin.url}\n`);
    await removes("the last one recorded is fetched, and has the same patch", rebased, refreshedWith("wine.txt"));

    const copied = await fleet.task("copied", project, PR);
    await copied.worktree.commit({ "tea.txt": "green\n" });
    await commitOnMain({ "tea.txt": "green\n" });
    forge.setOffline(true);
    await removes("without the forge, a change that origin's main has is landed", copied, refreshedWith("tea.txt"));

    const lone = await check.repo("projects/lone");
    const offline = await fleet.task("offline", lone, PR);
    await offline.worktree.commit({ "cake.txt": "plum\n" }, "Add cake");
    await refuses("with no origin, a change that main lacks stays", offline.id, unlanded("Add cake", "Start"), RULE);
    await lone.commit({ "cake.txt": "plum\n" }, "Take the cake");
    await removes("and one that main has is landed", offline, { only: /^(REFUSED|error|teardown)/ });
  },
);
