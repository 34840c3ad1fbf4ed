import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { productWith, REAL, step } from "../session/fixture.ts";
import { logbook, suiteOf, writeFiles } from "../support/verify.ts";
import { BASH, HERE, productOf, stateIn } from "./fixture.ts";

const ADD = `${BASH}echo "$1" >>log\necho added\n`;
const adds = (command) => `${command} milk && echo "ok - it adds [rows: add]"`;

function pathOf(program) {
  try {
    return execFileSync("sh", ["-c", 'command -v "$1"', "-", program], { encoding: "utf8" }).trim();
  } catch {
    return undefined;
  }
}

/** Puts programs outside the checkout, first on PATH. */
function install(product, programs) {
  writeFiles(join(product.base, "installed"), programs);
  product.env.PATH = `${join(product.base, "installed")}:${product.env.PATH}`;
}

t.test("the example proves 11 of 17, with every script observed", async (t) => {
  const run = await logbook(t).verify("run");
  t.equal(run.status, 0);
  t.match(run.stdout, "proven 11 of 17");
  t.notMatch(run.stdout, /seen not to run|not observed/);
});

t.test("--changed runs the features that ran a script, and no other", async (t) => {
  const product = productOf(
    t,
    { "adds.sh": adds('"$VERIFY_ROOT/bin/add"'), "lists.sh": '"$VERIFY_ROOT/bin/list" && echo "ok - it lists"' },
    { "bin/add": ADD, "bin/list": `${BASH}true\n` },
  );
  product.commit();
  t.equal((await product.verify("run")).status, 0);
  product.write({ "bin/add": `${BASH}exit 1\n` });
  const run = await product.verify("run", "--changed");
  t.equal(run.status, 1);
  t.equal(run.feature("adds").outcome, "failed");
  t.notOk(run.feature("lists"));
});

t.test("a trace sees a script start", { skip: !pathOf("tmux") && "tmux is not installed" }, async (t) => {
  const product = productWith(
    t,
    { adds: [step('do "$VERIFY_ROOT"/tools/a* milk', "script.ran:tools/add", { proves: ["a"] })] },
    { files: { "tools/add": ADD } },
  );
  const run = await product.verifyWith(REAL, "run");
  t.equal(run.status, 0, run.stdout);
  t.equal(run.feature("adds").outcome, "passed");
  t.same(run.feature("adds").ran, ["tools/add"]);
});

t.test("words in a here-document or a message start nothing", async (t) => {
  const product = productOf(
    t,
    { "boast.sh": '"$VERIFY_ROOT/bin/a" && echo "ok - all work [rows: a b add]"' },
    {
      "bin/a": `${BASH}cat <<END\nmake sure that FILE exists\nEND\necho bin/add install --flag\n`,
      "bin/b": `${BASH}true\n`,
      "bin/add": ADD,
    },
  );
  const run = await product.verify("run");
  t.same(run.feature("boast").claims[0].unearned, ["b", "add"]);
  t.same(run.feature("boast").ran, ["bin/a"]);
  t.match(run.stdout, "this earns b nothing: its script was seen not to run");
});

t.test("an installed copy earns nothing, changed or not; an installed link does", async (t) => {
  const product = productOf(
    t,
    {
      "older.sh": adds("add"),
      "same.sh": adds("add-same"),
      "link-to-same.sh": `ln -s "$(command -v add-same)" mine; ${adds("./mine")}`,
      "linked.sh": adds("add-linked"),
    },
    { "bin/add": ADD },
  );
  install(product, { add: `${ADD}# older\n`, "add-same": ADD });
  symlinkSync(join(product.dir, "bin/add"), join(product.base, "installed/add-linked"));
  const run = await product.verify("run");
  for (const name of ["older", "same", "link-to-same"]) t.equal(stateIn(run.feature(name), "add"), "did not run", name);
  t.equal(stateIn(run.feature("linked"), "add"), "ran");
});

