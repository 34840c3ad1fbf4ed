import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import t from "tap";
import { CLI, logbook, row, suiteOf, tempDir } from "../support/verify.ts";

const [PASS, FAIL] = ['echo "ok - yes"', 'echo "not ok - no"'];
const ran = (run) => run.result().features.map(({ name }) => name);

t.test("the example passes, keeps its evidence, and ends with the four lines", async (t) => {
  const product = logbook(t);
  product.write({ "README.md": `${product.read("README.md")}\nOne more line.\n` });
  const run = await product.verify("run");
  t.equal(run.status, 0);
  t.same(run.lines.slice(-4, -1), [
    "verification: 3 passed, 0 failed, 1 skipped",
    "proven 11 of 17 behaviors; 4 unproven; 1 broken; 1 blocked here",
    "exercised 11 of 17 behaviors; 11 driven; 0 rehearsed; 0 stale",
  ]);
  t.equal(run.kept("run.log"), run.stdout);
  t.match(basename(dirname(run.evidence)), /^my product-\d+$/);
  t.match(basename(run.evidence), new RegExp(`^\\d{8}T\\d{6}Z-${product.git("rev-parse", "HEAD").slice(0, 7)}-\\d+$`));
  t.match(run.kept("doctor.txt"), /# doctor: worth driving\n$/);
  t.match(run.kept("code.txt"), /# uncommitted paths\nREADME.md\n.*^\+One more line.$/ms);
  t.equal(run.kept("tidying/data/log"), "2\topen\tpost the letter\n");
  t.match(execFileSync("sha256sum", ["-c", "SHA256SUMS"], { cwd: run.evidence, encoding: "utf8" }), "result.json: OK");
  t.same((await product.verify("verdict")).lines, run.lines.slice(-3, -1));
});

t.test("a broken script breaks its rows, and the failure shows what was expected and found", async (t) => {
  const product = logbook(t);
  product.write({ "bin/archive": "#!/bin/sh\necho archived 1\n" });
  const run = await product.verify("run", "tidying");
  t.equal(run.status, 1);
  t.match(
    run.stdout,
    /^not ok - archiving.*\n# +expected: data\/archive to equal .*\n# +found: nothing: it is absent$/m,
  );
  t.equal(run.lines.at(-3), "proven 0 of 17 behaviors; 11 unproven; 5 broken; 1 blocked here");
});

t.test("a skip and a feature that was left out prove nothing", async (t) => {
  const rows = ["a", "b", "c"].map((id) => row(id, "proven", id));
  const product = suiteOf(
    t,
    {
      "a.sh": 'echo "ok - yes [rows: a]"',
      "b.sh": 'echo "ok - yes [rows: b]"; exit 77',
      "c.sh": 'echo "ok - yes [rows: c]"',
    },
    { rows },
  );
  const run = await product.verify("run", "a", "verification/b.verify.sh");
  t.same(run.lines.slice(-4, -2), [
    "verification: 1 passed, 0 failed, 1 skipped",
    "proven 1 of 6 behaviors; 5 unproven; 0 broken; 0 blocked here",
  ]);
});

t.test("256 failures do not exit 0", async (t) => {
  const checks = Object.fromEntries(Array.from({ length: 256 }, (_, index) => [`f${index}.sh`, FAIL]));
  t.match(await suiteOf(t, checks).verify("run"), { status: 125, stdout: /^verification: 0 passed, 256 failed/m });
});

t.test("features run side by side, and each one's lines stay together", async (t) => {
  const dir = tempDir(t);
  const meet = (me, other) =>
    `echo "ok - ${me} 1"; touch "${dir}/${me}"; until [ -e "${dir}/${other}" ]; do sleep 0.02; done; echo "ok - ${me} 2"`;
  const run = await suiteOf(t, { "a.sh": meet("a", "b"), "b.sh": meet("b", "a") }).verify("run", "--timeout", "60");
  for (const name of ["a", "b"])
    t.match(run.stdout, `=== ${name}\nok - ${name} 1\nok - ${name} 2\nresult: ${name} passed\n`);
});

t.test("--fail-fast, --failed and --keep", async (t) => {
  const product = suiteOf(t, { "a.sh": `touch mark; ${PASS}`, "b.sh": FAIL, "c.sh": PASS });
  t.match(await product.verify("run", "--failed"), { status: 2, stderr: /no finished run/ });
  const fast = await product.verify("run", "--fail-fast", "--jobs", "1");
  t.same([ran(fast), fast.result().notRun, fast.status], [["a", "b"], ["c"], 1]);
  t.same(ran(await product.verify("run", "--failed")), ["b"]);

  const kept = await product.verify("run", "a", "--keep");
  const home = /^# home of a: (.*)$/m.exec(kept.stdout)?.[1] ?? "";
  t.ok(existsSync(join(home, "mark")));
  t.match(await product.verify("run", "a", "--failed"), { status: 2, stderr: /nothing to run/ });
  await product.verify("clean", "--keep-last", "1");
  t.notOk(existsSync(home));
  t.same(readdirSync(dirname(kept.evidence)), [basename(kept.evidence)]);
});

t.test("--allow-broken excuses known defects and nothing else", async (t) => {
  const known = 'echo "not ok - the defect [rows: known]"';
  const checks = {
    "known.sh": `${known}; exit 1`,
    "mixed.sh": `${known}; ${FAIL}`,
    "crashes.sh": `${known}; exit 5`,
    "silent.sh": "true",
    "mended.sh": 'echo "ok - yes [rows: was]"',
  };
  const product = suiteOf(t, checks, { rows: [row("known", "broken"), row("was", "broken")] });
  t.equal((await product.verify("run")).status, 4);
  const run = await product.verify("run", "--allow-broken");
  t.equal(run.status, 3);
  t.match(run.stdout, /^# was is marked broken, and all its claims held$/m);
  t.match(await product.verify("run", "--allow-broken", "known"), {
    status: 0,
    stdout: /^verification: 0 passed, 1 failed/m,
  });
});

t.test("--repeat: flaky is its own word, and never proves", async (t) => {
  const count = join(tempDir(t), "count");
  const flaky = `echo x >>"${count}"; [ "$(wc -l <"${count}")" = 2 ] && printf "not "; echo "ok - mostly [rows: flaky]"`;
  const rows = [row("flaky", "proven", "flaky"), row("steady", "proven", "steady")];
  const product = suiteOf(
    t,
    { "flaky.sh": flaky, "steady.sh": 'echo "ok - always [rows: steady]"', "red.sh": FAIL },
    { rows },
  );
  const run = await product.verify("run", "--repeat", "3");
  t.match(run.stdout, "# flaky: passed 2 of 3\nresult: flaky flaky\n");
  t.match(run.stdout, "# steady: passed 3 of 3\nresult: steady passed\n");
  t.match(run.stdout, "# red: passed 0 of 3\nresult: red failed\n");
  t.match(run.lines.at(-3), /^proven 1 of 5 /);
  t.equal(run.status, 2);
  t.match(run.kept("flaky/attempt-2/transcript.txt"), "not ok - mostly");
});

t.test(
  "a RUN is its folder, its archive, its log or its result; the default must be of the present code",
  async (t) => {
    const product = logbook(t);
    const run = await product.verify("run", "notes", "--archive", "run.tgz");
    const expected = run.lines.slice(-3, -1);
    for (const named of [
      [],
      [run.evidence],
      ["run.tgz"],
      [join(run.evidence, "run.log")],
      [join(run.evidence, "result.json")],
    ]) {
      t.same((await product.verify("verdict", ...named)).lines, expected, named[0] ?? "the latest");
    }
    t.match(await product.verify("verdict", "README.md"), { status: 2, stderr: /is not the archive of a run/ });

    product.write({ "bin/add": "#!/bin/sh\n" });
    for (const command of ["verdict", "record"])
      t.match(await product.verify(command), { status: 2, stderr: /code has changed/ });
    t.match(await product.verify("verdict", run.evidence), { status: 0, lines: expected, stderr: /has changed since/ });
    product.git("update-index", "--assume-unchanged", "bin/add");
    t.equal((await product.verify("verdict")).status, 2, "a change that git is told to overlook still counts");
  },
);

t.test("large JSON reaches a slow reader whole, and a reader that leaves stops no clean-up", async (t) => {
  const product = suiteOf(t, {
    "many.sh": 'for n in $(seq 6000); do echo "not ok - claim number $n of many, with words to make it long"; done',
  });
  const piped = (reader) =>
    execFileSync("bash", ["-c", `"$0" "$1" run --json | ${reader}; echo "\${PIPESTATUS[0]}"`, process.execPath, CLI], {
      cwd: product.dir,
      env: product.env,
      encoding: "utf8",
      maxBuffer: 1e8,
    });
  const output = piped("{ sleep 1; cat; }");
  t.equal(JSON.parse(output.slice(0, -2)).features[0].claims.length, 6000);
  t.equal(output.slice(-2), "1\n");
  t.equal(piped("true"), "1\n");
  t.same(readdirSync(product.tmp), []);
});

t.test("a run during which the checkout changed is not of the present code, even once that is put back", async (t) => {
  const product = suiteOf(t, { "one.sh": `echo mended >"$VERIFY_ROOT/code"; ${PASS}` }, { files: { code: "broken" } });
  await product.verify("run");
  product.write({ code: "broken" });
  for (const command of ["verdict", "record"]) t.equal((await product.verify(command)).status, 2, command);
});

t.test("a command's ignored file is code, and our own scratch folder is not", async (t) => {
  const files = { ".gitignore": "dist\n", "dist/cli": "#!/bin/sh\n", "tmp/.keep": "" };
  const rows = [row("cli", "unproven", "#1", "bin:cli")];
  const product = suiteOf(
    t,
    { "one.sh": 'cli && echo "ok - yes [rows: cli]"' },
    { files, rows, config: { commands: { cli: ["dist/cli"] } } },
  );
  product.commit();
  t.same((await product.verifyWith({ env: { TMPDIR: join(product.dir, "tmp") } }, "run")).result().changedByRun, []);
  t.equal((await product.verify("verdict")).status, 0);
  product.write({ "dist/cli": "#!/bin/sh\nexit 1\n" });
  t.equal((await product.verify("record")).status, 2);
});

t.test("a command that was stood in for, or never run, earns nothing", async (t) => {
  const config = { commands: { add: ["false"], list: ["true"], show: ["true"] } };
  const rows = ["add", "list", "show"].map((id) => row(id, "proven", "one", `bin:${id}`));
  const product = suiteOf(
    t,
    { "one.sh": 'add && show && echo "ok - yes [rows: add list show]"' },
    { config, rows, files: { "stand-ins/add": "#!/bin/sh\n" } },
  );
  const run = await product.verify("run");
  t.same(run.feature("one").claims[0].unearned, ["add", "list"]);
  t.match(run.lines.at(-3), /^proven 1 of/);
});

t.test("a secret in the ledger or in a branch's name stays out of the result", async (t) => {
  const product = suiteOf(
    t,
    { "one.sh": PASS },
    { rows: [row("a", "broken", "https://bob:made-up-word@example.invalid/1")] },
  );
  product.commit();
  product.git("checkout", "--quiet", "-b", "another-made-up-value");
  const run = await product.verifyWith({ env: { API_TOKEN: "another-made-up-value" } }, "run");
  for (const file of ["result.json", "report.html"]) t.notMatch(run.kept(file), /made-up/, file);
});
