import t from "tap";
import { writesMark } from "../../harness/model/known.ts";
import { row, suiteOf } from "../support/verify.ts";

const says = (...lines) => lines.map((line) => `echo "${line}"`).join("\n");

t.test("a known defect is judged claim by claim", async (t) => {
  const checks = {
    "named.sh": says("not ok - it fails [rows: gap]"),
    "own.sh": says("not ok - it fails"),
    "own-and-other.sh": says("not ok - it fails [rows: add]"),
    "two-rows.sh": says("not ok - it fails [rows: gap add]"),
    "marked.sh": says("not ok - it fails [known] [rows: gap]", "ok - it holds [rows: gap]"),
    "new-failure.sh": says("not ok - it fails [known] [rows: gap]", "not ok - so does this [rows: gap]"),
    "unreached.sh": `${says("not ok - this is new [rows: gap]")}\nexit 0\n${says("not ok - it fails [known] [rows: gap]")}`,
    "mark-alone.sh": says("not ok - it fails [known] [rows: add]"),
    "mended.sh": says("ok - it holds now [known] [rows: gap]"),
    "typed.ts":
      'export default feature({ proves: ["gap"] }, async ({ claim }) => { await claim("it fails [known]").value(1).equals(2); });',
  };
  const product = suiteOf(t, checks, { rows: [row("gap", "broken"), row("add")] });
  product.write({
    "behaviors.tsv": product.read("behaviors.tsv").replace(/^(feature-own.*)unproven/gm, "$1broken"),
  });
  const run = await product.verify("run", "--allow-broken");
  t.same([run.result().excused, run.status], [["marked", "named", "own", "typed"], 5]);
  t.match(run.feature("typed").claims, [{ text: /^it fails$/, known: true }]);
  t.match(run.stdout, "=== marked\nnot ok - it fails [known]\n");
  t.same(run.stdout.match(/^# marked .*/gm), ["# marked [known], and it held: mended: it holds now"]);
  const again = await product.verify("run", "--allow-broken", "--reuse");
  const reused = again.result().features.filter((feature) => feature.reused);
  t.same(
    reused.map(({ name }) => name),
    ["marked", "mended", "named", "own", "typed"],
  );
});

t.test("a mark in a check's source", async (t) => {
  for (const [source, isMarked] of [
    ['claim "x [known]" false', true],
    ["claim 'x [rows: a] [known]' false", true],
    ["echo not ok - x [known]\r\n", true],
    ['{ "claim": "x [known]" }', true],
    ['# claim "x [known]" false', false],
    ["  // mark it [known]", false],
    ['claim "a [known] host is trusted" true', false],
  ] as const)
    t.equal(writesMark(source), isMarked, source);
});
