import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { joinCoverage, shareOf } from "../../harness/model/coverage.ts";
import { confining, needing } from "../support/needs.ts";
import { row, suiteOf } from "../support/verify.ts";

const TOOL = '#!/bin/bash\ncase $1 in\n  a) echo "<b>a" ;;\n  b) echo b ;;\n  c) echo "<i>c" ;;\nesac\n';
const toolWith = (t, more = {}) =>
  suiteOf(
    t,
    {
      "a.sh": '"$VERIFY_ROOT/bin/tool" a && echo "ok - a [rows: tool]"',
      "b.ts":
        'export default feature({}, async ({ bin, claim }) => { await claim("b", ["tool"]).succeeded(bin("tool", "b"), "b"); });',
      ...more,
    },
    { files: { "bin/tool": TOOL }, rows: [row("tool", "unproven", "#1", "bin:tool")] },
  );

t.test("a measured run is shown, and is neither recorded nor reused", async (t) => {
  const product = toolWith(t);
  product.commit();
  const run = await product.verify("run", "--coverage", ...(confining().skip ? [] : ["--confine"]));
  t.match(run.result().coverage.files, { "bin/tool": { commands: 3, ran: 2 } }, run.stdout + run.stderr);
  t.notMatch(run.stdout, "could now be recorded");
  t.match(run.kept("report.html"), /<mark>echo &quot;&lt;i&gt;c&quot;<\/mark>/);
  t.match(run.kept("report.html"), '<a href="#script-bin/tool">66% of its commands ran</a>');
  const recorded = await product.verify("record");
  t.match(recorded.stdout + recorded.stderr, "it was measured");
  t.notMatch(product.read("behaviors.tsv"), "\tproven");
  t.match((await product.verify("run", "--reuse")).stdout, "# a runs: its last run was measured");
  t.match(await product.verify("run", "--reuse", "--coverage"), { status: 2, stderr: "--coverage cannot count" });

  t.test("genhtml reads lcov.info", needing("genhtml"), async (t) => {
    const folder = join(product.base, "html");
    t.match(
      execFileSync("genhtml", ["-o", folder, join(run.evidence, "lcov.info")], { encoding: "utf8" }),
      "(2 of 3 lines)",
    );
    t.ok(existsSync(join(folder, "index.html")));
  });
});

t.test("merge joins the shards' coverage", async (t) => {
  const product = toolWith(t);
  product.commit();
  const shard = async (...args) => (await product.verify("run", "--shard", ...args)).evidence;
  const [one, two, unmeasured] = [
    await shard("1/2", "--coverage"),
    await shard("2/2", "--coverage"),
    await shard("2/2"),
  ];
  const merged = await product.verify("merge", one, two);
  t.equal(merged.lines.at(-5), "# coverage: 2 of 3 commands");
  t.match(merged.kept("lcov.info"), "DA:3,1\nDA:4,1\nDA:5,0\n");
  t.match(await product.verify("merge", one, unmeasured), { status: 2, stderr: "differ in --coverage" });
});

t.test("a script that changes during the run is not measurable", async (t) => {
  const run = await toolWith(t, { "c.sh": 'echo : >>"$VERIFY_ROOT/bin/tool"; echo "ok - c"' }).verify(
    "run",
    "--coverage",
  );
  t.match(run.stdout, "# not measurable: bin/tool: it changed during the run\n# coverage: 0 of 0 commands");
});

t.test("what one shard could not see may have run", async (t) => {
  const part = (marks) => ({ files: { a: { marks, source: "", spans: "" } }, notMeasurable: {} }) as any;
  const blind = { files: {}, notMeasurable: { a: "hidden" } };
  t.match(joinCoverage([part("r--??-"), part("-r?-r-")]).files.a, { marks: "rr??r-", ran: 3, notMeasurable: 2 });
  t.strictSame(joinCoverage([part("--"), blind]), blind);
  t.match(joinCoverage([blind, part("r-")]), {
    files: { a: { ran: 1, doubt: "hidden" } },
    notMeasurable: { a: undefined },
  });
  const shares = [
    [1000, 1, 0],
    [1000, 999, 0],
    [4, 2, 1],
    [4, 4, 0],
    [4, 0, 0],
  ];
  t.strictSame(
    shares.map(([commands, ran, notMeasurable]) => shareOf({ commands, ran, notMeasurable })),
    ["1%", "99%", "at least 50%", "100%", "0%"],
  );
});
