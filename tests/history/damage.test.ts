// A run folder that cannot be trusted is named and left out. It never proves, and never brings an older pass back.
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import t from "tap";
import { until } from "../support/verify.ts";
import { checkOf, edit, notes, ran, rewriteResult } from "./notes.ts";

const SUMMARY = "_summary.tsv";
const remove = (dir, ...paths) => {
  for (const path of paths) rmSync(join(dir, path), { recursive: true });
};
const emptyResult = (dir) => writeFileSync(join(dir, "result.json"), "");

const DAMAGE = {
  "an empty result": emptyResult,
  "no result": (dir) => remove(dir, "result.json"),
  "a result turned green": (dir) => edit(dir, "result.json", (text) => text.replaceAll('"failed"', '"passed"')),
  "no seal": (dir) => remove(dir, "SHA256SUMS"),
  "no evidence of the feature": (dir) => remove(dir, "a"),
  "no summary": (dir) => remove(dir, SUMMARY),
  "a summary that lost a line": (dir) => edit(dir, SUMMARY, (text) => text.replace(/^a\t.*\n/, "")),
  "a summary with another time": (dir) => edit(dir, SUMMARY, (text) => text.replace(/\[\d+/, "[1")),
  "a summary with another checkout": (dir) => edit(dir, SUMMARY, (text) => text.replace("my product", "other")),
  "nothing but the folder": (dir) => remove(dir, ...readdirSync(dir)),
  "a newer format": (dir) => rewriteResult(dir, (result) => ({ ...result, format: 2 })),
  "claims of another shape": (dir) =>
    rewriteResult(dir, (result) => ({ ...result, features: [{ ...result.features[0], claims: [null] }] })),
};

t.test("a damaged red run, behind a later run of another feature", async (t) => {
  const product = notes(t);
  const green = await product.verify("run");
  product.fail("a");
  const { evidence: red } = await product.verify("run", "a");
  await product.verify("run", "b");
  const whole = join(product.base, "whole");
  cpSync(red, whole, { recursive: true, preserveTimestamps: true });
  for (const [what, damage] of Object.entries(DAMAGE)) {
    damage(red);
    const { rows, leftOut } = await product.json("status", "add");
    t.equal(rows[0].counts, "unproven", what);
    t.match(leftOut, [red], what);
    rmSync(red, { recursive: true });
    cpSync(whole, red, { recursive: true, preserveTimestamps: true });
  }

  emptyResult(red);
  t.same(await product.counts(), ["unproven", "proven"]);
  t.match((await product.json("prime")).health, { level: "needs attention", problems: [red] });
  t.match((await product.json("record", green.evidence)).left, [{ feature: "a", why: red }]);
  product.mend("a");
  const reuse = await product.verify("run", "--reuse", "--baseline", green.evidence);
  t.same(ran(reuse), ["a"]);
  t.match(reuse.stdout, red);
  t.match(await product.json("status"), { counts: { proven: 4 }, leftOut: { length: 0 } });
});

t.test("a damaged latest run does not hand its place to an older one", async (t) => {
  const product = notes(t);
  await product.verify("run");
  product.fail("a");
  const { evidence: red } = await product.verify("run");
  emptyResult(red);
  for (const command of ["verdict", "report", "record"])
    t.match(await product.verify(command), { status: 2, stderr: red }, command);
  t.match(await product.verify("audit"), { status: 1, stdout: "result.json was changed" });
  t.same(ran(await product.verify("run", "--failed")), ["a", "b"]);
});

t.test("a killed run hides the passes of what it had begun, and clean does not bring them back", async (t) => {
  const wait = `if [ -e "$VERIFY_ROOT/../fail-wait" ]; then
  touch "$VERIFY_ROOT/../waiting"
  while [ -e "$VERIFY_ROOT/../fail-wait" ]; do sleep 0.05; done
fi`;
  const product = notes(t, { checks: { "b.sh": checkOf("b", "list", wait) } });
  await product.verify("run");
  product.fail("a", "wait");
  const killed = product.start(["run", "--jobs", "1"]);
  await until("a to fail", () => killed.output().includes("a failed") && existsSync(join(product.base, "waiting")));
  killed.child.kill("SIGKILL");
  product.mend("wait");
  await killed.done;
  t.match((await product.json("status")).leftOut, [/nothing is known of a.*killed/]);
  t.same(await product.counts(), ["unproven", "unproven"]);

  // A later run, which is kept in its place unless the killed one is known to matter.
  await product.verify("run", "b", "--changed");
  await product.verify("clean", "--keep-last", "1");
  t.same(await product.counts(), ["unproven", "proven"]);
});

t.test("clean --older-than does not remove a red run from over a green one that stays", async (t) => {
  const product = notes(t);
  await product.verify("run");
  product.fail("a");
  utimesSync((await product.verify("run")).evidence, 0, 0);
  await product.verify("clean", "--older-than", "1");
  t.same(await product.counts(), ["broken", "proven"]);
});

t.test("what is no run of this checkout, or was swept long ago, proves nothing and hides nothing", async (t) => {
  const [product, other] = [notes(t), notes(t)];
  product.fail("a");
  const runs = dirname((await product.verify("run")).evidence);
  const { evidence } = await other.verify("run");
  cpSync(evidence, join(runs, basename(evidence)), { recursive: true });
  mkdirSync(join(runs, "notes/b"), { recursive: true });
  mkdirSync(join(runs, "20200101T000000Z-nocommit-99999999"));
  writeFileSync(join(runs, "stray.txt"), "");
  t.same(await product.counts(), ["broken", "proven"]);
  const { stdout } = await product.verify("status");
  t.match(stdout, `${basename(evidence)}: it is a run of another checkout`);
  t.match(stdout, "notes: it is not the folder of a run");
  t.match((await product.verify("verdict")).stdout, "2 broken");
});
