import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import t from "tap";
import { productWith, REAL, step } from "../session/fixture.ts";
import { row, until, workspace, writeFiles } from "../support/verify.ts";
import { holds, outcomesOf, productOf, ranIn, reasonsIn, script } from "./reuse-product.ts";

t.jobs = 2;

const typed = (options, body = 'await check.claim("it works").value(1).equals(1)') =>
  `export default feature(${options}, async (check) => { ${body}; });`;
const runsB = 'await check.claim("it works", ["b"]).succeeded(check.run(check.root + "/bin/b"))';

t.test("what is current is taken over, and what runs says which input changed", async (t) => {
  const product = productOf(t, { "c.ts": typed("{}", runsB) });
  product.commit();
  const first = await product.reuse();
  t.same(reasonsIn(first), { a: "it has not run yet", b: "it has not run yet", c: "it has not run yet" });
  t.same(outcomesOf(first), { a: "passed", b: "passed", c: "passed" });

  const second = await product.reuse();
  t.match(second, { status: 0, stdout: "# --reuse: 3 of 3 features taken over" });
  t.same(second.result().verdict, first.result().verdict);

  product.append("lib/a.sh");
  const third = await product.reuse();
  t.same([reasonsIn(third), ranIn(third)], [{ a: "lib/a.sh changed" }, ["a"]]);
  t.equal(third.feature("b").reused, basename(first.evidence), "it names the run in which it really ran");

  product.commit();
  product.append("bin/b", "exit 1\n");
  const fourth = await product.reuse();
  t.same(reasonsIn(fourth), { b: "bin/b changed", c: "bin/b changed" }, "a commit changes no input");
  t.same(outcomesOf(fourth), { a: "passed", b: "failed", c: "failed" });
});

t.test("the folder is sealed, stands alone, and shows the reuse in every format", async (t) => {
  const product = productOf(t, { "c.sh": 'echo kept > "$VERIFY_KEEP/note"; echo "ok - it keeps"' });
  const first = await product.verify("run");
  const transcript = first.kept("c/transcript.txt");
  const second = await product.reuse();
  rmSync(first.evidence, { recursive: true });

  t.same([second.kept("c/note"), second.kept("c/transcript.txt")], ["kept\n", transcript]);
  t.match(execFileSync("sha256sum", ["-c", "SHA256SUMS"], { cwd: second.evidence, encoding: "utf8" }), "c/note: OK");
  const from = basename(first.evidence);
  for (const text of [second.stdout, second.kept("run.log"), second.kept("report.html")])
    t.match(text, `reused from ${from}`);
  for (const format of ["html", "junit", "tap", "markdown", "json"]) {
    const { stdout } = await product.verify("report", "--format", format);
    t.match(stdout.replaceAll("\\", ""), format === "json" ? `"reused": "${from}"` : `reused from ${from}`, format);
  }
  t.equal((await product.verify("verdict", "--min-exercised", "2")).status, 0);
  t.same(ranIn(await product.reuse()), [], "and it can be taken from in turn");
});

t.test("only a pass and a known defect are reused", async (t) => {
  const product = productOf(
    t,
    {
      "crashes.sh": 'echo "not ok - as expected [rows: defect]"; exit 3',
      "fails.sh": holds("false"),
      "flaky.sh": holds('! mkdir "$VERIFY_ROOT/../once" 2>/dev/null'),
      "known.sh": holds("false", "defect"),
      "live.sh": `# reuse: no\n${holds("true")}`,
      "live-ts.ts": typed("{ reuse: false }"),
      "live-computed.ts": `const options = { reuse: 1 > 2 };\n${typed("options")}`,
      "silent.sh": "true",
      "skips.sh": "exit 77",
    },
    { rows: [row("defect", "broken")] },
  );
  await product.verify("run");
  t.equal((await product.reuse()).feature("flaky").outcome, "passed");
  const run = await product.reuse();
  t.same(ranIn(run), ["crashes", "fails", "flaky", "live", "live-computed", "live-ts", "silent", "skips"]);
  t.match(reasonsIn(run), { flaky: /it is flaky/, live: /never reused/, skips: /did not pass last time \(skipped\)/ });
});

