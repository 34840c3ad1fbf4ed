import { feature } from "verify-ledger";
import { cloneBehind } from "./support/clones.ts";

export default feature({ needs: ["git", "bin/fm-fleet-sync.sh"] }, async (check) => {
  const { bin, claim, path, write } = check;
  const rows = ["fm-fleet-sync"];
  const named = await cloneBehind(check, "café menu");
  const dirty = await cloneBehind(check, "dirty");
  const diverged = await cloneBehind(check, "diverged");
  const detached = await cloneBehind(check, "detached");
  const local = await cloneBehind(check, "local");
  const offline = await cloneBehind(check, "offline");
  const merged = await cloneBehind(check, "merged");

  write("projects/dirty/README.md", "half an edit\n");
  const ownCommit = await diverged.commit({ "mine.txt": "not pushed\n" });
  await detached.git("checkout", "--quiet", "--detach");
  write("data/projects.md", "- local [local-only] - lands on this machine (added 2026-01-01)\n");
  await offline.git("remote", "set-url", "origin", path("no-such-origin.git"));
  for (const branch of ["fm/landed", "fm/in-use", "fm/unpushed"]) await merged.git("branch", branch);
  await merged.git("push", "--quiet", "--set-upstream", "origin", "fm/landed", "fm/in-use");
  await merged.git("worktree", "add", "--quiet", path("worker"), "fm/in-use");
  await merged.git("--git-dir", `${merged.origin}`, "branch", "--delete", "--force", "fm/landed", "fm/in-use");

  await claim("a clone asked for by name catches up, and no other moves", rows)
    .succeeded(bin("fm-fleet-sync.sh", "café menu"), "café menu: synced")
    .file("projects/café menu/news.txt")
    .contains("from upstream")
    .value(() => named.head())
    .equals(named.ahead)
    .value(() => merged.head())
    .equals(merged.behind);

  const fleet = await bin("fm-fleet-sync.sh");
  await claim("with no name every clone is visited, and a current one says so", rows)
    .succeeded(fleet, "café menu: already current", "merged: synced")
    .value(() => merged.head())
    .equals(merged.ahead);
  await claim("uncommitted work is reported and left as it was", rows)
    .succeeded(fleet, /dirty: STUCK: .*uncommitted changes, 1 commits behind/)
    .file("projects/dirty/README.md")
    .equals("half an edit\n")
    .value(() => dirty.head())
    .equals(dirty.behind);
  await claim("a clone with commits of its own is neither merged nor reset", rows)
    .succeeded(fleet, /diverged: STUCK: on diverged main/)
    .value(() => diverged.head())
    .equals(ownCommit);
  await claim("a clean clone that slipped off its branch is put back and brought up to date", rows)
    .succeeded(fleet, "detached: recovered")
    .value(() => detached.git("branch", "--show-current"))
    .equals("main")
    .value(() => detached.head())
    .equals(detached.ahead);
  await claim("a local-only project is not even fetched", rows)
    .succeeded(fleet, "local: skipped: local-only project")
    .value(() => local.head("origin/main"))
    .equals(local.behind);
  await claim("an origin that cannot be reached is named, and the clone stays put", rows)
    .succeeded(fleet, "offline: skipped: fetch failed")
    .value(() => offline.head())
    .equals(offline.behind);
  await claim("a branch deleted at the origin is pruned, but not one in use or never pushed", rows)
    .succeeded(fleet, "merged: pruned fm/landed")
    .value(() => merged.git("branch", "--format=%(refname:short)"))
    .equals("fm/in-use\nfm/unpushed\nmain");
  await claim("two names at once are refused", rows).refused(bin("fm-fleet-sync.sh", "dirty", "local"), /usage:/);
});
