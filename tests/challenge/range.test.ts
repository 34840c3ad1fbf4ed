// compare on two commits, with reuse, with coverage and as a comment.
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { row, suiteOf, tempDir } from "../support/verify.ts";

const script = (body) => `#!/usr/bin/env bash\n${body}\n`;
const prints = (name) =>
  `. "$VERIFY_LIB"\nrun "$VERIFY_ROOT/bin/${name}"\nclaim "${name} is good [rows: ${name}]" printed good\n`;
const bins = (...names) => names.map((name) => row(name, "unproven", "#1", `bin:${name}`));
const words = (run) => run.lines.filter((line) => !line.startsWith("#"));

/** Each script of `scripts` has a check that wants `good` of it. `ran()` gives the checks that have started since it was last asked. */
function counted(t, scripts, { checks = {}, files = {}, config = {}, rows = [] }: any = {}) {
  const log = join(tempDir(t), "log");
  const all = { ...Object.fromEntries(Object.keys(scripts).map((name) => [name, prints(name)])), ...checks };
  const product = suiteOf(
    t,
    Object.fromEntries(Object.entries(all).map(([name, check]) => [`${name}.sh`, `${check}\necho ${name} >>"${log}"`])),
    {
      config,
      rows: [...bins(...Object.keys(scripts)), ...rows],
      files: {
        ...Object.fromEntries(Object.entries(scripts).map(([name, body]) => [`bin/${name}`, script(body)])),
        ...files,
      },
    },
  );
  const ran = () => {
    const names = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").sort().join(" ") : "";
    rmSync(log, { force: true });
    return names;
  };
  return { ...product, ran };
}

