import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { judgeFeature } from "../../harness/challenge/judge.ts";
import { ROOT, row, suiteOf, tempDir, until, workspace } from "../support/verify.ts";

const says = (word) => `#!/usr/bin/env bash\necho ${word}\n`;
const expects = (name) =>
  `if [ "$("$VERIFY_ROOT/bin/${name}")" = good ]; then echo "ok - ${name} is good [rows: ${name}]"; else echo "not ok - ${name} is bad [rows: ${name}]"; fi\n`;
const words = (run) => run.lines.filter((line) => !line.startsWith("#"));
const stateOf = (product) =>
  [
    ["status", "--porcelain"],
    ["branch", "--all"],
    ["worktree", "list"],
    ["stash", "list"],
    ["ls-files", "-s"],
  ].map((args) => product.git(...args));

t.test("each feature gets its word, and the user's repository stays as it was", async (t) => {
  const scripts = ["fixed", "hurt", "same", "bad", "new", "gone", "unrun"];
  const checks = {
    ...Object.fromEntries(["fixed", "hurt", "same", "bad"].map((name) => [`${name}.sh`, expects(name)])),
    "both.sh": expects("fixed") + expects("hurt"),
    "new.sh": `# needs: bin/new\n${expects("new")}`,
    "gone.sh": `# needs: bin/gone\n${expects("gone")}`,
    "tool.sh": `# needs: no-such-tool\n${expects("fixed")}`,
  };
  const files = {
    "bin/fixed": says("bad"),
    "bin/hurt": says("good"),
    "bin/same": says("good"),
    "bin/bad": says("bad"),
    "bin/gone": says("good"),
    "bin/unrun": says("one"),
  };
  const product = suiteOf(t, checks, {
    files,
    rows: scripts.map((name) =>
      name === "fixed" ? row(name, "proven", name, `bin:${name}`) : row(name, "unproven", "#1", `bin:${name}`),
    ),
  });
  product.commit();
  product.git("checkout", "--quiet", "-b", "elsewhere");
  product.write({ "bin/same": says("bad") });
  product.commit("Moves on after the merge base");
  product.git("checkout", "--quiet", "main");
  product.write({ "bin/fixed": says("good"), "bin/unrun": says("two") });
  product.commit();
  product.write({ "bin/hurt": says("bad"), "bin/new": says("good") });
  rmSync(join(product.dir, "bin/gone"));

  const before = stateOf(product);
  const run = await product.verify("compare", "elsewhere");
  t.same(words(run), [
    "bad: already broken",
    "both: regressed",
    "fixed: proves",
    "gone: regressed",
    "hurt: regressed",
    "new: proves",
    "same: proves nothing",
    "tool: not compared",
  ]);
  t.equal(run.status, 1);
  t.match(run.stdout, "#   red -> green: fixed is good\n#   green -> red: hurt is bad\n");
  t.match(run.stdout, /^# changed, and seen to run in no feature: bin\/unrun$/m);
  t.match(run.stdout, /^# proven 0 -> 1; /m);
  t.match(run.kept("base/fixed/transcript.txt"), "not ok - fixed is bad");
  t.match(run.kept("report.html"), "already broken");
  t.same(stateOf(product), before);
  t.same(readdirSync(product.tmp), []);

  t.equal((await product.verify("compare", "elsewhere", "fixed", "same", "--require-proof")).status, 0);
  t.equal((await product.verify("compare", "elsewhere", "same")).status, 0);
  t.equal((await product.verify("compare", "elsewhere", "same", "--require-proof")).status, 1);
  t.match(
    await product.verify("verdict"),
    { status: 2, stderr: /no finished run/ },
    "a comparison is not a run to record",
  );
});

t.test("both sides are built, and one that does not build is not compared", async (t) => {
  const config = { build: "cp source tool", commands: { tool: ["./tool"] } };
  const check = '[ "$(tool)" = good ] && echo "ok - it is good" || echo "not ok - it is good"';
  const product = suiteOf(
    t,
    { "one.sh": check },
    { config, files: { ".gitignore": "tool\n" }, rows: [row("tool", "unproven", "#1", "bin:tool")] },
  );
  const unbuildable = product.commit();
  product.write({ source: says("bad") });
  product.commit();
  product.write({ source: says("good") });
  t.same(words(await product.verify("compare", "HEAD")), ["one: proves"]);
  t.match(
    (await product.verify("compare", unbuildable)).stdout,
    "one: not compared\n#   the base did not build (exit 1)",
  );
  t.notOk(existsSync(join(product.dir, "tool")));
});

t.test("it refuses a plain folder, an unknown base and a base that a shallow clone lacks", async (t) => {
  const product = suiteOf(t, { "one.sh": 'echo "ok - yes"' });
  t.match(await product.verify("compare", "main"), { status: 2, stderr: /no base to compare with/ });
  const first = product.commit();
  product.commit("Second");
  t.match(await product.verify("compare", "mian"), { status: 2, stderr: /has no commit "mian"/ });
  const shallow = join(product.base, "shallow");
  execFileSync("git", ["clone", "--quiet", "--depth=1", `file://${product.dir}`, shallow]);
  t.match(await product.verifyWith({ cwd: shallow }, "compare", first), { status: 2, stderr: /shallow.*--unshallow/ });
  t.notOk(existsSync(product.evidenceRoot));
  t.same(words(await product.verifyWith({ cwd: shallow }, "compare", "HEAD")), ["one: proves nothing"]);
});

t.test("an interrupt compares nothing and leaves nothing", async (t) => {
  const started = join(tempDir(t), "started");
  const product = suiteOf(t, { "one.sh": `touch "${started}"; sleep 300` });
  product.commit();
  const before = stateOf(product);
  const running = product.start(["compare", "HEAD"]);
  await until("the check", () => existsSync(started));
  running.child.kill("SIGINT");
  t.match(await running.done, { status: 130, stdout: /^one: not compared$/m });
  t.same([stateOf(product), readdirSync(product.tmp)], [before, []]);
});

t.test("the edges of the judgement", async (t) => {
  const side = (outcome, held: boolean[], more = {}) => ({
    outcome,
    grade: "drive",
    warnings: [],
    commands: [],
    claims: held.map((ok, index) => ({ ok, text: `claim ${index}`, rows: [] })),
    ...more,
  });
  const word = (base, change) => judgeFeature(base, change, { added: new Map(), removed: new Map() }).word;
  t.has(
    judgeFeature(side("failed", [true, false]), side("failed", [false, true]), {
      added: new Map(),
      removed: new Map(),
    }),
    { word: "regressed", reason: "1 claim went from green to red, and 1 from red to green" },
    "a fix beside a regression",
  );
  t.equal(
    word(side("failed", [true, true, false]), side("failed", [true])),
    "regressed",
    "a crash before a claim that held",
  );
  t.equal(
    word(side("passed", [true]), side("failed", [true], { fault: "timed out" })),
    "regressed",
    "a timeout after every claim",
  );
  t.equal(
    word(side("failed", [false]), side("failed", [])),
    "not compared",
    "a failed claim that is no longer reached",
  );
  t.equal(
    word(side("failed", [false], { lost: [{}] }), side("passed", [true])),
    "not compared",
    "a fault of the check",
  );
  t.equal(word(side("failed", [true, false]), side("passed", [true])), "proves nothing", "a red claim that vanished");
  t.equal(
    word(side("error", [false]), side("passed", [true])),
    "not compared",
    "a fault of the environment on the base",
  );
  t.equal(
    word(side("failed", [false]), side("skipped", [true], { skip: { cause: "check" } })),
    "not compared",
    "a skip",
  );
  t.equal(
    word(side("skipped", [], { skip: { cause: "script" } }), side("failed", [false])),
    "already broken",
    "a new script that fails",
  );
  t.equal(
    word(side("failed", [false]), side("passed", [true], { grade: "rehearsal" })),
    "proves nothing",
    "a rehearsal",
  );
});

t.test("the base gets its submodules, and may lack the checkout's folder", async (t) => {
  const library = workspace(t, { word: "bad" });
  library.commit();
  const product = suiteOf(t, { "one.sh": 'grep -q . "$VERIFY_ROOT/lib/word" && echo "ok - it has its library"' });
  product.commit();
  product.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.dir, "lib");
  product.commit();
  product.write({ unrelated: "" });
  t.match((await product.verify("compare", "HEAD")).stdout, /^one: proves nothing$/m);

  cpSync(join(ROOT, "examples/logbook"), join(product.dir, "inner"), { recursive: true });
  product.commit();
  t.same(words(await product.verify("compare", "HEAD~", "notes", "--suite", "inner")), ["notes: proves"]);
});

t.test("a flaky check cannot prove an empty change", async (t) => {
  const seen = join(tempDir(t), "seen");
  const product = suiteOf(t, { "one.sh": `mkdir "${seen}" || printf "not "; echo "ok - it works"` });
  product.commit();
  t.match(await product.verify("compare", "HEAD", "--require-proof"), {
    status: 1,
    stdout: /^one: proves nothing\n.*the same code/m,
  });
});

t.test("a check that finds the product beside itself still drives each side", async (t) => {
  const check = expects("say").replace("$VERIFY_ROOT", '$(dirname "$0")/..');
  const product = suiteOf(
    t,
    { "one.sh": check },
    { files: { "bin/say": says("good") }, rows: [row("say", "unproven", "#1", "bin:say")] },
  );
  product.commit();
  product.write({ "bin/say": says("bad") });
  t.same(words(await product.verify("compare", "HEAD")), ["one: regressed"]);
});
