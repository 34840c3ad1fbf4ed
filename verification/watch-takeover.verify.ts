import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { age, BEACON, debris } from "./support/watch-rounds.ts";
import { acknowledgementIn, hurryWatcher, PATIENCE_SEC, watch } from "./support/watcher.ts";

const HOLDER = "state/.watch.lock/pid";
const EPISODE = "state/.watcher-down";

export default feature({ needs: ["ps", "bin/fm-watch.sh", "bin/fm-wake-drain.sh"] }, async (check) => {
  const { bin, claim, exists, must, path, read, run, using, waitFor, write } = check;
  const rows = ["fm-watch"];
  hurryWatcher(check);
  const start = async (env = {}) => {
    rmSync(path(BEACON), { force: true });
    const watcher = using({ env, timeoutSec: 3 * PATIENCE_SEC }).startBin("fm-watch.sh");
    await waitFor("the watcher's first round", () => exists(BEACON), PATIENCE_SEC);
    return watcher;
  };

  const sleeper = await start({ FM_POLL: "600" });
  const pid = read(HOLDER).trim();
  const itsSleep = async () => {
    const { stdout } = await using({ quiet: true }).run("ps", "-Ao", "pid=,ppid=,args=");
    return new RegExp(`^ *(\\d+) +${pid} sleep 600$`, "m").exec(stdout)?.[1];
  };
  const sleep = await waitFor("the end of its first round", itsSleep, PATIENCE_SEC);
  await claim("a watcher's lock says whose it is", rows)
    .file("state/.watch.lock/fm-home")
    .equals(`${check.home}\n`)
    .file("state/.watch.lock/watcher-path")
    .contains(/\/bin\/fm-watch\.sh\n$/)
    .file("state/.watch.lock/pid-identity")
    .contains(/\S/);

  age(path(BEACON), 1);
  await claim("a watcher that lives but has stopped looking is named, and not replaced", rows)
    .refused(watch(check), { status: 1, says: `lock held by live pid ${pid} but heartbeat is stale` })
    .file(HOLDER)
    .equals(`${pid}\n`);
  rmSync(path(BEACON));
  await claim("one that has never looked gets time to start, and is then named too", rows)
    .succeeded(await watch(check))
    .equals(`watcher: already running pid ${pid}\n`)
    .refused(using({ env: { FM_WATCHER_STALE_GRACE: "0" } }).bin("fm-watch.sh"), {
      status: 1,
      says: `lock held by live pid ${pid} but no heartbeat exists`,
    })
    .file(HOLDER)
    .equals(`${pid}\n`);

  await must(run("sh", "-c", 'kill -KILL "$@"', "sh", pid, sleep));
  await sleeper.stop();
  await claim("after a watcher was killed, the next takes its lock and tells the first mate of the gap", rows)
    .succeeded(watch(check))
    .equals("check: rearm-resurface\n")
    .file(HOLDER)
    .absent()
    .file(EPISODE)
    .contains(/^announced:downtime:/);

  const generation = read(EPISODE).trim().split(":")[2];
  const drained = await bin("fm-wake-drain.sh");
  const asks = `--ack-through 0 --recovery-generation ${generation}`;
  await claim("the gap has to be acknowledged although the queue is empty, and each drain says so", ["fm-wake-drain"])
    .succeeded(drained, asks)
    .file(EPISODE)
    .equals(`announced:handling:${generation}\n`)
    .succeeded(bin("fm-wake-drain.sh"), asks);
  await claim("the acknowledgement closes it, and may be repeated", ["fm-wake-drain"])
    .succeeded(await bin("fm-wake-drain.sh", ...acknowledgementIn(drained)))
    .equals("")
    .succeeded(bin("fm-wake-drain.sh", ...acknowledgementIn(drained)))
    .equals("")
    .file(EPISODE)
    .equals(`acked:handling:${generation}\n`)
    .value(() => debris(check), "what was left lying")
    .equals([]);

  const displaced = await start();
  write(HOLDER, `${process.pid}\n`);
  await claim("a watcher whose lock has gone to another stands down in silence, and leaves that lock", rows)
    .succeeded(displaced.ended)
    .equals("")
    .file(HOLDER)
    .equals(`${process.pid}\n`)
    .file(EPISODE)
    .equals(`acked:handling:${generation}\n`);
});
