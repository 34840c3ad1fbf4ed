import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { needing } from "../support/needs.ts";
import { row, suiteOf, tempDir } from "../support/verify.ts";

const scratches = (product) => readdirSync(product.tmp).filter((name) => name.startsWith("verify-"));

t.test("the caller's home, repository and variables are out of reach", async (t) => {
  const script = `set -e
    touch "$HOME/a" "$APP_HOME/data/b" "$TMPDIR/c"; mkdir -p "$XDG_CONFIG_HOME"; touch "$XDG_CONFIG_HOME/d"
    git rev-parse --git-dir 2>/dev/null && echo "not ok - it starts inside a repository"
    git init -q repo; git -C repo commit -q --allow-empty -m fixture
    [ "$(pwd -P)" = "$VERIFY_HOME" ] && [ "$APP_HOME" = "$VERIFY_HOME" ] && echo "ok - it runs in its home"
    echo "ok - it sees \${STATE-no state}, $PASSED, \${CONFIG#"$VERIFY_HOME"} and $(cat seed.txt)"`;
  const config = {
    home: { env: "APP_HOME", dirs: ["data"], copy: ["seed.txt"] },
    env: { pass: ["PASSED"], set: { CONFIG: "${VERIFY_HOME}/config" } },
  };
  const product = suiteOf(t, { "one.sh": script }, { config, files: { "seed.txt": "a seed" } });
  const commit = product.commit();
  const decoy = tempDir(t);
  for (const dir of [decoy, product.tmp]) execFileSync("git", ["init", "--quiet", dir]);
  const listing = () => readdirSync(decoy, { recursive: true }).sort();
  const before = listing();

  const env = {
    GIT_DIR: join(decoy, ".git"),
    GIT_INDEX_FILE: join(decoy, ".git/index"),
    HOME: decoy,
    APP_HOME: decoy,
    XDG_CONFIG_HOME: decoy,
    STATE: decoy,
    PASSED: "yes",
  };
  const run = await product.verifyWith({ env }, "run");
  t.same(
    run.feature("one").claims.map(({ text }) => text),
    ["it runs in its home", "it sees no state, yes, /config and a seed"],
  );
  t.equal(run.status, 0);
  t.same(listing(), before);
  t.equal(run.result().checkout.commit, commit);
  t.match(run.stdout, /^warn - inherited, and not passed on to checks: APP_HOME$/m);
  t.same(scratches(product), []);
});

t.test("a check has a tmux server of its own, also under a long temp path", needing("tmux"), async (t) => {
  const script = `tmux kill-server 2>/dev/null
    tmux new-session -d -s inner 'bash -lc "mail >seen"; sleep 300'
    . "$VERIFY_LIB"
    claim "a login shell finds the stand-in" within 30 contains seen pretend`;
  const product = suiteOf(t, { "one.sh": script }, { files: { "stand-ins/mail": "#!/bin/sh\necho pretend\n" } });
  const socket = join(product.base, "decoy");
  const decoy = (...args) => execFileSync("tmux", ["-S", socket, ...args], { encoding: "utf8", env: product.env });
  decoy("new-session", "-d", "-s", "mine", "sleep", "600");
  const TMPDIR = join(product.tmp, "long".repeat(30));
  mkdirSync(TMPDIR);
  try {
    const run = await product.verifyWith({ env: { TMUX: `${socket},1,0`, TMPDIR } }, "run");
    t.match(run.feature("one"), { outcome: "passed", standIns: ["mail"] });
    t.match(run.stdout, /^warn - left running, and stopped: tmux/m);
    t.equal(decoy("list-sessions", "-F", "#S"), "mine\n");
  } finally {
    decoy("kill-server");
  }
});

t.test("a home goes whatever a check did to it, and nothing outside goes with it", async (t) => {
  const outside = tempDir(t);
  writeFileSync(join(outside, "precious"), "mine");
  const script = `mkdir -p locked/inner; touch locked/inner/file; chmod 000 locked/inner locked
    ln -s "${outside}" link; ln -s "${outside}/precious" "$VERIFY_KEEP/link"; mkfifo "$VERIFY_KEEP/pipe"
    echo mine >"$VERIFY_KEEP/transcript.txt"; echo "ok - done"`;
  const product = suiteOf(t, { "one.sh": script });
  const run = await product.verify("run");
  t.same(run.feature("one").kept, ["kept-transcript.txt"]);
  t.match(run.stdout, /^warn - link was not kept: it is a link or a special file$/m);
  t.same(scratches(product), []);
  t.ok(existsSync(join(outside, "precious")));
});

t.test("a run that changed the checkout says so, and an ignored file is no change", async (t) => {
  const script = 'touch "$VERIFY_ROOT/cache" "$VERIFY_ROOT/stray"; echo "ok - done"';
  const product = suiteOf(t, { "one.sh": script }, { files: { ".gitignore": "cache\n" } });
  product.commit();
  t.match((await product.verify("run")).stdout, /^warn - the run changed the checkout: stray$/m);
});

t.test("a product without bin/ is built once and driven through its commands", async (t) => {
  const config = {
    build: 'echo built >>builds; mkdir -p out; cp cli.js out/; echo "$TOOLCHAIN"',
    commands: { greet: ["node", "out/cli.js", "out"] },
  };
  const checks = {
    "shell.sh": '[ "$(greet "a b")" = "out,a b" ] && echo "ok - it greets [rows: greet]"',
    "typed.ts":
      'export default feature(async ({ bin, claim }) => { await claim("it greets", ["greet"]).succeeded(bin("greet", "c"), "out,c"); });',
  };
  const files = { "cli.js": "console.log(String(process.argv.slice(2)))" };
  const product = suiteOf(t, checks, { config, files, rows: [row("greet", "proven", "shell", "bin:greet")] });
  const run = await product.verifyWith({ env: { TOOLCHAIN: "the caller's" } }, "run");
  t.same(run.lines.slice(-4, -2), [
    "verification: 2 passed, 0 failed, 0 skipped",
    "proven 1 of 3 behaviors; 2 unproven; 0 broken; 0 blocked here",
  ]);
  t.equal(product.read("builds"), "built\n");
  t.equal(run.kept("build.log"), "the caller's\n");
  t.equal((await product.verify("verdict")).status, 0, "what the build made is no change of code");

  product.write({ "verify.config.json": { ...config, build: "echo no compiler; exit 9" } });
  t.match(await product.verify("run"), {
    status: 2,
    stdout: /^$/,
    stderr: /build failed \(exit 9\), so nothing was driven.*\nno compiler/,
  });
});
