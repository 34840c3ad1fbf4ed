import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import t from "tap";
import which from "which";
import { confining } from "../support/needs.ts";
import { isAlive, row, suiteOf, tempDir, writeFiles } from "../support/verify.ts";

t.setTimeout(300_000);
const CONFINING = confining();
const script = (body, options = "{}") =>
  `import fs from "node:fs";\nexport default feature(${options}, async ({ claim }) => {\n${body}\n});`;
const holds = (condition) => `await claim("it holds").value(String(${condition})).equals("true");`;
const outcomes = (run) => Object.fromEntries(run.result().features.map(({ name, outcome }) => [name, outcome]));

t.test("a check writes only in its own folders and a private /tmp, and a refusal is named", CONFINING, async (t) => {
  const decoy = tempDir(t);
  writeFiles(decoy, { precious: "mine" });
  const mark = `/tmp/${basename(decoy)}.mark`;
  const ownTmp = script(
    `const fresh = !fs.existsSync("${mark}"); fs.writeFileSync("${mark}", ""); fs.writeFileSync("x", "");
    console.log("pid", process.pid); ${holds('fresh && fs.existsSync(process.env.DECOY + "/precious")')}`,
  );
  const ownTmpInShell = `[ ! -e "${mark}" ] && touch "${mark}" x "$HOME/x" "$TMPDIR/x" "$VERIFY_KEEP/x" && echo ok - own`;
  const product = suiteOf(
    t,
    {
      "a.ts": ownTmp,
      "b.sh": ownTmpInShell,
      "c.ts": ownTmp,
      "d.sh": ownTmpInShell,
      "careless.sh": 'rm -rf "$DECOY/$UNSET"/*\necho "ok - it goes on"',
      "checkout.ts": script('fs.writeFileSync(process.env.VERIFY_ROOT + "/stray", "");'),
      "loading.ts": `try { fs.writeFileSync(process.env.DECOY + "/loaded", ""); } catch {}
        const needs = ["bash"];\n${script(holds("true"), "{ needs }")}`,
      "allowed.sh": 'touch "$VERIFY_ROOT/out/made" && echo "ok - a read-only file system is no obstacle"',
    },
    { config: { env: { pass: ["DECOY"] }, confine: { write: [`\${VERIFY_ROOT}/out`] } } },
  );
  const run = await product.verifyWith({ env: { DECOY: decoy } }, "run", "--jobs", "1");
  const failed = Object.entries(outcomes(run)).filter(([, outcome]) => outcome !== "passed");
  t.same(failed, [["checkout", "failed"]], run.stdout + run.stderr);
  t.same(readdirSync(decoy), ["precious"]);
  t.same([mark, join(product.dir, "stray"), join(product.dir, "out/made")].map(existsSync), [false, false, true]);
  t.match(run.feature("careless").warnings, [/^confinement refused a write.*precious.*Read-only file system/]);
  t.match(run.feature("checkout").warnings, [/^confinement refused a write.*EROFS.*stray/]);
  for (const name of ["a", "b", "c", "d", "allowed"]) t.same(run.feature(name).warnings, [], name);
  t.match(run.feature("a").output, /pid \d+/);
  t.equal(run.feature("c").output, run.feature("a").output, "one worker serves both");

  const free = await product.verifyWith({ env: { DECOY: decoy } }, "run", "careless", "--no-confine");
  t.equal(free.status, 0);
  t.notOk(existsSync(join(decoy, "precious")), "unconfined, the same check does the harm");
});

t.test("a drive has its own loopback only, unless the config keeps the network", CONFINING, async (t) => {
  const server = createServer((socket) => socket.end());
  const socket = join(tempDir(t), "s");
  const local = createServer((client) => client.end());
  await Promise.all([once(server.listen(0, "127.0.0.1"), "listening"), once(local.listen(socket), "listening")]);
  t.teardown(() => [server, local].map((one) => one.close()));
  const reach = `echo >/dev/tcp/127.0.0.1/${(server.address() as any).port} && echo "ok - reached"`;
  const own =
    's = net.createServer().listen(0, "127.0.0.1", () => net.connect(s.address().port, "127.0.0.1", process.exit))';
  const product = suiteOf(t, {
    "drive.sh": reach,
    "own.sh": `node -e '${own}' && echo "ok - its own"`,
    "socket.sh": `[ -S "${socket}" ] && echo "ok - seen"`,
  });
  const confined = await product.verify("run", "--confine");
  t.match(outcomes(confined), { drive: "failed", own: "passed" }, confined.stdout);
  if (socket.startsWith("/tmp/")) t.equal(outcomes(confined).socket, "failed");
  product.write({ "verify.config.json": { confine: { network: true } } });
  t.equal((await product.verify("run", "drive", "--confine")).status, 0);
});

