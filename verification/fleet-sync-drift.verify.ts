import { feature, type Repo } from "verify-ledger";
import { cloneBehind } from "./support/clones.ts";

export default feature({ needs: ["git", "bin/fm-fleet-sync.sh"], proves: ["fm-fleet-sync"] }, async (check) => {
  const { bin, claim, path, write } = check;
  const position = async (clone: Repo) =>
    `${await clone.git("rev-parse", "--symbolic-full-name", "HEAD")} ${await clone.git("rev-parse", "HEAD", "main")}`;
  const detached = async (name: string) => {
    const clone = await cloneBehind(check, name);
    await clone.git("checkout", "--quiet", "--detach");
    return clone;
  };

  // It has nothing of its own, so only the branch's name keeps it from being moved.
  const branch = await cloneBehind(check, "branch");
  await branch.git("checkout", "--quiet", "-b", "experiment");
  const edited = await detached("edited");
  write("projects/edited/README.md", "half an edit\n");
  const unique = await detached("unique");
  await unique.commit({ "mine.txt": "on no branch\n" });
  const shared = await detached("shared");
  await shared.git("worktree", "add", "--quiet", path("elsewhere"), "main");
  const forked = await cloneBehind(check, "forked");
  await forked.commit({ "mine.txt": "not pushed\n" });
  await forked.git("checkout", "--quiet", "--detach", forked.behind);
  const locked = await detached("locked");
  write("projects/locked/.git/index.lock", "");

  const stuck = [
    [branch, "branch", "a clone on another branch", "branch experiment"],
    [edited, "edited", "a detached clone with an edit", "detached HEAD with uncommitted changes"],
    [unique, "unique", "a detached clone with a commit of its own", "detached HEAD with unique commits"],
    [shared, "shared", "a detached clone whose main is in use", "detached HEAD (main checked out in another worktree)"],
    [
      forked,
      "forked",
      "a detached clone whose main has diverged",
      "detached HEAD (local main diverged from origin/main)",
    ],
    [locked, "locked", "a detached clone that git cannot put back", "detached HEAD"],
  ] as const;
  const before = await Promise.all(stuck.map(([clone]) => position(clone)));

  const current = await check.repo("projects/current", { origin: true });
  await current.git("checkout", "--quiet", "--detach");
  const slipped = await detached("slipped");
  const busy = await cloneBehind(check, "busy");
  write("projects/busy/.git/index.lock", "");

  const fleet = await bin("fm-fleet-sync.sh");
  const saidOf = (name: string) => fleet.stdout.split("\n").filter((line) => line.startsWith(`${name}: `));
  for (const [index, [clone, name, what, state]] of stuck.entries()) {
    await claim(`${what} is reported with how far it is behind, and not moved`)
      .succeeded(fleet)
      .value(saidOf(name), "the report")
      .equals([`${name}: STUCK: on ${state}, 1 commits behind origin/main - needs attention`])
      .value(() => position(clone), "its branch, its commit and its main")
      .equals(before[index]);
  }
  await claim("the edit in the detached clone is still there")
    .file("projects/edited/README.md")
    .equals("half an edit\n");

  const range = await Promise.all([slipped.behind, slipped.ahead].map((id) => slipped.git("rev-parse", "--short", id)));
  await claim("a clean detached clone is put back on main, and the report says whether it also moved")
    .value([...saidOf("current"), ...saidOf("slipped")], "the reports")
    .equals([
      "current: recovered: re-attached main (already current)",
      `slipped: recovered: re-attached main, synced ${range.join("..")}`,
    ])
    .value(() => current.git("branch", "--show-current"), "the current clone's branch")
    .equals("main")
    .value(() => position(slipped), "the other clone's branch and commits")
    .equals(`refs/heads/main ${slipped.ahead}\n${slipped.ahead}`);

  await claim("a fast-forward that git refuses is reported in git's words, and its lock is left alone")
    .value(saidOf("busy").join("\n"), "the report")
    .contains(/^busy: skipped: fast-forward failed: \S.*$/)
    .value(() => busy.head(), "its commit")
    .equals(busy.behind)
    .file("projects/busy/.git/index.lock")
    .exists();
});
