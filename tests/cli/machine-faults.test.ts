import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { ROOT, row, suiteOf } from "../support/verify.ts";

const HOLDS = 'echo "ok - holds"';
const inShell = (script) => ({ under: ["bash", "--norc", "-c", script, "-"] });
const MARK = ["mark", "two", "broken", "--ref", "#2"];
const withRows = (t, count = 0) =>
  suiteOf(t, {}, { rows: ["one", "two", ...Array.from({ length: count }, (_, n) => `r${n}`)].map((id) => row(id)) });

t.test("output that is lost is an error, and the homes are still removed", async (t) => {
  const product = suiteOf(t, { "a.sh": HOLDS });
  const { child, done } = product.start(["run"]);
  child.stdout.destroy();
  t.match(await done, { status: 2, stderr: /^verify: cannot write to standard output: .*\n$/ });
  t.strictSame(readdirSync(product.tmp), []);
  const cutShort = inShell('ulimit -f 1; "$@" >../out');
  t.match(await product.verifyWith(cutShort, "--help"), { status: 2, stderr: /standard output: EFBIG/ });
  if (existsSync("/dev/full"))
    t.match(await product.verifyWith(inShell('"$@" >/dev/full'), "run", "--json"), { status: 2, stderr: /ENOSPC/ });
});

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;
t.test("a noexec temp folder is refused", { skip: !canMount && "unshare cannot mount here" }, async (t) => {
  const product = suiteOf(t, { "a.sh": HOLDS });
  const under = ["unshare", "-rm", ...inShell('mount -t tmpfs -o noexec none "$TMPDIR" && "$@"').under];
  t.match(await product.verifyWith({ under }, "run"), { status: 2, stderr: /mounted noexec/ });
});

t.test(
  "a disk that fills during a check breaks no row",
  { skip: !canMount && "unshare cannot mount here" },
  async (t) => {
    const fill = `. "$VERIFY_LIB"; head -c 40000000 /dev/zero >big; run seq 100000`;
    const product = suiteOf(t, { "one.sh": `${fill}; claim "no error is printed" ! printed error` });
    const under = ["unshare", "-rm", ...inShell('mount -t tmpfs -o size=32m none "$TMPDIR" && "$@"').under];
    const run = await product.verifyWith({ under }, "run");
    t.match([run.status, run.feature("one").outcome, run.feature("one").fault], [1, "error", /full/]);
    t.equal(run.result().verdict.counts.broken, 0);
  },
);

t.test("what vanishes during a run is an error, and breaks no row", async (t) => {
  const vanishing = (path) => {
    const product = suiteOf(
      t,
      { "a.sh": `${HOLDS}; rm -rf "\${DOOMED:?}"/*` },
      { config: { env: { pass: ["DOOMED"] } } },
    );
    return product.verifyWith({ env: { DOOMED: product[path] } }, "run");
  };
  t.match(await vanishing("evidenceRoot"), { status: 2, stderr: /^verify: .*deleted during the run.*\n$/ });
  const temp = await vanishing("tmp");
  t.not(temp.status, 0);
  t.match(temp.feature("a"), { outcome: "error", fault: /vanished while the check ran/ });
});

t.test("a write that is cut short leaves the ledger whole", async (t) => {
  const product = withRows(t, 100);
  const [ledger, files] = [product.read("behaviors.tsv"), readdirSync(product.dir)];
  t.match(await product.verifyWith(inShell('ulimit -f 1; "$@"'), ...MARK), {
    status: 2,
    stderr: /left as it was: EFBIG/,
  });
  t.strictSame([product.read("behaviors.tsv"), readdirSync(product.dir)], [ledger, files]);
});

/** A writer that holds the lock until its input ends, and then changes the row `one`. */
async function slowWriter(t, { dir }) {
  const source = `import { once } from "node:events";
    import { editLedger, setCells } from "./harness/ledger/edit.ts";
    const dir = process.argv[1];
    await editLedger({ dir, ledgerFile: dir + "/behaviors.tsv" }, async (table) => {
      console.log("holding");
      await once(process.stdin.resume(), "end");
      setCells(table, 2, { status: "broken" });
    }).catch((error) => console.log(error.message));`;
  const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", source, dir], { cwd: ROOT });
  t.teardown(() => void child.kill("SIGKILL"));
  await once(child.stdout, "data");
  return child;
}

t.test("the lock of an interrupted writer is released, and that of a killed one is not waited for", async (t) => {
  const product = withRows(t);
  const lock = join(product.dir, "behaviors.tsv.lock");
  const interrupted = await slowWriter(t, product);
  interrupted.kill("SIGINT");
  t.strictSame([await once(interrupted, "exit"), existsSync(lock)], [[null, "SIGINT"], false]);

  const killed = await slowWriter(t, product);
  killed.kill("SIGKILL");
  await once(killed, "exit");
  // Its sign of life stays fresh, so only its death can free the lock.
  const [holder = ""] = readdirSync(lock);
  const beat = setInterval(() => spawnSync("touch", ["-c", join(lock, holder)]), 1000);
  t.equal((await product.verify(...MARK)).status, 0);
  clearInterval(beat);

  mkdirSync(lock);
  utimesSync(lock, 1, 1);
  t.equal((await product.verify("mark", "one", "broken", "--ref", "#2")).status, 0, "nor is an old, empty one");
  t.notOk(existsSync(lock));
});

t.test("a writer that was paused does not undo what overtook it", async (t) => {
  const product = withRows(t);
  const lock = join(product.dir, "behaviors.tsv.lock");
  const paused = await slowWriter(t, product);
  paused.kill("SIGSTOP");
  utimesSync(join(lock, readdirSync(lock)[0] ?? ""), 1, 1);
  t.equal((await product.verify(...MARK)).status, 0);
  const ledger = product.read("behaviors.tsv");
  paused.kill("SIGCONT");
  paused.stdin.end();
  t.match(String(await once(paused.stdout, "data")), /another writer came to the ledger meanwhile; try again/);
  t.equal(product.read("behaviors.tsv"), ledger);
});