t.test("a known defect that is reused is still a failure, and lasts only while its row is broken", async (t) => {
  const product = productOf(t, { "known.sh": holds("false", "defect") }, { rows: [row("defect", "broken")] });
  await product.verify("run", "--allow-broken");
  const strict = await product.reuse();
  t.same([strict.status, ranIn(strict), strict.feature("known").outcome], [1, [], "failed"]);
  const lenient = await product.reuse("--allow-broken");
  t.same([lenient.status, ranIn(lenient)], [0, []]);
  product.write({ "behaviors.tsv": product.read("behaviors.tsv").replace("broken", "unproven") });
  const after = await product.reuse("--allow-broken");
  t.same([after.status, ranIn(after)], [1, ["known"]]);
});

t.test("a session is never reused", async (t) => {
  const product = productWith(t, { talk: [step("do touch data/done", "file.exists:data/done")] });
  t.equal((await product.verifyWith(REAL, "run")).feature("talk").outcome, "passed");
  const run = await product.verify("run", "--reuse");
  t.same([reasonsIn(run), outcomesOf(run)], [{ talk: "a session is never reused" }, { talk: "skipped" }]);
});

t.test("a run with a broken seal gives nothing, and neither does the one before it", async (t) => {
  const product = productOf(t);
  await product.verify("run");
  rmSync(join((await product.reuse()).evidence, "a"), { recursive: true });
  const run = await product.reuse();
  t.same(ranIn(run), ["a", "b"]);
  t.match(run.stdout, /^warn - left out, so nothing is known of (a, b|b, a): .*a\/transcript.txt is missing/m);
  appendFileSync(join(run.evidence, "b/transcript.txt"), "more");
  t.match(await product.reuse("--baseline", run.evidence), { status: 2, stderr: /seal .* is broken/ });
});

t.test("a check that was stopped after its first ok runs again", async (t) => {
  const waits = 'echo "ok - so far"; cd "$VERIFY_ROOT/.."; touch began; until [ -e go ]; do sleep 0.05; done';
  const product = productOf(t, { "waits.sh": waits });
  const { child, done } = product.start(["run", "waits"]);
  await until("the first claim", () => existsSync(join(product.base, "began")));
  child.kill("SIGINT");
  t.equal((await done).status, 130);
  writeFiles(product.base, { go: "" });
  t.same(ranIn(await product.reuse("waits")), ["waits"]);
});

t.test("a result does not stand in for more repeats or a shorter deadline", async (t) => {
  const product = productOf(t);
  await product.verify("run", "--timeout", "500");
  t.same(await product.reasons("a"), { a: "it ran under another --timeout" });
  t.same(await product.reasons("a", "--repeat", "2"), { a: "it has not passed 2 times yet" });
  const run = await product.reuse("a", "--repeat", "2");
  t.same(ranIn(run), []);
  t.match(run.kept("a/attempt-2/transcript.txt"), "result: a passed");
});

t.test("a passed variable is an input, of which only a salted hash is kept", async (t) => {
  const product = productOf(t, {}, { config: { env: { pass: ["MODE"] } } });
  const reuseWith = (env) => product.verifyWith({ env }, "run", "--reuse", "a");
  const first = await reuseWith({ MODE: "a-telling-value" });
  const second = await reuseWith({ MODE: "a-telling-value", NOT_PASSED: "1" });
  t.same(ranIn(second), []);
  t.notMatch(second.kept("result.json"), "a-telling-value");
  const hashIn = (run) => Object.values<any>(run.result().machines)[0].variables.MODE;
  t.not(hashIn(first), hashIn(second));
  for (const MODE of ["", undefined]) t.same(reasonsIn(await reuseWith({ MODE })), { a: "the variable MODE changed" });
});