t.test("deadlines, crashes and leftovers are as they are unconfined", CONFINING, async (t) => {
  const product = suiteOf(t, {
    "slow.sh": `# timeoutSec: 3\ntrap 'sleep 0.2; touch "$VERIFY_KEEP/cleaned"; exit' TERM\nsleep 600 & wait`,
    "deaf.sh": `# timeoutSec: 1\ntrap '' TERM\nsleep 600`,
    "spins.ts": script("for (;;);", "{ timeoutSec: 2 }"),
    "crash.sh": 'echo "ok - so far"; kill -KILL $$',
    "group.sh": `trap '' TERM; kill 0; echo "ok - it lives"`,
    "leaves.sh": 'env -i sleep 600 >/dev/null 2>&1 & echo $! >"$VERIFY_KEEP/pid"; echo "ok - left"',
  });
  const run = await product.verify("run", "--confine");
  for (const name of ["slow", "deaf", "spins"]) t.match(run.feature(name).fault, /timed out/, name);
  t.match(run.feature("slow"), { kept: ["cleaned"], warnings: { length: 0 } });
  t.match(run.feature("crash").fault, /SIGKILL/);
  t.equal(outcomes(run).group, "passed");
  t.match(run.feature("leaves").warnings, [/left running, and stopped: sleep 600/]);
  t.notOk(isAlive(run.kept("leaves/pid")));
});

t.test(
  "a linked worktree runs, compare and sabotage are confined, and reuse tells the two apart",
  CONFINING,
  async (t) => {
    const decoy = tempDir(t);
    const check = `touch "$DECOY/harm"
git -C "$VERIFY_ROOT" log -1 && [ "$("$VERIFY_ROOT/bin/say")" = new ] || printf "not "
echo "ok - it says new [rows: say]"`;
    const product = suiteOf(
      t,
      { "say.sh": check },
      {
        rows: [row("say", "proven", "say", "bin:say")],
        config: { env: { set: { DECOY: decoy } } },
        files: { "bin/say": "#!/bin/bash\necho old\n" },
      },
    );
    const before = product.commit();
    product.write({ "bin/say": "#!/bin/bash\necho new\n" });
    product.commit();
    const cwd = join(tempDir(t), "tree");
    product.git("worktree", "add", "--detach", cwd);
    const verify = (...args) => product.verifyWith({ cwd }, ...args);

    t.match(await verify("run", "--confine"), { status: 0, stdout: /refused a write/ });
    t.ok((await verify("run", "--confine", "--reuse")).feature("say").reused);
    t.match(await verify("compare", before, "--confine"), { status: 0, stdout: /proves/ });
    const sabotage = await verify("sabotage", "--confine");
    t.equal(sabotage.status, 0, sabotage.stdout);
    t.same(readdirSync(decoy), []);
    t.match(await verify("run", "--reuse"), { status: 0, stdout: /it ran confined/ });
    t.same(readdirSync(decoy), ["harm"]);
  },
);

t.test("a pass without confinement is not flaky for a failure with it", CONFINING, async (t) => {
  const product = suiteOf(t, { "a.sh": '[ -w "$VERIFY_ROOT" ] && echo "ok - writable"' });
  t.equal((await product.verify("run", "--confine")).status, 1);
  t.match((await product.verify("run")).feature("a"), { outcome: "passed", failedBefore: undefined });
});

t.test("where it cannot be had, nothing runs", { skip: process.platform !== "linux" && "not Linux" }, async (t) => {
  const product = suiteOf(t, { "a.sh": 'touch "$VERIFY_ROOT/ran"; echo "ok - ran"' }, { config: { confine: true } });
  const bin = join(product.base, "bin");
  writeFiles(bin, { bwrap: '#!/bin/sh\necho "bwrap: no network namespace for you" >&2; exit 1\n' });
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const stderr = /cannot be confined.*no network namespace for you.*--no-confine/;
  t.match(await product.verifyWith({ env }, "run"), { status: 2, stderr });
  t.match(await product.verifyWith({ env }, "doctor"), { status: 1, stdout: stderr });
  t.notOk(existsSync(join(product.dir, "ran")));
  t.match(await product.verifyWith({ env }, "doctor", "--no-confine"), { status: 0, stdout: /could not be had here/ });
  t.equal((await product.verifyWith({ env }, "run", "--no-confine")).status, 0);

  const fresh = join(product.base, "fresh");
  mkdirSync(fresh);
  t.match(await product.verifyWith({ env, cwd: fresh }, "init"), { status: 0, stdout: /will not be confined/ });
  t.notMatch(readFileSync(join(fresh, "verify.config.json"), "utf8"), /confine/);

  for (const path of [`\${UNSET}/x`, "~/x", "$HOME/x", "/"]) {
    product.write({ "verify.config.json": { confine: { write: [path] } } });
    t.match(await product.verify("run"), { status: 2, stderr: /confine\.write: / }, path);
  }
});

t.test("a bwrap that fails only for the checks is a fault of the machine", CONFINING, async (t) => {
  const product = suiteOf(t, { "a.sh": 'echo "ok - ran"', "b.ts": script(holds("true")) });
  const bin = join(product.base, "bin");
  const spoil = '[ -z "$VERIFY_MARK" ] || set -- --bind /no/such/folder /x "$@"';
  writeFiles(bin, { bwrap: `#!/bin/bash\n${spoil}\nexec "${which.sync("bwrap")}" "$@"\n` });
  const run = await product.verifyWith({ env: { PATH: `${bin}:${process.env.PATH}` } }, "run", "--confine");
  t.not(run.status, 0);
  for (const name of ["a", "b"])
    t.match(run.feature(name), { outcome: "error", fault: /could not be confined: bwrap: .*no\/such\/folder/ });
  t.match(run.stdout, /\b0 broken/);
});
