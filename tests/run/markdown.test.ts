import { spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { HEADER, ROOT, row, suiteOf, workspace } from "../support/verify.ts";

const fenced = (body) => `\`\`\`console\n${body}\n\`\`\`\n`;
const TOKEN = `ghp_${"aB3dE6gH9".repeat(4)}`;
const canConfine = spawnSync("bwrap", ["--unshare-net", "--ro-bind", "/", "/", "true"]).status === 0;
const confined = canConfine ? ["--confine"] : [];

function pages(t, features, files = {}, config = {}) {
  const rows = Object.keys(features).map((name) => row(`feature-${name}`, "unproven", "#1", `feature:${name}`));
  return workspace(t, {
    "verify.config.json": config,
    "behaviors.tsv": HEADER + row("hi", "unproven", "#1", "bin:hi") + rows.join(""),
    "bin/hi": '#!/usr/bin/env bash\necho "hi $1"\n',
    ...Object.fromEntries(Object.entries(features).map(([name, text]) => [`features/${name}.md`, text])),
    ...files,
  });
}

t.test("blocks are claims, and no slip passes", async (t) => {
  const product = pages(t, {
    good: [
      "# It greets [rows: hi]\n",
      fenced('$ mkdir d; cd d; who=you\n$ "$VERIFY_ROOT/bin/hi" $who\nhi you\n$ printf hi\nhi\n$ cat\n$ false\n[1]'),
      "## State lasts\n",
      fenced(
        "$ echo $? $who; echo e >&2; pwd\n1 you\ne\n<home>/d\n$ echo 'not ok - x'; set >/dev/stderr\n...\n$ set -x",
      ),
    ].join("\n"),
    idle: `# It says so [rows: hi]\n\n${fenced("$ echo hi\nhi")}`,
    wrong: `# Wrong\n\n${fenced("$ true\n$ seq 3\n1\n4\n3")}`,
    exits: fenced("$ exit 0\n$ true"),
    missing: fenced("$ nosuch 2>/dev/null | cat\n..."),
    absent: fenced("$ ./nosuch\n...\n[127]"),
    crash: fenced("$ bash -uc 'echo $nothing; exit 1' || exit\n...\n[127]"),
    quote: fenced("$ echo 'open\n...\n[2]"),
    slow: `---\ntimeoutSec: 1\n---\n${fenced("$ sleep 60\n...")}`,
    trapped: `---\ntimeoutSec: 1\n---\n${fenced("$ trap 'sleep 60' EXIT")}`,
    empty: `# Empty\n\n${fenced("ls")}`,
    key: `---\nprove: hi\n---\n${fenced("$ true")}`,
  });
  const run = await product.verify("run", "--verbose");
  const passed = run.result().features.filter(({ outcome }) => outcome === "passed");
  t.same(
    passed.map(({ name }) => name),
    ["good", "idle"],
    run.stdout,
  );
  t.match(run.feature("good"), { started: ["hi"], claims: [{ text: "It greets", rows: ["hi"] }, { ok: true }] });
  t.match(run.feature("good").warnings, [/good.md:\d+: .* asserts only the status/]);
  t.same(run.feature("idle").claims[0].unearned, ["hi"]);
  t.match(run.feature("wrong").claims[0], { at: "features/wrong.md:5", detail: /\n-4\n\+2\n/ });
  t.match(run.stdout, /# wrong \$ seq 3\n/);
  t.match(run.kept("wrong/transcript.txt"), "$ seq 3");
  t.match(run.feature("missing"), { faultOfCheck: true, fault: /missing.md:2: there is no command nosuch/ });
  t.match(run.feature("empty").fault, "features/empty.md:3: this console block has no command");
  t.match(run.feature("key").fault, /key.md:2: .*proves/);
  t.match((await product.verify("check")).stdout, "not ok - features/empty.md:3");
});

t.test("--update rewrites a page and proves nothing, and the page is an input", async (t) => {
  const readme = (output) =>
    `\uFEFF# Hi\n\n## Usage\n\n- Try:\n\n  \`\`\`console\n  $ date; hi you\n  ...:...\n  ${output}\n  \`\`\`\n\n## Other\n\n${fenced("$ no")}`.replaceAll(
      "\n",
      "\r\n",
    );
  const stuck = {
    exits: fenced("$ exit 0\n$ echo a\nb"),
    slow: `---\ntimeoutSec: 1\n---\n${fenced("$ echo a; sleep 60\nb")}`,
    secret: fenced(`$ echo ${TOKEN.slice(0, 3)}'${TOKEN.slice(3)}'`),
  };
  const usage = `---\nexamples: README.md#usage\nproves: hi\n---\n${fenced("$ PATH=$VERIFY_ROOT/bin:$PATH")}`;
  const product = pages(t, { usage, ...stuck }, { "README.md": readme("hello") }, { ignore: ["**/*.md"] });
  t.equal((await product.verify("run", "usage")).feature("usage").claims[1].at, "README.md:8");
  const update = await product.verify("run", "--update", ...confined);
  t.match(update, { status: 1, stdout: /\nupdated README.md:7\n.*\nupdate: 1 rewritten, 3 features failed/ });
  t.equal(product.read("README.md"), readme("hi you"));
  for (const [name, text] of Object.entries(stuck)) t.equal(product.read(`features/${name}.md`), text, name);
  t.notOk(existsSync(join(update.evidence, "result.json")));
  t.match(await product.verify("run", "--update", "--reuse"), { status: 2, stderr: /cannot go with --reuse/ });

  const reused = async () => (await product.verify("run", "usage", "--reuse")).feature("usage");
  t.match(await reused(), { outcome: "passed", reused: undefined });
  t.ok((await reused()).reused);
  product.write({ "features/usage.md": `${usage}\nMore.\n` });
  t.notOk((await reused()).reused);
  product.write({ "README.md": readme("bye") });
  t.equal((await reused()).outcome, "failed");
});

t.test("compare holds both sides to today's page, and sabotage breaks a block", async (t) => {
  const readme = (word) => `# Usage\n\n${fenced(`$ "$VERIFY_ROOT/bin/hi" you\n${word} you`)}`;
  const product = pages(t, { usage: "---\nexamples: README.md\nproves: hi\n---\n" }, { "README.md": readme("hi") });
  product.commit();
  product.write({ "README.md": readme("hello"), "bin/hi": '#!/usr/bin/env bash\necho "hello $1"\n' });
  t.match(await product.verify("compare", "HEAD", "--require-proof"), { status: 0 });
  product.commit();
  t.equal((await product.verify("run")).status, 0);
  t.match(await product.verify("record"), { status: 0 });
  t.match(product.read("behaviors.tsv"), /^hi\t.*\tproven\tusage\t/m);
  t.match(await product.verify("audit"), { status: 0 });
  t.match(await product.verify("sabotage"), { status: 0, stdout: /hi/ });
});

t.test("snapshots", async (t) => {
  const lib = '. "$VERIFY_LIB"\n';
  const typed = (chain) => `export default feature({}, async ({ claim, run }) => { await claim("x")${chain}; });`;
  const product = suiteOf(t, {
    "a.sh": `${lib}run bash -c 'pwd; exit 3'\nclaim out snapshot out\nseq 9 >f\nclaim file within 0 snapshot file f`,
    "b.ts": typed('.succeeded(run("pwd")).matchesSnapshot("out").value({ a: [1] }).matchesSnapshot("value")'),
    "own.sh": `snapshot() { test "$1" = mine; }\n${lib}claim x snapshot mine`,
    "twice.sh": `${lib}run echo a\nclaim a snapshot n\nrun echo b\nclaim b snapshot n`,
    "escape.sh": `${lib}run echo a\nclaim a snapshot ../n`,
    "secret.sh": `${lib}run echo ${TOKEN.slice(0, 3)}'${TOKEN.slice(3)}'\nclaim a snapshot n`,
    "cut.sh": `${lib}run bash -c 'echo a; exit 124'\nclaim a snapshot n`,
    "not.sh": `${lib}run echo a\nclaim a ! snapshot n`,
    "bare.sh": `${lib}run echo a\nsnapshot n\nclaim a printed a`,
    "long.ts": typed('.value("a\\nb\\nc\\nd\\ne\\nf").equals("a\\nb\\nc\\nX\\ne\\nf")'),
  });
  const first = await product.verify("run", "a", "b", "own", "bare", "not", "long");
  t.equal(first.feature("not").outcome, "failed");
  for (const name of ["a", "b"]) t.match(first.feature(name).claims[0], { ok: false, detail: /--update/ });
  t.equal(first.feature("own").outcome, "passed");
  t.match(first.feature("bare"), { outcome: "failed", fault: /bare.verify.sh:3/ });
  t.match(first.feature("long").claims[0].detail, /\n-X\n\+d\n/);

  const update = await product.verify("run", "--update", ...confined, "a", "b", "twice", "escape", "secret", "cut");
  t.match(update.stdout, /update: 4 rewritten, 4 features failed/);
  t.match(update.stdout, "two different texts go by the snapshot name n");
  t.equal(product.read("verification/a.snapshots/out.txt"), "<home>\n[3]\n");
  t.equal((await product.verify("run", "a", "b")).status, 0);
  product.write({ "verification/a.snapshots/file.txt": "\uFEFF1\r2\r\n3\r\n4\r\nV\r\n6\r\n7\r\n8\r\n9" });
  const again = await product.verify("run", "a", "b", "--reuse");
  t.ok(again.feature("b").reused);
  t.match(again.feature("a").claims[1].detail, /\n-V\n\+5\n/);
});

t.test("the shelf example passes", async (t) => {
  const product = workspace(t);
  cpSync(join(ROOT, "examples/shelf"), product.dir, { recursive: true });
  const run = await product.verify("run");
  t.equal(run.status, 0, run.stdout + run.stderr);
  for (const { name, outcome, skip } of run.result().features)
    t.ok(outcome === "passed" || skip?.cause === "tool", name);
});