t.test("a needed program is an input of the features that need it", async (t) => {
  const product = productOf(t, { "c.sh": `# needs: tool\n${holds("tool")}`, "d.ts": typed('{ needs: ["tool"] }') });
  const tools = join(product.base, "tools");
  product.env.PATH = `${tools}:${product.env.PATH}`;
  writeFiles(tools, { tool: "#!/bin/sh\ntrue\n" });
  await product.verify("run");
  writeFiles(tools, { tool: "#!/bin/sh\n: newer\n" });
  t.same(await product.reasons(), { c: "the program tool changed", d: "the program tool changed" });
  rmSync(join(tools, "tool"));
  t.same(outcomesOf(await product.reuse()), { a: "passed", b: "passed", c: "skipped", d: "skipped" });
});

t.test("uses beats what git and the config ignore", async (t) => {
  const product = productOf(
    t,
    { "c.sh": `# uses: .env docs/*.md\n${holds("true")}`, "d.ts": typed('{ uses: [".env", "cache"] }') },
    { config: { ignore: ["docs/**"] }, files: { ".gitignore": ".env\ncache\n", ".env": "", "docs/one.md": "" } },
  );
  product.commit();
  await product.verify("run");
  product.append(".env");
  t.same(await product.reasons(), { c: ".env changed", d: ".env changed" });
  product.remove("docs/one.md");
  product.write({ "cache/deep/new": "", "docs/other.txt": "" });
  t.same(await product.reasons(), { c: "docs/one.md changed", d: "cache/deep/new changed" });
});

t.test(
  "uses is read as people write it, covers permissions and folders, and warns when it matches nothing",
  async (t) => {
    const forms = {
      slash: "# uses: /.env",
      root: "# uses: $VERIFY_ROOT/.env",
      one: "# use: .env",
      low: "true\n# uses: .env",
    };
    const checks = { ...forms, spool: "# uses: spool", typo: "# uses: .evn" };
    const product = productOf(
      t,
      Object.fromEntries(Object.entries(checks).map(([name, line]) => [`${name}.sh`, `${line}\n${holds("true")}`])),
      { files: { ".gitignore": ".env\n", ".env": "" } },
    );
    mkdirSync(product.path("spool"));
    product.commit();
    t.same((await product.verify("run")).stdout.match(/^warn - .* uses .*/gm), [
      "warn - typo uses .evn, which matches nothing in the checkout",
    ]);
    product.chmod(".env", 0o600);
    product.remove("spool");
    t.match(await product.verify("verdict", "--min-proven", "0"), {
      status: 1,
      stderr: /\.env.* changed since that run/,
    });
    t.same(ranIn(await product.reuse()), ["low", "one", "root", "slash", "spool"]);
  },
);

t.test("a script that is read by a walk of the working folder is an input", async (t) => {
  const walks = ["grep -rh true", "grep -r -e true", "find -type f -exec cat {} +"];
  const product = productOf(
    t,
    Object.fromEntries(walks.map((_, n) => [`w${n}.sh`, holds(`"$VERIFY_ROOT/tools/w${n}"`)])),
    {
      files: Object.fromEntries(
        walks.map((walk, n) => [`tools/w${n}`, script(`cd "$(dirname "$0")/../lib" && ${walk}`)]),
      ),
    },
  );
  await product.verify("run");
  product.append("lib/a.sh");
  t.same(ranIn(await product.reuse()), ["a", "w0", "w1", "w2"]);
});

t.test("a run that was killed hides the feature that it had begun", async (t) => {
  const waits = 'cd "$VERIFY_ROOT/.."; while [ -e hold ]; do touch began; sleep 0.05; done';
  const product = productOf(t, { "waits.sh": `${holds("true")}\n${waits}` });
  await product.verify("run");
  writeFiles(product.base, { hold: "" });
  const { child, done } = product.start(["run", "waits"]);
  await until("the check", () => existsSync(join(product.base, "began")));
  child.kill("SIGKILL");
  rmSync(join(product.base, "hold"));
  await done;
  t.same(ranIn(await product.reuse()), ["waits"]);
});

