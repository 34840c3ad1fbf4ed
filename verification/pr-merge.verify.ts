import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { setUpForge } from "./support/forge.ts";

const LANDING = ["fm-pr-merge"];

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-pr-merge.sh"] },
  async (check) => {
    const { bin, claim } = check;
    const crew = setUpCrew(check);
    const project = await crew.project("demo", { mode: "direct-PR" });
    const forge = setUpForge(check, project);
    const start = await project.head();
    const task = await crew.spawn({ mode: "direct-PR" });
    await task.commit({ "greeting.txt": "hello\n" });
    const head = await task.commit({ "greeting.txt": "ahoy\n" });
    const pull = await forge.open(task.worktree, `fm/${task.id}`);
    const meta = `state/${task.id}.meta`;
    const merge = (...args: string[]) => bin("fm-pr-merge.sh", task.id, ...args);
    const main = () => forge.origin.head("main");
    const parents = () => forge.origin.git("log", "-1", "--format=%P", "main");

    /** Opens another pull request, which starts where the project did. */
    const propose = async (branch: string, files: Record<string, string>) => {
      await task.worktree.git("checkout", "--quiet", "-b", branch, start);
      const commit = await task.worktree.commit(files);
      return { commit, ...(await forge.open(task.worktree, branch)) };
    };

    await claim("a bare number, a GitLab link and an unknown task are refused before the forge is asked", [
      "fm-pr-merge",
    ])
      .refused(await merge("1"), { status: 2, says: "invalid PR merge request" })
      .refused(await merge("https://gitlab.example/acme/demo/-/merge_requests/1"), {
        status: 2,
        says: "invalid PR merge request",
      })
      .refused(await bin("fm-pr-merge.sh", "nobody", pull.url), "task metadata is unavailable")
      .value(forge.calls, "the calls of the forge")
      .equals("");

    await claim("extra arguments cannot point the merge at another repository", LANDING)
      .refused(await merge(pull.url, "--", "--repo", "acme/other"), "must not override the repository")
      .refused(await merge(pull.url, "--", "-Racme/other"), "must not override the repository")
      .value(main, "the forge's main")
      .equals(start)
      .file(meta)
      .lacks(/^pr=/m);

    const merged = await claim("a pull request is squashed into one commit on the forge's main", [
      ...LANDING,
      "fm-pr-check",
    ])
      .succeeded(merge(pull.url), "method: squash")
      .value(parents, "the parents of main")
      .equals(start)
      .value(() => forge.origin.git("show", "main:greeting.txt"), "the merged file")
      .equals("ahoy");
    if (!merged) return;

    await claim("the task records what was merged, and the captain's clone is left alone", [
      "fm-pr-merge",
      "fm-pr-check",
    ])
      .file(meta)
      .contains(`\npr=${pull.url}\npr_head=${head}\n`)
      .value(() => project.head(), "the clone's commit")
      .equals(start);

    const squashed = await main();
    const conflicting = await propose("rival", { "greeting.txt": "good day\n" });
    await claim("a merge that the forge turns down is a failure, and moves nothing", ["fm-pr-merge"])
      .refused(merge(conflicting.url), "not mergeable")
      .value(main, "the forge's main")
      .equals(squashed);

    const farewell = await propose("farewell", { "farewell.txt": "fair winds\n" });
    await claim("another method and further options reach the forge in place of the squash", ["fm-pr-merge"])
      .succeeded(merge(farewell.url, "--", "--merge", "--delete-branch"), "method: merge")
      .value(parents, "the parents of main")
      .equals(`${squashed} ${farewell.commit}`)
      .value(() => forge.origin.git("branch"), "the forge's branches")
      .lacks("farewell");
  },
);
