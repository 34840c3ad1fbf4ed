import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { feature } from "verify-ledger";
import { setUpFleet } from "./support/finished.ts";
import { FORCE, teardownClaims } from "./support/teardown.ts";

const RULE = { rows: ["agents-7-teardown-refusal"] };
const DIRTY = ["has uncommitted changes", "uncommitted changes present", "Commit them"];
const UNPUSHED = ["has work not on any remote and not landed", "unpushed commits:", "Greet", "Push the branch"];
const RESTORE = "Restore the git index state";
const unmerged = (branch: string, ...reasons: string[]) => [
  `has work not yet merged into ${branch} and not on any remote`,
  ...reasons,
  `Merge the branch into local ${branch} first`,
];

export default feature({ needs: ["git", "tmux", "lsof", "bin/fm-teardown.sh"] }, async (check) => {
  const { write } = check;
  const fleet = await setUpFleet(check);
  const { refuses, removes } = teardownClaims(check, fleet);
  const project = await fleet.crew.project();
  const task = await fleet.task("greet", project);
  const { id, worktree } = task;

  const guarded = check.using({ env: { FM_TEARDOWN_GUARD_DONE: undefined, FM_SUPERVISION_MODEL: undefined } });
  write(`${worktree.dir}/README.md`, "# Half rewritten\n");
  await refuses("an edit that was never committed stops the cleanup", id, DIRTY, {
    ...RULE,
    via: guarded,
    prints: ["WATCHER DOWN"],
  });
  await refuses("a mistyped --force discards nothing", id, DIRTY, { flags: ["--froce"] });
  await worktree.git("checkout", "--quiet", "README.md");

  await worktree.commit({ "greeting.txt": "Ahoy\n" }, "Greet");
  const notOnMain = unmerged("main", "commits not yet on main:", "Greet");
  await refuses("a commit that has not landed is named, and stays", id, notOnMain, RULE);
  task.record({ kind: undefined, mode: undefined });
  await refuses("a record with no kind and no mode is held to the rule for pull requests", id, UNPUSHED, RULE);
  await worktree.git("checkout", "--quiet", "--detach");
  await refuses("a commit on no branch is protected too", id, UNPUSHED, RULE);
  await worktree.git("checkout", "--quiet", `fm/${id}`);
  task.record();

  const index = `${project.dir}/.git/worktrees/demo/index`;
  const soundIndex = readFileSync(index);
  write(index, "damaged");
  await refuses("a copy whose index cannot be read is kept", id, ["for uncommitted changes", RESTORE]);
  writeFileSync(index, soundIndex);
  const lostRef = write(`${project.dir}/.git/refs/remotes/origin/lost`, `${"1".repeat(40)}\n`);
  await refuses("so is one whose commits cannot be listed", id, ["for commits not on a remote", RESTORE]);
  rmSync(lostRef);
  await project.git("branch", "--move", "main", "renamed");
  await refuses("so is one whose project has lost its default branch", id, ["for commits not on main", RESTORE]);
  await project.git("branch", "--move", "renamed", "main");

  await project.git("merge", "--quiet", "--ff-only", `fm/${id}`);
  const draft = write(`${worktree.dir}/.claude-notes.md`, "still to do\n");
  await refuses("landed commits do not excuse a new file", id, unmerged("main", "uncommitted changes present"), RULE);
  rmSync(draft);
  for (const file of [".claude/hooks.json", ".fm-grok-turnend", ".fm-kimi-turnend"])
    write(`${worktree.dir}/${file}`, "");
  await removes("the files of a worker's hooks are no work, and the landed task goes with its branch", task, {
    prints: [
      "Worktree returned to pool.",
      `(window firstmate:fm-${id}, worktree ${worktree.dir})`,
      `Backlog: ${id} just finished. Update data/backlog.md`,
    ],
  });

  const lone = await check.repo("projects/lone");
  await lone.git("branch", "--move", "main", "trunk");
  const local = await fleet.task("wave", lone);
  await local.worktree.commit({ "wave.txt": "o/\n" }, "Wave");
  await refuses("with no origin and no main or master, nothing counts as landed", local.id, "cannot determine default");
  await lone.git("branch", "--move", "trunk", "master");
  const notOnMaster = unmerged("master", "commits not yet on master:", "Wave");
  await refuses("with no origin, the work has to be on master", local.id, notOnMaster, RULE);
  write(`${local.worktree.dir}/draft.txt`, "half done\n");
  await removes("--force discards the commit and the draft", local, FORCE)
    .value(() => check.list(local.worktree.dir), "what is in the copy")
    .equals([".git", "README.md"]);

  const scout = await fleet.task("look", project, { kind: "scout", mode: undefined });
  await scout.worktree.commit({ "experiment.txt": "scratch\n" });
  await refuses("a scout with no report stays", scout.id, ["has no report at", "The report is the work product"], {
    rows: ["agents-7-scout-report-gate"],
  });
  await removes("--force lets it go without one", scout, FORCE);
});
