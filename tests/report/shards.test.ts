import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { takeShard } from "../../harness/run/shard.ts";
import { row, suiteOf, until, workspace } from "../support/verify.ts";
import { readXml } from "./support.ts";

const NAMES = ["a", "b", "c", "d"];

/** A check fails, skips or hangs when the caller's MOOD says so, as in MOOD=a-fails. */
function fourFeatures(t) {
  const check = (name) => `case \${MOOD:-} in ${name}-fails) printf 'not ';; ${name}-skips) exit 77;;
    ${name}-hangs) touch "$VERIFY_ROOT/../hanging"; sleep 300;; esac
    echo "ok - it holds [rows: ${name}]"; echo kept >"$VERIFY_KEEP/note"`;
  const product = suiteOf(t, Object.fromEntries(NAMES.map((name) => [`${name}.sh`, check(name)])), {
    rows: NAMES.map((name) => row(name, ...(name === "d" ? ["broken", "#1"] : ["proven", name]))),
    config: { env: { pass: ["MOOD"] } },
  });
  product.commit();
  return product;
}

/** The same commit at another path, with another evidence root. */
function anotherMachine(t, product) {
  const other = workspace(t);
  cpSync(product.dir, other.dir, { recursive: true });
  return other;
}

const product = fourFeatures(t);
const inMood = (MOOD, ...args) => product.verifyWith({ env: { MOOD } }, ...args);
const whole = await product.verify("run", "--archive", "../whole.tgz");
const shard = async (name, ...args) => (await product.verify("run", "--shard", name, ...args)).evidence;
const [one, two, three] = await Promise.all(["1/3", "2/3", "3/3"].map((name) => shard(name)));

t.test("archives from other machines merge into the run that one machine gives", async (t) => {
  const collector = anotherMachine(t, product);
  mkdirSync(join(collector.dir, "shards"));
  cpSync(join(product.base, "whole.tgz"), join(collector.dir, "baseline.tgz"));
  for (const index of [1, 2]) {
    const machine = anotherMachine(t, collector);
    execFileSync("rm", ["-r", "shards"], { cwd: machine.dir });
    const part = await machine.verify(
      "run",
      "--shard",
      `${index}/2`,
      "--baseline",
      "baseline.tgz",
      "--archive",
      "out.tgz",
    );
    t.equal(part.status, 0, "a shard is not held to the rows of the others");
    t.match(part.kept("report.html"), `<h1>Shard ${index}/2: `);
    renameSync(join(machine.dir, "out.tgz"), join(collector.dir, `shards/${index}.tgz`));
  }
  const files = ["--junit", "junit.xml", "--archive", "all.tgz", "--baseline", "baseline.tgz"];
  const merged = await collector.verify("merge", "shards/2.tgz", "shards/1.tgz", ...files);
  t.has(merged, { status: 0, stderr: "" });
  t.same(merged.lines.slice(-4, -1), whole.lines.slice(-4, -1));
  t.same(merged.result().verdict, whole.result().verdict);
  t.same(merged.result().warnings, []);
  for (const name of NAMES) t.equal(merged.kept(`${name}/note`), "kept\n");
  t.equal(merged.kept("files.json"), whole.kept("files.json"));
  t.match(merged.kept("_shards/2/run.log"), "# shard 2/2: ");
  t.equal(readXml(collector.read("junit.xml"))("testcase").length, 4);
  t.has(await collector.verify("verdict"), { status: 0, lines: whole.lines.slice(-3, -1) }, "it is of this code");
  t.has(await collector.verify("verdict", "all.tgz"), { status: 0, stderr: "" });

  collector.write({ "new-code": "" });
  t.match(await collector.verify("verdict"), { status: 2, stderr: /code has changed/ });
  t.match((await collector.verify("merge", one, two, three)).stdout, /warn - this checkout has other files/);
  collector.git("add", "new-code");
  collector.git("commit", "--message", "More");
  t.match(await collector.verify("merge", one, two, three), { status: 2, stderr: /drove different code/ });
});

t.test("shards that take turns in one checkout merge, an empty one among them", async (t) => {
  const alone = anotherMachine(t, product);
  for (const index of [1, 2]) await alone.verify("run", "a", "--shard", `${index}/2`, "--archive", `${index}.tgz`);
  const merged = await alone.verify("merge", "1.tgz", "2.tgz");
  t.has(merged, { status: 0, stderr: "" });
  t.equal(merged.lines.at(-4), "verification: 1 passed, 0 failed, 0 skipped");
});

