// Every command that goes by the standing gives the same answer about the same code.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { until } from "../support/verify.ts";
import { BROKEN, checkOf, notes, ran, WORKS } from "./notes.ts";

function premise(product, probe) {
  const file = join(product.base, "plan.json");
  writeFileSync(file, JSON.stringify([{ premise: "It works.", ...probe }]));
  return product.json("premise", file).then(({ premises }) => premises[0].verdict);
}

t.test("a failure outlives a run of another feature, for every command", async (t) => {
  const product = notes(t);
  product.fail("a");
  await product.verify("run", "a");
  await product.verify("run", "b");
  const [status, prime] = [await product.json("status"), await product.json("prime")];
  t.match(status.counts, { proven: 2, broken: 2 });
  t.same(prime.counts, status.counts);
  t.match(prime.health, { level: "critical", problems: [/^a failed and broke the proof of add/] });
  t.equal((await product.json("next", "--peek")).prompt, "unblock");
  t.match((await product.verify("handoff", "--next", "Go on")).stdout, /^passed: b\nfailed: a /m);
  t.equal(await premise(product, { feature: "a" }), "refuted");
  t.equal(await premise(product, { row: "list", status: "proven" }), "confirmed");
  t.match((await product.json("record")).left, [{ feature: "a", why: /did not pass/ }]);
  t.same(ran(await product.verify("run", "--failed")), ["a"]);
  t.same(ran(await product.verify("run", "--changed")), ["a"]);
});

t.test("--failed runs the failure that is left when another was mended", async (t) => {
  const product = notes(t);
  product.write({ "bin/add": BROKEN, "bin/list": BROKEN });
  await product.verify("run");
  product.write({ "bin/add": WORKS });
  t.equal((await product.verify("run", "a")).status, 0);
  product.write({ "bin/list": WORKS });
  t.same(ran(await product.verify("run", "--failed")), ["b"]);
  t.match(await product.verify("run", "--failed"), { status: 2, stderr: /nothing to run/ });
});

t.test("neither a run of nothing nor a sabotage is the latest run, nor pushes it out", async (t) => {
  const product = notes(t);
  const green = await product.verify("run");
  t.same(ran(await product.verify("run", "--changed")), []);
  t.equal((await product.verify("sabotage", "a")).status, 0);
  await product.verify("clean", "--keep-last", "1");
  t.ok(existsSync(green.evidence));
  t.match((await product.verify("verdict")).stdout, "proven 4 of 4");
  t.equal((await product.json("audit")).run, green.evidence);
  t.equal((await product.verify("record")).status, 0);
});

t.test("an edit outdates only the feature that ran the script, for every command", async (t) => {
  const product = notes(t);
  await product.verify("run");
  await product.verify("handoff", "--next", "Go on");
  product.write({ "bin/list": `${WORKS}# edited\n` });
  const prime = await product.json("prime");
  t.match(prime.handoff.claims.slice(-2), [
    { claim: "a passed", state: "holds" },
    { claim: "b passed", state: "stale", now: /bin\/list changed/ },
  ]);
  t.same(prime.rerun, ["verify run b"]);
  t.same(await product.counts(), ["proven", "unproven"]);
  t.match((await product.json("record")).left, [{ feature: "b", why: /bin\/list changed/ }]);
  t.same((await product.json("handoff", "--next", "Go on")).notRun, ["b"]);
  t.same(ran(await product.verify("run", "--changed")), ["b"]);
});

t.test("a passed variable is an input", async (t) => {
  const checks = { "a.sh": `${checkOf("a", "add")}\nclaim "the mode is old" test "$MODE" = old` };
  const product = notes(t, { checks, config: { env: { pass: ["MODE"] } } });
  product.env.MODE = "old";
  await product.verify("run");
  await product.verify("handoff", "--next", "Go on");
  product.env.MODE = "new";
  t.match((await product.verify("status")).stdout, "# a is outdated: the variable MODE changed\n");
  t.match((await product.verify("prime")).stdout, "stale - a passed; the environment has changed since");
  t.match(await product.verify("record"), { status: 2, stderr: /the variable MODE changed/ });
  const changed = await product.verify("run", "--changed");
  t.equal(changed.status, 1);
  t.equal(changed.feature("a").outcome, "failed");
});

