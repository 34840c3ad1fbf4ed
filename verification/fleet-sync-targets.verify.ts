import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { feature } from "verify-ledger";
import { advanceOrigin, cloneBehind } from "./support/clones.ts";

export default feature({ needs: ["git", "bin/fm-fleet-sync.sh"], proves: ["fm-fleet-sync"] }, async (check) => {
  const { claim, path, repo, tmp, using, write } = check;
  // Run from elsewhere, so that a name can only be found through the home.
  const sync = async (...args: string[]) => using({ cwd: tmp }).bin("fm-fleet-sync.sh", ...args);

  await claim("a home with no projects has nothing to refresh").succeeded(sync()).equals("");
  await claim("help is given, and two names are refused")
    .succeeded(sync("--help"))
    .equals("usage: fm-fleet-sync.sh [<project-dir-or-name>]\n")
    .refused(sync("one", "two"), { status: 1, says: "usage:" });

  const demo = await cloneBehind(check, "demo");
  const namesake = await repo(join(tmp, "demo"), { origin: true });
  const outside = await advanceOrigin(namesake, { "news.txt": "from upstream\n" });
  await claim("a name means the home's clone, before a folder of that name where the command is run")
    .succeeded(await sync("demo"))
    .contains(/^demo: synced \w+\.\.\w+\n$/)
    .succeeded(await sync("projects/demo"))
    .equals("demo: already current\n")
    .value(() => demo.head(), "the home's clone")
    .equals(demo.ahead)
    .value(() => namesake.head(), "the other folder")
    .equals(outside.behind);

  renameSync(namesake.dir, join(tmp, "aside"));
  await claim("a clone outside the home is refreshed by its path, or by its name from beside it")
    .succeeded(await sync(join(tmp, "aside")), `${join(tmp, "aside")}: synced`)
    .succeeded(await sync("aside"))
    .equals("aside: already current\n")
    .value(() => check.repoAt(join(tmp, "aside")).head(), "its commit")
    .equals(outside.ahead);
  await claim("a project that is not there is skipped by name")
    .succeeded(sync("projects/nowhere"))
    .equals("nowhere: skipped: not a directory\n");

  await demo.git("push", "--quiet", "origin", "main:fm/landed");
  await demo.git("branch", "--quiet", "--track", "fm/landed", "origin/fm/landed");
  await demo.git("push", "--quiet", "origin", ":fm/landed");
  await claim("with FM_FLEET_PRUNE=0 a branch whose upstream is gone is kept")
    .succeeded(using({ env: { FM_FLEET_PRUNE: "0" } }).bin("fm-fleet-sync.sh", "demo"))
    .equals("demo: already current\n")
    .value(() => demo.git("branch", "--format=%(refname:short)"), "the branches")
    .equals("fm/landed\nmain");
  await demo.git("checkout", "--quiet", "fm/landed");

  await repo("projects/lone");
  mkdirSync(path("projects/plain"));
  write("projects/notes.txt", "not a project\n");
  // A newer git would name the origin's default branch again at the next fetch.
  const withoutHead = async (name: string, branch: string) => {
    const clone = await cloneBehind(check, name);
    await clone.git("config", "remote.origin.followRemoteHEAD", "never");
    await clone.git("remote", "set-head", "origin", "--delete");
    await clone.git("branch", "--move", branch);
    return clone;
  };
  const older = await withoutHead("older", "master");
  await check.repoAt(`${older.origin}`).git("branch", "--move", "main", "master");
  await withoutHead("renamed", "master");
  await withoutHead("trunk", "trunk");

  const fleet = await sync();
  await claim("each folder that cannot be refreshed gets one line with its reason, and stops no other")
    .succeeded(fleet)
    .value(fleet.stdout.replace(/\w+\.\.\w+/, "A..B").split("\n"), "the report")
    .equals([
      "demo: STUCK: on branch fm/landed, 0 commits behind origin/main - needs attention",
      "lone: skipped: no origin remote",
      "older: synced A..B",
      "plain: skipped: not a git repo",
      "renamed: skipped: origin/master does not exist",
      "trunk: skipped: cannot determine default branch",
      "",
    ]);
  await claim("where the origin names no default branch, master is taken for it")
    .value(() => older.head("master"), "its master")
    .equals(older.ahead);
  await claim("the branch that is checked out is not pruned, although its upstream is gone")
    .value(() => demo.head("fm/landed"), "the branch")
    .equals(demo.ahead);
});
