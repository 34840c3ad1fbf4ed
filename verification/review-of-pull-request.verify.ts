import { join } from "node:path";
import { feature } from "verify-ledger";
import { advanceOrigin } from "./support/clones.ts";

const URL = "https://github.com/acme/demo/pull";

export default feature({ needs: ["git", "bin/fm-review-diff.sh"], proves: ["fm-review-diff"] }, async (check) => {
  const { bin, claim, tmp, write } = check;
  const project = await check.repo("projects/demo", { origin: true });
  const copy = check.repoAt(join(tmp, "copy"));
  await project.git("worktree", "add", "--quiet", "--detach", copy.dir);
  const review = (fields: Record<string, string>, ...args: string[]) => {
    const record = Object.entries({ worktree: copy.dir, project: project.dir, ...fields });
    write("state/greet.meta", record.map(([key, value]) => `${key}=${value}\n`).join(""));
    return bin("fm-review-diff.sh", "greet", ...args);
  };
  const shows = async (text: string, fields: Record<string, string>, files: string[], warns = false) => {
    const shown = await review(fields, "--stat");
    return claim(text)
      .succeeded(shown, /^diff base: origin\/main$/m)
      .value(shown.stdout.match(/\w+\.txt/g), "the changed files")
      .equals(files)
      .value(String(shown.stderr.includes("warning: PR head unavailable; diff may lag")), "whether it warned")
      .equals(String(warns));
  };

  await claim("help is given, and a mistaken call is refused")
    .succeeded(await bin("fm-review-diff.sh", "--help"), "usage:")
    .refused(await bin("fm-review-diff.sh"), { status: 1, says: "usage:" })
    .refused(await review({}, "--name-only"), { status: 1, says: "usage:" })
    .refused(await review({}, "--stat", "more"), { status: 1, says: "usage:" });
  await claim("a record that leads to no copy, no project or no branch is refused with its fault")
    .refused(await review({ worktree: "" }), { status: 1, says: /is missing worktree=\n$/ })
    .refused(await review({ project: "" }), { status: 1, says: /is missing project=\n$/ })
    .refused(await review({ worktree: join(tmp, "gone") }), {
      status: 1,
      says: /worktree for task greet is missing.*\n$/,
    })
    .refused(await review({ project: join(tmp, "gone") }), {
      status: 1,
      says: /project for task greet is missing.*\n$/,
    })
    .refused(await review({}), { status: 1, says: /fm\/greet does not exist and worktree .* is detached\n$/ });

  await copy.git("checkout", "--quiet", "-b", "own-name");
  const unchanged = await review({});
  await claim("a branch with no commits has nothing to review")
    .succeeded(unchanged)
    .value(unchanged.stdout, "the review")
    .equals("diff base: origin/main\nno changes vs origin/main\n");

  const local = await copy.commit({ "local.txt": "by the worker\n" });
  const recorded = await copy.commit({ "recorded.txt": "a first round of fixes\n" });
  await copy.commit({ "latest.txt": "a second round\n" });
  await copy.git("push", "--quiet", "origin", "HEAD:refs/pull/7/head");
  await copy.git("reset", "--quiet", "--hard", local);
  const { behind, ahead } = await advanceOrigin(project, { "news.txt": "from upstream\n" });

  await shows("without a pull request the copy's own branch is reviewed, whatever its name", {}, ["local.txt"]);
  await claim("the base is fetched for that, and the clone's main is not moved")
    .value(await project.git("rev-parse", "origin/main", "main"), "origin/main and main")
    .equals(`${ahead}\n${behind}`);

  const all = ["latest.txt", "local.txt", "recorded.txt"];
  await shows("a pull request is reviewed as it is now, not as recorded", { pr: `${URL}/7`, pr_head: recorded }, all);
  await shows("also when only its number is on record", { pr: "7" }, all);
  await shows("the recorded commit serves when it cannot be fetched", { pr: `${URL}/8`, pr_head: recorded }, [
    "local.txt",
    "recorded.txt",
  ]);
  const unknown = { pr: "soon", pr_head: "1".repeat(40) };
  await shows("with neither, the local branch is shown with a warning", unknown, ["local.txt"], true);
  await claim("no review moved the worker's branch")
    .value(await copy.head(), "its commit")
    .equals(local);
});