t.test("a script is seen whatever its first command is", async (t) => {
  const bodies = {
    empty: "",
    subshell: "( true )",
    pipeline: "true | true",
    defines: "f() { :; }",
    moves: "cd /",
    execs: "exec true",
    traps: "trap true EXIT DEBUG",
    unparsed: "fi",
  };
  const names = Object.keys(bodies);
  const product = productOf(
    t,
    { "all.sh": `cd "$VERIFY_ROOT"; for f in bin/*; do "$f" 2>/dev/null; done; echo "ok - they start"` },
    Object.fromEntries(names.map((name) => [`bin/${name}`, `${BASH}${bodies[name]}\n`])),
  );
  t.same((await product.verify("run")).feature("all").started, names.sort());
});

t.test("doubt about one script is no doubt about the others", async (t) => {
  const product = productOf(
    t,
    { "all.sh": '"$VERIFY_ROOT/bin/a" && echo "ok - all work [rows: a sourced hidden posix idle]"' },
    {
      "bin/a": `${BASH}. ${HERE}/sourced\nenv -i ${HERE}/hidden\n`,
      "bin/sourced": `${BASH}: sourced\n`,
      "bin/hidden": "#!/bin/bash\n: hidden\n",
      "bin/posix": "#!/bin/sh\n",
      "bin/idle": `${BASH}: idle\n`,
    },
  );
  const run = await product.verify("run");
  t.same(
    ["a", "sourced", "hidden", "posix", "idle"].map((id) => stateIn(run.feature("all"), id)),
    ["ran", "sourced", "hook dropped", "not bash", "did not run"],
  );
  t.match(run.stdout, "this earns sourced, though its script was not observed: bin/a may source it");
});

t.test("with a bash that ignores BASH_ENV nothing is observed, and every command says so", async (t) => {
  const product = productOf(
    t,
    { "adds.sh": '"$VERIFY_ROOT/bin/add" milk && echo "ok - it adds [rows: add idle]"' },
    { "bin/add": ADD, "bin/idle": `${BASH}true\n` },
  );
  install(product, { bash: `#!/bin/sh\nunset BASH_ENV\nexec "${pathOf("bash")}" "$@"\n` });
  product.commit();
  const doctor = await product.verify("doctor");
  t.equal(doctor.status, 0);
  t.match(doctor.stdout, /^warn - every script is not observed: .*installed\/bash did not note a start/m);

  const cause = "script was not observed: bash did not note what it ran";
  const run = await product.verify("run");
  t.same([stateIn(run.feature("adds"), "add"), stateIn(run.feature("adds"), "idle")], ["no hook", "no hook"]);
  t.match(run.stdout, cause);
  t.match((await product.verify("status", "add")).stdout, cause);
  t.match((await product.verify("report", "--format", "html")).stdout, cause);
  t.match((await product.verify("report", "--format", "markdown")).stdout, cause);

  product.write({ "bin/add": `${BASH}exit 1\n` });
  t.equal((await product.verify("run", "--changed")).status, 1, "any script may have been used");
});

t.test("the doctor names a command that may run an installed copy", async (t) => {
  const commands = { t: ["node", "-e", "require('t')"] };
  const checks = { "uses.sh": 't; echo "ok - it works [rows: t]"' };
  const files = { "t.js": "" };
  const stray = productOf(t, checks, files, { commands });
  t.match((await stray.verify("doctor")).stdout, /^warn - the command t names no file of the checkout/m);
  t.equal(stateIn((await stray.verify("run")).feature("uses"), "t"), "outside");

  const led = productOf(t, checks, files, { commands, env: { set: { NODE_PATH: "${VERIFY_ROOT}" } } });
  t.notMatch((await led.verify("doctor")).stdout, "names no file");
  t.equal(stateIn((await led.verify("run")).feature("uses"), "t"), "ran");
});

t.test("the doctor and the run agree on needs that are computed", async (t) => {
  const product = suiteOf(t, {
    "needy.ts": `const TOOLS = ["no-such-tool"];
      export default feature({ needs: [...TOOLS, "git"] }, async ({ claim }) => { await claim("x").value(1).equals(1); });`,
  });
  t.match((await product.verify("doctor")).stdout, /^warn - .*no-such-tool/m);
  const { outcome, skip } = (await product.verify("run")).feature("needy");
  t.equal(outcome, "skipped");
  t.match(skip.reason, "no-such-tool");
});
