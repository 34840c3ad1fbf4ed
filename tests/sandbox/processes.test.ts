import { execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { fileNeeds } from "../support/needs.ts";
import { isAlive, suiteOf, tempDir, until } from "../support/verify.ts";

fileNeeds(t, "setsid");

const scratches = (product) => readdirSync(product.tmp).filter((name) => name.startsWith("verify-"));
const pidsIn = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : []);

/** A command that notes its id in `file` and then sleeps. */
const sleeper = (file) => `sh -c 'echo $$ >>"$0"; exec sleep 300' "${file}"`;
const waitForSleepers = (file, count) =>
  `until [ "$(cat "${file}" 2>/dev/null | wc -l)" -ge ${count} ]; do sleep 0.05; done`;
const typed = (script, options = "{}") =>
  `export default feature(${options}, async ({ run, claim }) => { await claim("so far").value(1).equals(1); await run("bash", "-c", ${JSON.stringify(script)}); });`;

function bystander(t) {
  const child = spawn("sleep", ["600"], { stdio: "ignore" });
  t.teardown(() => child.kill());
  return child.pid;
}

t.test("what a check leaves running is stopped and named, however it got away", async (t) => {
  const dir = tempDir(t);
  const escapes = (file) => `
    ${sleeper(file)} &
    setsid ${sleeper(file)} &
    (cd /; env -i ${sleeper(file)} &)
    (setsid env -i ${sleeper(file)} &)
    (trap '' TERM; ${sleeper(file)} &)
    ${waitForSleepers(file, 5)}`;
  const product = suiteOf(t, {
    "shell.sh": `${escapes(join(dir, "shell"))}\necho "ok - done"`,
    "typed.ts": typed(escapes(join(dir, "typed"))),
  });
  const other = bystander(t);
  const run = await product.verify("run");
  for (const name of ["shell", "typed"]) {
    t.equal(run.feature(name).outcome, "passed");
    t.equal(run.feature(name).warnings.filter((text) => text.startsWith("left running, and stopped")).length, 5, name);
    t.same(pidsIn(join(dir, name)).filter(isAlive), []);
  }
  t.ok(isAlive(other));
});

t.test("a timeout ends a check that ignores TERM, with its children, and keeps what it said", async (t) => {
  const file = join(tempDir(t), "pids");
  const product = suiteOf(t, {
    "one.sh": `trap '' TERM; echo "ok - so far"; ${sleeper(file)} & setsid ${sleeper(file)} & wait`,
  });
  const run = await product.verify("run", "--timeout", "2");
  t.match(run.feature("one"), { outcome: "failed", fault: "timed out after 2 s", claims: [{ text: "so far" }] });
  t.equal(pidsIn(file).length, 2);
  t.same(pidsIn(file).filter(isAlive), []);
});

for (const [signal, status] of [
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const) {
  t.test(`${signal} cleans up and leaves evidence marked interrupted`, async (t) => {
    const file = join(tempDir(t), "pids");
    const checks = {
      "a.sh": 'echo "ok - done"',
      "b.sh": `echo "ok - so far"; setsid ${sleeper(file)} & wait`,
      "c.ts": typed(sleeper(file)),
      "d.sh": 'echo "ok - done"',
    };
    const product = suiteOf(t, checks);
    const started = product.start(["run", "--jobs", "2"]);
    await until("both checks", () => pidsIn(file).length === 2);
    started.child.kill(signal);
    const run = await started.done;
    t.equal(run.status, status);
    t.match(run.result(), {
      state: "interrupted",
      notRun: ["d"],
      features: [{ outcome: "passed" }, { outcome: "error" }, { outcome: "error" }],
    });
    t.same(pidsIn(file).filter(isAlive), []);
    t.same(scratches(product), []);
    t.match(await product.verify("record", run.evidence), { status: 2, stderr: /interrupted/ });
    t.match(await product.verify("verdict"), { status: 2, stderr: /no finished run/ });
  });
}

t.test("clean takes what a killed run left, and nothing else", async (t) => {
  const file = join(tempDir(t), "pids");
  const product = suiteOf(t, { "one.sh": `setsid ${sleeper(file)} & wait` });
  const killed = product.start(["run"]);
  await until("the first check", () => pidsIn(file).length === 1);
  const [dead] = scratches(product);
  const alive = product.start(["run"]);
  await until("the second check", () => pidsIn(file).length === 2);
  killed.child.kill("SIGKILL");
  await killed.done;
  mkdirSync(join(product.tmp, "verify-notours"));
  cpSync(join(product.tmp, dead, "verify-owner.json"), join(product.tmp, "verify-notours/verify-owner.json"));
  const daemon = execFileSync("sh", ["-c", "setsid sleep 600 >/dev/null 2>&1 & echo $!"], {
    cwd: join(product.tmp, dead),
    encoding: "utf8",
  });
  t.teardown(() => process.kill(Number(daemon)));

  t.match((await product.verify("clean", "--dry-run")).stdout, /^would remove /);
  t.same(pidsIn(file).map(isAlive), [true, true]);
  t.match(await product.verify("clean"), { status: 0, stdout: /^stopped sleep 300/m });
  t.same(pidsIn(file).map(isAlive), [false, true]);
  t.equal(scratches(product).length, 2);
  t.notOk(scratches(product).includes(dead));
  t.ok(isAlive(daemon), "what the user has started in the folder is left alone");
  alive.child.kill();
  await alive.done;
});

t.test("a gigabyte of output leaves the harness under 300 MB, and a failure after it still counts", async (t) => {
  const flood = (source) =>
    `echo "ok - before"; ${source} | head -c 1000000000; echo; echo "not ok - after"; grep VmHWM /proc/$PPID/status >"$VERIFY_KEEP/peak"`;
  const product = suiteOf(t, {
    "lines.sh": flood("yes"),
    "one-line.sh": flood("cat /dev/zero"),
    "library.sh": '. "$VERIFY_LIB"; run sh -c "yes some words | head -c 50000000"; claim "it ends" printed words',
    "zz-last.sh": 'echo "ok - last"; grep VmHWM /proc/$PPID/status >"$VERIFY_KEEP/peak"',
  });
  const run = await product.verify("run", "--jobs", "1");
  for (const name of ["lines", "one-line"])
    t.match(run.feature(name).claims, [{ ok: true }, { ok: false, text: "after" }]);
  for (const name of ["lines", "library"])
    t.ok(run.kept(`${name}/transcript.txt`).includes("[output truncated at 10 MB]"), name);
  const peakMb = Number(/\d+/.exec(run.kept("zz-last/peak"))?.[0]) / 1024;
  t.ok(peakMb < 300, `${Math.round(peakMb)} MB`);
});
