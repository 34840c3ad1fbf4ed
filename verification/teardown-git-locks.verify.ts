import { closeSync, openSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { feature } from "verify-ledger";
import { setUpFleet } from "./support/finished.ts";
import { POOL_IS_DOWN, scriptTreehouse, teardownClaims } from "./support/teardown.ts";

const TERSE = { only: /^(teardown|treehouse|error|fatal|REFUSED):/ };
const LOCKED = "index.lock': File exists";
const ABORTED = "teardown aborted";
const REMOVED = "removed provably-stale git lock";
const IN_PLACE = "is not provably stale (may belong to a live process); leaving it in place";
const SAYS_LOCKED = `echo "fatal: Unable to create '/gone/index.lock': File exists." >&2; exit 128`;
const ONE_RETRY = [LOCKED, "waiting 0s and retrying (1/1)", LOCKED];

export default feature(
  { needs: ["git", "tmux", "lsof", "bin/fm-teardown.sh", "bin/fm-lock-lib.sh"] },
  async (check) => {
    const { env, using, write } = check;
    const probe = await check.run("lsof", "--", write(`${check.tmp}/unheld`, ""));
    if (probe.output !== "") check.skip("lsof warns on this machine, so firstmate takes no lock for stale");
    const fleet = await setUpFleet(check);
    const { refuses, removes } = teardownClaims(check, fleet);
    const beforeReturns = scriptTreehouse(check);
    const project = await fleet.crew.project();
    const detached = async (id: string) => {
      const task = await fleet.task(id, project);
      await task.worktree.git("checkout", "--quiet", "--detach");
      env.LOCK = await task.worktree.git("rev-parse", "--path-format=absolute", "--git-path", "index.lock");
      return { ...task, lock: env.LOCK, leaves: task.leaves.filter((path) => path !== task.branch) };
    };
    const task = await detached("menu");
    const { id, lock, worktree } = task;
    const leaveLock = (ageSec: number, file = lock) => {
      const then = Date.now() / 1000 - ageSec;
      utimesSync(write(file, ""), then, then);
    };
    const keepsLock = (text: string, says: string[], via = using({})) =>
      refuses(text, id, says, { ...TERSE, via })
        .file(lock)
        .exists();
    // An hour is young and a day is old, however slow the machine is.
    Object.assign(env, {
      FM_STALE_WORKTREE_LOCK_AGE_SECS: "7200",
      FM_TREEHOUSE_RETURN_LOCK_RETRIES: "1",
      FM_TREEHOUSE_RETURN_LOCK_RETRY_WAIT_SECS: "0",
    });
    const [YOUNG, OLD] = [3600, 86400];

    beforeReturns(POOL_IS_DOWN);
    await refuses("a return that fails for another reason is not tried again", id, ["the pool is down", ABORTED]);
    beforeReturns(SAYS_LOCKED, POOL_IS_DOWN);
    const otherError = [LOCKED, "(1/1)", "the pool is down", "non-lock error after retry", ABORTED];
    await refuses("nor is one that does so on its second try", id, otherError);
    beforeReturns(SAYS_LOCKED, SAYS_LOCKED);
    const noFile = [...ONE_RETRY, "even after the lock file disappeared", ABORTED];
    await refuses("a complaint about a lock that is not there ends the teardown", id, noFile);

    leaveLock(YOUNG);
    const olderName = {
      FM_TREEHOUSE_RETURN_LOCK_RETRIES: undefined,
      FM_TREEHOUSE_RETURN_LOCK_RETRY_WAIT_SECS: undefined,
      FM_STALE_WORKTREE_LOCK_RETRY_WAIT_SECS: ".01",
    };
    const thrice = [1, 2, 3].flatMap((n) => [`(${lock}); waiting .01s and retrying (${n}/3)`, LOCKED]);
    const patient = using({ env: olderName });
    await keepsLock(
      "a young lock is waited for three times, and left",
      [LOCKED, ...thrice, IN_PLACE, ABORTED],
      patient,
    );

    leaveLock(OLD);
    for (const [what, held] of Object.entries({ it: lock, "the copy": worktree.dir })) {
      const file = openSync(held, "r");
      await keepsLock(`an old lock is left while a process has ${what} open`, [...ONE_RETRY, IN_PLACE, ABORTED]);
      closeSync(file);
    }
    for (const [how, answer, says] of [
      ["complains", "echo no table; exit 1", "teardown: lsof check failed: no table"],
      ["fails without a word", "exit 2", `lsof check failed for ${lock} with exit 2`],
    ] as const) {
      const lsof = check.standIn("lsof", `[ "$1" = -- ] || exit 0\n${answer}`);
      await keepsLock(`an old lock is left when lsof ${how}`, [...ONE_RETRY, says, IN_PLACE, ABORTED]);
      rmSync(lsof);
    }

    beforeReturns(":", ":", POOL_IS_DOWN);
    const stillFailing = [...ONE_RETRY, REMOVED, "the pool is down", "still failing after stale-lock cleanup", ABORTED];
    await refuses("an abandoned lock is removed, and a return that still fails keeps the task", id, stillFailing, TERSE)
      .file(lock)
      .absent();

    leaveLock(OLD);
    const late = `${worktree.dir}/late.txt`;
    beforeReturns('echo "written meanwhile" >"$3/late.txt"');
    const lateWork = [...ONE_RETRY, REMOVED, "has uncommitted changes", "because safety checks failed", ABORTED];
    await refuses("work that appeared during the wait is found, and stays", id, lateWork, { ...TERSE, added: [late] });
    rmSync(late);

    const index = lock.replace(/\.lock$/, "");
    const soundIndex = readFileSync(index);
    write(index, "half written");
    const blocked = ["for uncommitted changes while git lock", "safety check blocked by git lock"];
    leaveLock(YOUNG);
    const mistyped = using({ env: { FM_TREEHOUSE_RETURN_LOCK_RETRY_WAIT_SECS: "soon" } });
    const badWait = "invalid treehouse return lock retry wait 'soon'; using 1s";
    await keepsLock("a copy that cannot be inspected keeps its young lock", [badWait, ...blocked, IN_PLACE], mistyped);
    leaveLock(OLD);
    const again = [...blocked, REMOVED, "REFUSED: cannot inspect worktree"];
    await refuses("it loses an abandoned one, and is inspected again", id, again, TERSE).file(lock).absent();
    writeFileSync(index, soundIndex);

    leaveLock(OLD);
    await removes("with the abandoned lock out of the way, a clean task goes", task, {
      ...TERSE,
      says: [...ONE_RETRY, REMOVED, "return succeeded after stale-lock cleanup"],
      prints: ["Worktree returned to pool."],
    });

    const next = await detached("wine");
    leaveLock(0, next.lock);
    beforeReturns(":", 'rm "$LOCK"');
    await removes("a lock that its owner gives up costs only a second try", next, {
      ...TERSE,
      says: [LOCKED, "(1/1)", "return succeeded on retry"],
      prints: ["Worktree returned to pool."],
    });
  },
);
