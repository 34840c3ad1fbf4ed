// What was shown of other code, or of another promise, is not recorded and meets no gate.
import { join } from "node:path";
import t from "tap";
import { BROKEN, checkOf, notes, ran, WORKS } from "./notes.ts";

t.test("a row that another feature fails on the same code is not recorded, nor while that one is flaky", async (t) => {
  const product = notes(t, { proven: false, checks: { "b.sh": checkOf("b", "add") } });
  product.fail("b");
  await product.verify("run", "b");
  const green = await product.verify("run", "a");
  t.match((await product.verify("record")).stdout, "the row add is failed by a claim of b on the same code");
  await product.verify("record", green.evidence);
  t.same([product.cell("add"), product.cell("feature-a")], ["unproven", "proven"]);

  product.mend("b");
  await product.verify("run");
  t.match((await product.verify("record")).stdout, "the row add is also named by b, which is flaky");
  t.equal(product.cell("add"), "unproven");
  t.not((await product.json("status", "add")).rows[0].next, "`verify record`");
});

t.test("an older pass is not recorded by name over a later failure", async (t) => {
  const product = notes(t, { proven: false });
  const green = await product.verify("run", "a");
  product.fail("a");
  await product.verify("run", "a");
  t.match(await product.verify("record", green.evidence), {
    status: 2,
    stderr: /it stands as failed on the same code/,
  });
});

t.test("a row that was reworded after the run is not recorded, even through --reuse", async (t) => {
  const product = notes(t, { proven: false });
  await product.verify("run");
  product.write({ "behaviors.tsv": product.read("behaviors.tsv").replace("The behavior add holds", "It never fails") });
  await product.verify("run", "--reuse");
  t.match((await product.verify("record")).stdout, "the row add was reworded, and that run did not see it");
  t.same([product.cell("add"), product.cell("list")], ["unproven", "proven"]);
  await product.verify("run", "a");
  await product.verify("record");
  t.equal(product.cell("add"), "proven");
});

t.test("a gate is not met by a run of other code, or of another product", async (t) => {
  const [product, other] = [notes(t), notes(t)];
  const archive = join(product.base, "old.tgz");
  await product.verify("run", "--archive", archive);
  t.equal((await product.verify("verdict", archive, "--min-proven", "2")).status, 0);
  product.write({ "bin/add": BROKEN });
  other.write({ "bin/add": `${WORKS}# another product\n` });
  for (const each of [product, other])
    t.match(await each.verify("verdict", archive, "--min-proven", "2"), { status: 1, stdout: /not met by other code/ });
  t.equal((await product.verify("verdict", archive)).status, 0, "without a gate it is only read");
});

const MEND = `if [ -e "$VERIFY_ROOT/../fail-mend" ]; then printf '#!/usr/bin/env bash\\necho done\\n' >"$VERIFY_ROOT/bin/add"; fi`;

t.test("a check that overwrites a broken script proves nothing", async (t) => {
  const product = notes(t, { checks: { "a.sh": checkOf("a", "add", MEND) } });
  product.write({ "bin/add": BROKEN });
  product.fail("mend");
  t.match(await product.verify("run", "a", "--min-proven", "2"), { status: 1, stdout: /^proven 0 of 4/m });
  t.same(await product.counts(), ["unproven", "unproven"]);
});

t.test("a script that was mended for the run and put back is not recorded, and its failure still stands", async (t) => {
  const putBack = `printf '#!/usr/bin/env bash\\nexit 1\\n' >"$VERIFY_ROOT/bin/add"`;
  const check = `${checkOf("a", "add", MEND)}\nif [ -e "$VERIFY_ROOT/../fail-mend" ]; then ${putBack}; fi`;
  const product = notes(t, { proven: false, checks: { "a.sh": check } });
  product.write({ "bin/add": BROKEN });
  await product.verify("run", "a");
  product.fail("mend");
  const spoiled = await product.verify("run", "a");
  t.equal(spoiled.feature("a").outcome, "passed");
  t.equal(product.read("bin/add"), BROKEN);
  t.equal((await product.verify("record")).status, 2);
  t.equal((await product.verify("record", spoiled.evidence)).status, 2);
  t.same(await product.counts(), ["broken", "unproven"]);
  product.mend("mend");
  t.same(ran(await product.verify("run", "--failed")), ["a"]);
});

t.test("a run of a few features is comparable with a whole baseline under --reuse", async (t) => {
  const product = notes(t);
  const { evidence } = await product.verify("run");
  t.match(await product.verify("run", "a", "--baseline", evidence), {
    status: 1,
    stdout: /no longer proven.*with --reuse/,
  });
  t.equal((await product.verify("run", "a", "--reuse", "--baseline", evidence)).status, 0);
});
