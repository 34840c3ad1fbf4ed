import { chmodSync, realpathSync, utimesSync } from "node:fs";
import { feature } from "verify-ledger";
import { cloneBehind } from "./support/clones.ts";

const AN_HOUR_AGO = new Date(Date.now() - 3_600_000);

export default feature({ needs: ["git", "lsof", "bin/fm-fleet-sync.sh"], proves: ["fm-fleet-sync"] }, async (check) => {
  const { claim, exists, must, run, using, waitFor, write } = check;
  const sync = (name: string, env: Record<string, string> = {}) =>
    using({
      env: { FM_FLEET_SYNC_PACKED_REFS_LOCK_RETRIES: "2", FM_FLEET_SYNC_PACKED_REFS_LOCK_RETRY_WAIT_SECS: "0", ...env },
    }).bin("fm-fleet-sync.sh", name);
  // The fetch needs the lock only to prune a packed ref.
  const blocked = async (name: string) => {
    const clone = await cloneBehind(check, name);
    await clone.git("update-ref", "refs/remotes/origin/merged", "HEAD");
    await clone.git("pack-refs", "--all");
    await clone.git("config", "core.packedRefsTimeout", "0");
    return { ...clone, lock: realpathSync(write(`projects/${name}/.git/packed-refs.lock`, "")) };
  };

  const demo = await blocked("demo");
  const leftAlone = (text: string, env?: Record<string, string>) =>
    claim(text)
      .succeeded(sync("demo", env), `${demo.lock} that persisted across 2 retries and is not provably stale`)
      .contains("retrying (1/2)", "retrying (2/2)", /^demo: skipped: fetch failed: .*packed-refs\.lock/m)
      .lacks("(3/2)", "recovered", "synced")
      .file(demo.lock)
      .exists()
      .value(() => demo.head(), "the clone's commit")
      .equals(demo.behind);

  await leftAlone("a young lock is waited for and left in place", { FM_FLEET_SYNC_PACKED_REFS_LOCK_AGE_SECS: "3600" });

  utimesSync(demo.lock, AN_HOUR_AGO, AN_HOUR_AGO);
  for (const [what, hold] of [
    ["has it open", 'exec 3<"$1"'],
    ["works in the clone", 'cd "$2"'],
  ]) {
    const ready = check.path(`holder that ${what}`);
    const holder = check.start("sh", "-c", `${hold}; : >"$0"; exec sleep 600`, ready, demo.lock, demo.dir);
    await waitFor("the holder", () => exists(ready));
    await leftAlone(`an old lock is left in place while a process ${what}`);
    await holder.stop();
  }

  const cleared = await sync("demo", {
    FM_FLEET_SYNC_PACKED_REFS_LOCK_RETRIES: "many",
    FM_FLEET_SYNC_PACKED_REFS_LOCK_AGE_SECS: "old",
  });
  await claim("an old lock that nobody holds is removed, and settings that are no numbers get their defaults")
    .succeeded(cleared, "retrying (3/3)", `removed provably-stale packed-refs lock ${demo.lock} (age >= 30s`)
    .contains("fetch succeeded after stale packed-refs lock cleanup")
    .value(cleared.stdout, "what a session start passes on")
    .contains(/^demo: recovered: removed a stale packed-refs lock \(no live holder\)\ndemo: synced \S+\n$/)
    .file(demo.lock)
    .absent()
    .value(() => demo.head(), "the clone's commit")
    .equals(demo.ahead);

  // The lock's owner ends as the second fetch reaches the origin.
  const brief = await blocked("brief");
  const serve = `#!/bin/sh\n[ ! -e "$0.asked" ] || rm -f .git/packed-refs.lock\n: >"$0.asked"\nexec git upload-pack "$@"\n`;
  chmodSync(write("projects/brief/.git/serve", serve), 0o755);
  await must(run("git", "-C", brief.dir, "config", "remote.origin.uploadpack", ".git/serve"));
  const retried = await sync("brief", { FM_FLEET_SYNC_PACKED_REFS_LOCK_RETRY_WAIT_SECS: "soon" });
  await claim("a lock that goes away is waited for, one second where the setting is no number")
    .succeeded(retried, "invalid packed-refs lock retry wait 'soon'; using 1s", "waiting 1s and retrying (1/2)")
    .contains("fetch succeeded on retry")
    .lacks("(2/2)", "removed")
    .value(retried.stdout, "what a session start passes on")
    .contains(/^brief: recovered: packed-refs lock cleared on its own during retry\nbrief: synced \S+\n$/)
    .value(() => brief.head(), "the clone's commit")
    .equals(brief.ahead);

  await brief.git("remote", "set-url", "origin", check.path("no-such-origin.git"));
  await claim("a fetch that fails for another reason is not tried again")
    .succeeded(sync("brief"))
    .contains(/^brief: skipped: fetch failed: .*no-such-origin.*\n$/);
});