t.test("merge refuses what is not all of one run", async (t) => {
  const refused = async (runs, stderr) =>
    t.match(await product.verify("merge", ...runs), { status: 2, stdout: /^$/, stderr }, String(stderr));
  const other = anotherMachine(t, product);
  const thirdOfOther = async () => (await other.verify("run", "--shard", "3/3")).evidence;
  await Promise.all([
    refused([one, three], /missing shard 2\/3/),
    refused([one, two, two, three], /shard 2\/3 is given twice/),
    refused([one, two, whole.evidence], /is no shard/),
    refused([one, await shard("2/2")], /different numbers of shards/),
    refused([one, two, await shard("3/3", "a", "b", "c")], /shard 3\/3 .* different selections/),
  ]);

  const hanging = other.start(["run", "--shard", "3/3"], { env: { MOOD: "c-hangs" } });
  await until("the check", () => existsSync(join(other.base, "hanging")));
  hanging.child.kill("SIGTERM");
  await refused([one, two, (await hanging.done).evidence], /shard 3\/3 .* was interrupted/);

  const edited = await thirdOfOther();
  appendFileSync(join(edited, "c/note"), "more");
  execFileSync("tar", ["czf", join(other.base, "3.tgz"), "-C", edited, "."]);
  await refused([one, two, join(other.base, "3.tgz")], /the seal of .*3\.tgz is broken: c\/note was changed/);

  other.write({ stray: "" });
  await refused([one, two, await thirdOfOther()], /shard 3\/3 .* different code \(uncommitted: stray\)/);
  other.write({ "verification/c.verify.sh": 'echo "ok - easier"' });
  await refused([one, two, await thirdOfOther()], /shard 3\/3 .* checks or configs differ/);
  const commit = other.commit();
  await refused([one, two, await thirdOfOther()], `and ${commit}; run all shards alike`);

  // With d the slowest in its baseline, the first shard takes d in place of a.
  const slow = anotherMachine(t, product);
  slow.write({ "verification/d.verify.sh": 'sleep 1.5; echo "ok - slow"' });
  const timed = await slow.verify("run");
  await refused([await shard("1/3", "--baseline", timed.evidence), two, three], /dealt differently: a is in 0 shards/);
});

t.test("a shard's name is checked", async (t) => {
  for (const bad of await Promise.all(["0/2", "3/2", "1", "1/0"].map((name) => product.verify("run", "--shard", name))))
    t.match(bad, { status: 2, stderr: /Give I\/N/ });
  t.match(await product.verify("run", "--shard", "1/2", "--failed"), { status: 2, stderr: /cannot be sharded/ });
});

t.test("dealing balances by past times, whatever the order of the features", async (t) => {
  const times = { a: 10, b: 10, c: 60, d: 20, e: 20 };
  const baseline: any = { features: Object.entries(times).map(([name, ms]) => ({ name, ms })), verdict: { rows: [] } };
  const hands = (names, past) =>
    [1, 2].map((index) =>
      takeShard([...names].map((name) => ({ name })) as any, { index, of: 2 }, past)
        .features.map(({ name }) => name)
        .sort()
        .join(""),
    );
  t.same(hands("abcde", baseline), ["c", "abde"]);
  t.same(hands("edcba", baseline), ["c", "abde"]);
  t.same(hands("edcba", undefined), ["ace", "bd"]);
  t.same(hands("abcdef", baseline), ["ac", "bdef"], "a new feature counts as the median");
});

t.test("the gates hold on run, verdict and merge alike", async (t) => {
  const skipping = await inMood("b-skips", "run", "--shard", "2/3");
  const all = await inMood("b-skips", "run");
  const commands = [["run"], ["verdict", all.evidence], ["merge", one, skipping.evidence, three]];
  const gates = ["--min-proven", "3", "--min-exercised", "76%", "--no-skips", "--baseline", whole.evidence];
  for (const command of commands) {
    const [missed, met] = await Promise.all([
      inMood("b-skips", ...command, ...gates),
      inMood("b-skips", ...command, "--min-proven", "25%", "--min-exercised", "6", "--baseline", all.evidence),
    ]);
    t.equal(met.status, 0, command[0]);
    t.equal(missed.status, 1);
    t.same(
      missed.lines.filter((line) => line.startsWith("# gate missed: ")).map((line) => line.slice(15)),
      [
        "--min-proven 3: 2 of 8 behaviors are proven",
        "--min-exercised 76%: 6 of 8 behaviors are exercised",
        "--no-skips: skipped b",
        "--baseline: no longer proven: b",
        "--baseline: no longer exercised: b, feature-b",
      ],
    );
  }
  const own = await inMood("b-skips", "run", "--shard", "1/1", "--baseline", whole.evidence);
  t.match(own, { status: 1, stdout: /no longer proven: b\n/ }, "a shard is held to its own rows");
});

t.test("merge exits as run does", async (t) => {
  const failing = (await inMood("d-fails", "run", "--shard", "1/3")).evidence;
  t.equal((await product.verify("merge", failing, two, three)).status, 1);
  const excused = await product.verify("merge", failing, two, three, "--allow-broken");
  t.equal(excused.status, 0);
  t.match(excused.kept("report.html"), "<h1>1 feature failed (1 on known defects)");
});

t.test("a known defect that stopped a shard is not excused", async (t) => {
  const checks = { "a.sh": 'echo "not ok - known [rows: known]"', "b.sh": 'echo "not ok - new"' };
  const plain = suiteOf(t, checks, { rows: [row("known", "broken")] });
  const { evidence } = await plain.verify("run", "--shard", "1/1", "--fail-fast", "--jobs", "1");
  t.match(await plain.verify("merge", evidence, "--allow-broken"), { status: 1, stdout: "# not run: b" });
  plain.write({ "other-code": "" });
  t.match(await plain.verify("merge", evidence), { status: 2, stderr: "different code" }, "no commit vouches for it");
});

t.test("a merged run hides the ledger's secrets, as a run does", async (t) => {
  const rows = [row("known", "broken", "https://bob:hunter2pw@ci.example/1")];
  const plain = suiteOf(t, { "a.sh": 'echo "ok - fine"' }, { rows });
  const merged = await plain.verify("merge", (await plain.verify("run", "--shard", "1/1")).evidence);
  for (const file of ["result.json", "report.html"]) {
    t.match(merged.kept(file), "ci.example");
    t.notMatch(merged.kept(file), "hunter2pw");
  }
});