/** Another machine of a CI: a clone in another place, with its own HOME, TMPDIR and evidence. */
function cloneOf(t, product) {
  const clone = workspace(t);
  const dir = join(clone.base, "deeper/elsewhere");
  mkdirSync(dir, { recursive: true });
  clone.git("clone", "--quiet", product.dir, dir);
  clone.env.PATH = `${dir}/node_modules/.bin:${clone.home}/.local/bin:${process.env.PATH}`;
  return { ...clone, dir, verify: (...args) => clone.verifyWith({ cwd: dir }, ...args) };
}

t.test("--baseline takes from a folder or an archive that another machine made", async (t) => {
  const product = productOf(t, {
    "c.ts": typed('{ uses: ["lib/*"], needs: ["git"] }', runsB),
    "d.sh": holds('cat "$VERIFY_ROOT"/lib/*.sh'),
  });
  product.commit();
  const archive = join(product.base, "main.tgz");
  const main = await cloneOf(t, product).verify("run", "--archive", archive);

  const same = await cloneOf(t, product).verify("run", "--reuse", "--baseline", main.evidence);
  t.same([same.status, reasonsIn(same)], [0, {}]);
  t.same(same.result().verdict, main.result().verdict);

  product.write({ "lib/new.sh": "true\n" });
  product.append("bin/a", "exit 1\n");
  product.commit();
  const branch = cloneOf(t, product);
  cpSync(archive, join(branch.dir, "downloaded.tgz"));
  const run = await branch.verify("run", "--reuse", "--baseline", "downloaded.tgz");
  t.same(reasonsIn(run), { a: "bin/a changed", c: "lib/new.sh changed", d: "lib/new.sh changed" });
  t.same([run.status, run.feature("b").reused], [1, basename(main.evidence)]);
  t.equal(run.kept("b/transcript.txt"), main.kept("b/transcript.txt"));
});

t.test("a baseline's pass does not hide a failure here, and fills in what was not selected", async (t) => {
  const product = productOf(t, { "c.sh": holds('[ ! -e "$VERIFY_ROOT/../unlucky" ]') });
  const elsewhere = { env: { VERIFY_EVIDENCE_ROOT: join(product.base, "other") } };
  const { evidence } = await product.verifyWith(elsewhere, "run");
  writeFiles(product.base, { unlucky: "" });
  await product.verify("run", "c");
  const run = await product.reuse("c", "--baseline", evidence);
  t.same([ranIn(run), outcomesOf(run)], [["c"], { a: "passed", b: "passed", c: "failed" }]);

  const before = product.read("verification/c.verify.sh");
  product.append("verification/c.verify.sh");
  await product.verify("run", "c");
  product.write({ "verification/c.verify.sh": before });
  t.same(ranIn(await product.reuse("--baseline", evidence)), ["c"], "nor one behind an outdated failure");
  t.same(ranIn(await product.reuse("a", "--baseline", basename(run.evidence))), [], "a run goes by its name too");
});

t.test("shards take from a baseline, and their merge is the next baseline", async (t) => {
  const product = productOf(t, { "c.sh": holds("true") });
  product.commit();
  const main = await cloneOf(t, product).verify("run");
  product.append("bin/b");
  product.commit();
  const shards = await Promise.all(
    ["1/2", "2/2"].map((shard) =>
      cloneOf(t, product).verify("run", "--reuse", "--shard", shard, "--baseline", main.evidence),
    ),
  );
  const merged = await cloneOf(t, product).verify("merge", ...shards.map(({ evidence }) => evidence));
  t.same([merged.status, ranIn(merged)], [0, ["b"]]);
  t.same(merged.result().verdict, main.result().verdict);
  product.append("lib/a.sh");
  product.commit();
  const next = await cloneOf(t, product).verify("run", "--reuse", "--baseline", merged.evidence);
  t.same(reasonsIn(next), { a: "lib/a.sh changed" });
});