t.test("two commits are compared, wherever the checkout is", async (t) => {
  const product = counted(
    t,
    { fixed: "echo bad", hurt: "echo good", aside: "echo bad" },
    { checks: { sample: '[ -e "$VERIFY_ROOT/samples/new.txt" ] || printf "not "; echo "ok - it has a sample"' } },
  );
  const start = product.commit();
  product.write({ "bin/fixed": script("echo good"), "bin/hurt": script("echo bad"), "samples/new.txt": "" });
  const topic = product.commit();
  product.git("branch", "topic");
  product.git("reset", "--quiet", "--hard", start);
  product.write({ "bin/aside": script("echo good") });
  product.commit();
  product.write({ "bin/fixed": script("exit 9") });
  const state = () => [product.git("status", "--porcelain"), product.git("for-each-ref"), product.git("reflog")];
  const before = state();

  const parted = await product.verify("compare", "main...topic");
  t.same(words(parted), ["aside: already broken", "fixed: proves", "hurt: regressed", "sample: proves nothing"]);
  t.equal(parted.lines[0], `# base main (${start.slice(0, 7)}), against topic (${topic.slice(0, 7)})`);
  t.match(parted, { status: 1, stdout: "given to both sides: samples/new.txt" });
  t.same(words(await product.verify("compare", "main..topic", "aside")), ["aside: regressed"]);
  const toHead = await product.verify("compare", `${start}..`, "aside", "fixed");
  t.same(words(toHead), ["aside: proves", "fixed: already broken"]);
  t.match(toHead.stdout, "# uncommitted work is no part of a range of commits: bin/fixed\n");

  product.ran();
  const empty = await product.verify("compare", "topic..topic");
  t.match(empty, { status: 0, stdout: /^# no difference: topic \(\w+\) and topic have the same files$/m });
  t.equal(product.ran(), "");
  for (const [args, cause] of [
    [["main..tpoic"], /has no commit "tpoic"/],
    [["mian...topic"], /has no commit "mian"/],
    [["a..b..c"], /is no range of commits/],
    [[".."], /is no range of commits/],
    [["main", "--format", "markdwon"], /did you mean "markdown"/],
    [["main", "--archive", "no/such.tgz"], /--archive: cannot write/],
    [["main", "--baseline", "none.tgz"], /there is no run at/],
  ] as const)
    t.match(await product.verify("compare", ...args), { status: 2, stdout: /^$/, stderr: cause });
  t.same([state(), readdirSync(product.tmp)], [before, []]);

  const shallow = join(product.base, "shallow");
  execFileSync("git", ["clone", "--quiet", "--depth=1", "--no-single-branch", `file://${product.dir}`, shallow]);
  const there = (...args) => product.verifyWith({ cwd: shallow }, "compare", ...args);
  t.same(words(await there("main..origin/topic", "hurt")), ["hurt: regressed"], "a commit of no local branch");
  for (const range of [`${start}..main`, "main...origin/topic"])
    t.match(await there(range), { status: 2, stderr: /shallow.*--unshallow/ });
});

t.test("--changed runs what the difference can affect, and reuses what is current", async (t) => {
  const product = counted(
    t,
    { leaf: "echo good", other: "echo good", red: "echo bad" },
    {
      checks: { live: '# reuse: no\necho "ok - live"', notes: '# uses: docs/used\necho "ok - notes"' },
      config: { ignore: ["docs/**"] },
      files: { "docs/used": "one" },
    },
  );
  const a = product.commit();
  product.write({ "bin/leaf": script("echo  good") });
  const b = product.commit();
  product.write({ "docs/used": "two", "docs/page": "" });
  const c = product.commit();
  product.write({ "bin/leaf": script("echo bad") });
  const d = product.commit();
  const forget = () => rmSync(product.evidenceRoot, { recursive: true });
  const changed = (...args) => product.verify("compare", "--changed", ...args);

  t.equal((await changed(`${b}..${c}`)).status, 0);
  t.equal(product.ran(), "live live notes notes", "an ignored file is an input only by `uses`");
  forget();

  const cold = await changed(`${a}..${b}`, "--archive", "../cold.tgz");
  t.equal(product.ran(), "leaf leaf live live notes other red red", "nothing is stored");
  t.same(
    words(cold),
    ["leaf", "live", "notes", "other"].map((name) => `${name}: proves nothing`).concat("red: already broken"),
  );
  t.match(cold.stdout, "# leaf ran on the base: bin/leaf changed\n");
  t.match(
    cold.stdout,
    "# --changed: 1 of 5 features can be affected; on the change 5 ran and 0 reused; on the base 3 ran and 2 reused\n",
  );
  t.match(cold.kept("base/other/transcript.txt"), "ok - other is good");
  await changed(`${a}..${b}`, "leaf", "other");
  t.equal(product.ran(), "", "an earlier comparison has both sides");

  forget();
  await product.verify("compare", `${a}..${b}`, "leaf", "other", "--baseline", "../cold.tgz");
  t.equal(product.ran(), "", "a comparison is a baseline");

  forget();
  product.git("checkout", "--quiet", c);
  const env = { PATH: `${product.dir}/node_modules/.bin:${process.env.PATH}` };
  const run = await product.verifyWith({ env }, "run", "--archive", "base.tgz");
  product.git("checkout", "--quiet", d);
  product.ran();
  const some = ["leaf", "notes", "other"];
  const hurt = await product.verifyWith({ env }, "compare", c, ...some, "--changed");
  t.same(words(hurt), ["leaf: regressed", "notes: proves nothing", "other: proves nothing"]);
  t.equal(product.ran(), "leaf leaf leaf", "once on the change, and a flip again on both sides");
  t.match(JSON.parse(hurt.kept("comparison.json")).base.features[0], { reused: run.evidence.split("/").at(-1) });
  await product.verifyWith({ env: { ...env, TZ: "Asia/Tokyo" } }, "compare", c, "other", "--changed");
  t.equal(product.ran(), "other", "under another variable");

  appendFileSync(join(hurt.evidence, "base/other/transcript.txt"), "edited");
  await product.verifyWith({ env }, "compare", c, "other", "--changed");
  t.equal(product.ran(), "other", "nothing behind a damaged folder counts");
  forget();
  await product.verifyWith({ env }, "compare", c, "other", "--baseline", "base.tgz");
  t.equal(product.ran(), "", "a run is a baseline, and its archive is no part of the change");
});

t.test("a result that failed on the same inputs is not reused, and a stale one makes no finding", async (t) => {
  const mood = join(tempDir(t), "mood");
  const product = counted(t, { moody: `cat "${mood}"`, other: "echo good" });
  writeFileSync(mood, "good");
  product.commit();
  await product.verify("run", "moody");
  writeFileSync(mood, "bad");
  product.write({ "bin/moody": script(`cat  "${mood}"`) });
  const first = await product.verify("compare", "HEAD", "moody", "--changed");
  t.match(first, { status: 0, stdout: /^moody: not compared\n.*not again in the other order/m });
  const second = await product.verify("compare", "HEAD", "moody", "--changed");
  t.same(words(second), ["moody: already broken"]);
  t.match(second.stdout, /^# moody ran on the base: it went otherwise on the same inputs in \S+\/base-again$/m);
});

t.test("--coverage names the changed commands that did not run, and the comment has it all in order", async (t) => {
  const product = counted(
    t,
    {
      tool: 'echo good\n[ -z "$1" ] || echo old',
      hurt: "echo good",
      fixed: "echo bad",
      shy: "echo good",
      edits: "echo good",
    },
    {
      checks: { edits: `${prints("edits")}echo : >>"$VERIFY_ROOT/bin/edits"` },
      files: { "bin/unparsed": script(":"), "bin/crlf": script(":"), "bin/posix": "#!/bin/sh\n:\n" },
      rows: bins("unparsed", "crlf", "posix"),
    },
  );
  const a = product.commit();
  product.write({
    "bin/tool": script(
      'echo good\n[ -z "$1" ] || echo old\nif [ -n "$2" ]; then\n  echo "@octocat #12" >&2\n  exit 3\nfi',
    ),
    "bin/hurt": script("echo 'ask @octocat about #123'; echo '::error::forged ##[group]'"),
    "bin/fixed": script("echo good"),
    "bin/shy": script("[[ $- = *T* ]] && exit 1\necho 'good'"),
    "bin/edits": script("echo  good; :"),
    "bin/unparsed": script("if then"),
    "bin/crlf": script("echo one").replaceAll("\n", "\r\n"),
    "bin/posix": "#!/bin/sh\necho two\n",
  });
  const b = product.commit();
  product.git("checkout", "--quiet", a);
  const summary = join(product.base, "summary.md");
  const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: summary, GITHUB_WORKSPACE: product.base };
  const run = await product.verifyWith({ env }, "compare", `${a}..${b}`, "--coverage", "--format", "markdown");
  const dir = /Evidence: `(.*)`/.exec(run.stdout)?.[1] ?? "";
  const lines = readFileSync(join(dir, "run.log"), "utf8").trimEnd().split("\n");
  t.equal(run.status, 1);
  t.same(words({ lines }), [
    "edits: proves nothing",
    "fixed: proves",
    "hurt: regressed",
    "shy: proves nothing",
    "tool: proves nothing",
  ]);
  t.match(
    lines.filter((line) => /^# (changed, and no|not measurable|coverage)/.test(line)),
    [
      "# not measurable: bin/crlf: it has CRLF line ends",
      "# not measurable: bin/edits: it changed during the run",
      "# not measurable: bin/posix: it starts with #!/bin/sh",
      "# not measurable: bin/shy:3: shy did not go the same way when measured",
      '# changed, and no check ran it: bin/tool:5: echo "@octocat #12" >&2',
      "# changed, and no check ran it: bin/tool:6: exit 3",
      "# not measurable: bin/unparsed: it does not parse at line 2",
      "# coverage: 6 of 12 changed commands ran; 2 did not run; 4 not measurable; 2 changed scripts could not be read",
    ],
  );
  t.same(run.stdout.match(/^#+ .*/gm), [
    "## ❌ 1 regression, 1 proof, 2 changed commands that no check ran, 5 changed scripts not wholly measured",
    "### Regressions (1)",
    "### Proofs (1)",
    "### Changed commands that no check ran (2)",
    "#### Not measurable",
  ]);
  t.match(
    run.stdout,
    /- ❌ hurt is good \(`verification\/hurt.verify.sh:3`; hurt\)\n\n<pre>\n.*ask @octocat about #123/s,
  );
  t.match(run.stdout, `To see it again: \`verify compare ${a.slice(0, 12)}..${b.slice(0, 12)} hurt\``);
  t.match(run.stdout, "- `bin/tool:6` `exit 3`\n");
  t.notMatch(run.stdout, /^\s*::|##\[/m);
  t.equal(readFileSync(summary, "utf8").trimEnd(), run.stdout.trimEnd());
  t.match(
    run.stderr,
    /^::error file=my product\/verification\/hurt.verify.sh,line=3,title=hurt regressed::.*forged ##\\\[/,
  );
  t.match(run.stderr, "\n::warning file=my product/bin/tool,line=5,endLine=6,title=No check ran 2 changed commands::");
  t.match(readFileSync(join(dir, "report.html"), "utf8"), "<code>bin/tool:6</code>");

  const warm = await product.verify("compare", `${a}..${b}`, "tool", "--changed", "--coverage");
  t.match(
    warm.stdout,
    /on the change 0 ran and 1 reused.*no check ran it: bin\/tool:6/s,
    "a reused result is measured too",
  );
  t.notMatch(warm.stdout, "bin/tool:4");
});

t.test("a new name proves nothing, and an edited check is named", async (t) => {
  const body = '. "$(dirname "$0")/../lib/old.sh"\n[ -n "$HOME" ] || exit 3\necho "$word"';
  const product = counted(
    t,
    { count: body, other: "echo good" },
    { files: { "lib/old.sh": "word=good\nunused() { rm x; }\n" } },
  );
  product.commit();
  product.git("mv", "bin/count", "bin/size");
  product.git("mv", "lib/old.sh", "lib/new.sh");
  product.write({
    "bin/size": script(`${body.replace("old.sh", "new.sh")}\nn=$(\n  if false; then rm y; fi\n)`),
    "behaviors.tsv": product.read("behaviors.tsv").replace("bin:count", "bin:size"),
    "verification/count.verify.sh": product.read("verification/count.verify.sh").replace("bin/count", "bin/size"),
  });
  const run = await product.verify("compare", "HEAD", "--coverage", "--require-proof");
  t.same([run.status, words(run)], [1, ["count: proves nothing", "other: proves nothing"]], run.stdout + run.stderr);
  t.match(run.stdout, "but bin/count was renamed to bin/size");
  t.match(run.stdout, "# coverage: 1 of 2 changed commands ran; 1 not measurable");
  t.match(run.stdout, "# checks that the change edits or removes: verification/count.verify.sh");
  t.match(await product.verify("sabotage", "--changed", "HEAD~..HEAD"), { status: 2, stderr: "no range" });
});
