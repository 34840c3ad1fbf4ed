import { symlinkSync } from "node:fs";
import { feature } from "verify-ledger";
import { startPrimary } from "./support/primary.ts";

export default feature({ needs: ["ps", "bin/fm-lock.sh"] }, async (check) => {
  const { bin, claim, write } = check;
  const rows = ["fm-lock"];
  const lock = "state/.lock";
  const first = await startPrimary(check);
  const second = await startPrimary(check, "claude");
  const heldBy = (pid: number): RegExp => new RegExp(`holds the lock \\(pid ${pid}\\)`);

  await claim("a new home is free, and asking does not take it", rows)
    .succeeded(first.bin("fm-lock.sh", "status"), "lock: free")
    .file(lock)
    .absent();
  await claim("the lock names the session, which outlives the command, and that session may ask again", rows)
    .succeeded(await first.bin("fm-lock.sh"), "lock acquired")
    .succeeded(await first.bin("fm-lock.sh"), "lock acquired")
    .succeeded(bin("fm-lock.sh", "status"), `held by live harness pid ${first.pid}`)
    .file(lock)
    .equals(`${first.pid}\n`);
  await claim("a second session is refused and told who holds it", rows)
    .refused(second.bin("fm-lock.sh"), heldBy(first.pid))
    .file(lock)
    .equals(`${first.pid}\n`);

  const alias = `${check.tmp}/même home`;
  symlinkSync(check.home, alias);
  const byAlias = { env: { FM_HOME: `${alias}/` } };
  await claim("a home reached through a link is the same home: its holder is let in and the other refused", rows)
    .succeeded(await first.using(byAlias).bin("fm-lock.sh"), `pid ${first.pid}`)
    .refused(second.using(byAlias).bin("fm-lock.sh"), heldBy(first.pid))
    .file(lock)
    .equals(`${first.pid}\n`);
  await claim("another home has a lock of its own", [...rows, "agents-2-home-layout"])
    .succeeded(second.using({ env: { FM_HOME: `${check.tmp}/other` } }).bin("fm-lock.sh"), "lock acquired")
    .file(`${check.tmp}/other/${lock}`)
    .equals(`${second.pid}\n`)
    .file(lock)
    .equals(`${first.pid}\n`);

  await first.stop();
  await claim("when the holder has died, the next session takes over by either spelling and leaves no debris", rows)
    .succeeded(await bin("fm-lock.sh", "status"), "lock: stale")
    .succeeded(second.using(byAlias).bin("fm-lock.sh"), "lock acquired")
    .file(lock)
    .equals(`${second.pid}\n`)
    .value(() => check.list("state").filter((name) => name.startsWith(".lock")))
    .equals([".lock"]);

  write(lock, `${check.start("sleep", "300").pid}\n`);
  await claim("a lock whose number now belongs to some other program is taken over", rows)
    .succeeded(second.bin("fm-lock.sh"), "lock acquired")
    .file(lock)
    .equals(`${second.pid}\n`);

  const third = await startPrimary(check);
  write(lock, "not a number\n");
  const [bySecond, byThird] = await Promise.all([second.bin("fm-lock.sh"), third.using(byAlias).bin("fm-lock.sh")]);
  const [winner, won, lost] = bySecond.status === 0 ? [second, bySecond, byThird] : [third, byThird, bySecond];
  await claim("of two sessions that find a garbled lock at once, by two spellings, exactly one wins", rows)
    .succeeded(won, "lock acquired")
    .refused(lost, heldBy(winner.pid))
    .file(lock)
    .equals(`${winner.pid}\n`);
});