t.test("a pass after a failure on the same inputs stands as flaky, until three passes or an edit", async (t) => {
  const product = notes(t, { proven: false });
  const stands = async () => (await product.json("status", "a")).features[0].outcome;
  const failThenPass = async () => {
    product.fail("a");
    await product.verify("run", "a");
    product.mend("a");
    return product.verify("run", "a");
  };
  const pass = await failThenPass();
  t.match(pass, { status: 0, stdout: /a stands as flaky/ });
  t.notMatch(pass.stdout, "could now be recorded");
  t.match(await product.verify("record"), { status: 2, stderr: /a: it is flaky/ });
  t.match(await product.verify("record", pass.evidence), { status: 2, stderr: /a: it is flaky/ });
  t.match((await product.json("prime")).health.problems, [/^a was flaky/]);
  t.equal(await premise(product, { feature: "a" }), "refuted");

  const twice = await product.verify("run", "--failed", "--repeat", "2");
  t.same([twice.status, ran(twice), await stands()], [0, ["a"], "flaky"]);
  await product.verify("run", "a", "--repeat", "3");
  t.equal(await stands(), "passed");

  await failThenPass();
  product.write({ "bin/list": `${WORKS}# no input of a\n` });
  t.same(ran(await product.verify("run", "a", "--reuse")), ["a"]);
  t.equal(await stands(), "flaky");
  product.write({ "bin/add": `${WORKS}# mended\n` });
  await product.verify("run", "a");
  t.equal((await product.verify("record")).status, 0);
  t.equal(product.cell("add"), "proven");
});

/** Starts a run whose check of `a` waits until it is let go. */
async function heldRun(t) {
  const hold = `if [ -e "$VERIFY_ROOT/../hold" ]; then
  mv "$VERIFY_ROOT/../hold" "$VERIFY_ROOT/../held"
  while [ -e "$VERIFY_ROOT/../held" ]; do sleep 0.05; done
fi`;
  const product = notes(t, { checks: { "a.sh": checkOf("a", "add", hold) } });
  writeFileSync(join(product.base, "hold"), "");
  const slow = product.start(["run", "a"]);
  t.teardown(() => slow.child.kill());
  await until("the check", () => existsSync(join(product.base, "held")));
  const letGo = () => {
    rmSync(join(product.base, "held"));
    return slow.done;
  };
  return { product, letGo };
}

t.test("two runs at once both finish and both count", async (t) => {
  const { product, letGo } = await heldRun(t);
  t.equal((await product.verify("run", "b")).status, 0);
  t.same((await product.json("status")).leftOut, [], "a run that is going is not damaged");
  await product.verify("clean", "--keep-last", "1");
  t.equal((await letGo()).status, 0);
  t.same(await product.counts(), ["proven", "proven"]);
});

t.test("a pass that ends later does not bury a failure of the meantime", async (t) => {
  const { product, letGo } = await heldRun(t);
  product.fail("a");
  t.equal((await product.verify("run", "a")).status, 1);
  product.mend("a");
  t.equal((await letGo()).status, 0);
  t.equal((await product.json("status", "a")).features[0].outcome, "flaky");
});

t.test("a failure is the latest result though the clock was set back", async (t) => {
  const product = notes(t);
  const clock = join(product.base, "clock.cjs");
  writeFileSync(
    clock,
    `globalThis.Date = class extends Date {
      constructor(...given) { given.length > 0 ? super(...given) : super(Date.now()); }
      static now() { return super.now() + 3_600_000; }
    };`,
  );
  const ahead = await product.verifyWith({ under: ["sh", "-c", 'n=$1; shift; exec "$n" -r "$0" "$@"', clock] }, "run");
  product.fail("a");
  const red = await product.verify("run", "a");
  t.ok(ahead.result().startedAt > red.result().startedAt);
  t.same(await product.counts(), ["broken", "proven"]);
});

t.test("--changed says so when its ref is a feature", async (t) => {
  t.match(await notes(t).verify("run", "--changed", "a"), {
    status: 2,
    stderr: /a is a feature.*verify run a --changed/,
  });
});

t.test("a run that only skipped leaves the latest run in its place, while the code is the same", async (t) => {
  const product = notes(t, { checks: { "c.sh": "# needs: no-such-program\nexit 1" } });
  await product.verify("run");
  t.same((await product.verify("run", "--changed")).feature("c").outcome, "skipped");
  t.match((await product.verify("verdict")).lines[0], "proven 4 of 5");
  product.write({ "bin/add": `${WORKS}# edited\n` });
  await product.verify("run", "c");
  t.match(await product.verify("verdict"), { status: 0, stdout: "proven 0 of 5" });
});
