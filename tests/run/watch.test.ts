import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { isAlive, until } from "../support/verify.ts";
import { holds, productOf } from "./reuse-product.ts";

t.jobs = 2;

/** Starts a watch. `next()` gives what it printed up to the next time that it rests. */
function watching(t, product, ...args) {
  const watch = product.start(["run", "--watch", ...args]);
  t.teardown(() => watch.child.kill("SIGINT"));
  let rests = 0;
  const rounds = () => watch.output().split("# watching for changes");
  const next = async () => {
    await until("the watch to rest", () => rounds().length > rests + 1);
    return rounds()[rests++];
  };
  return { ...watch, next };
}

t.test("it runs what a change affects, and survives a config that is invalid for a moment", async (t) => {
  const product = productOf(t);
  product.commit();
  const watch = watching(t, product);
  t.match(await watch.next(), "# --reuse: 0 of 2 features taken over");

  product.append("lib/a.sh");
  t.match(await watch.next(), /# lib\/a.sh changed\n.*# a runs: lib\/a.sh changed\n# --reuse: 1 of 2/s);
  product.write({ "verify.config.json": "{" });
  t.notMatch(await watch.next(), "verification:");
  product.write({ "verify.config.json": "{}" });
  t.match(await watch.next(), "# --reuse: 2 of 2 features taken over");

  watch.child.kill("SIGINT");
  t.match(await watch.done, { status: 130, stderr: /verify.config.json/ });
});

t.test("its own evidence and reports in the checkout start no run", async (t) => {
  const product = productOf(t);
  product.commit();
  product.env.VERIFY_EVIDENCE_ROOT = product.path("evidence");
  const watch = watching(t, product, "--junit", "junit.xml");
  await watch.next();
  product.append("bin/b");
  t.same((await watch.next()).match(/^# .* changed$/gm), ["# bin/b changed", "# b runs: bin/b changed"]);
  t.equal(watch.output().match(/^verification:/gm).length, 2);
});

t.test("INT during a run leaves no process and no home", async (t) => {
  const waits = 'sleep 600 & echo $! >"$VERIFY_ROOT/../pid.new"; mv "$VERIFY_ROOT"/../pid{.new,}; wait';
  const product = productOf(t, { "waits.sh": `${holds("true")}\n${waits}` });
  const watch = watching(t, product);
  const pidFile = join(product.base, "pid");
  await until("the check to start its child", () => existsSync(pidFile));
  watch.child.kill("SIGINT");
  t.equal((await watch.done).status, 130);
  t.notOk(isAlive(readFileSync(pidFile, "utf8")));
  t.same(readdirSync(product.tmp), []);
});

t.test("it refuses to spend tokens at every change", async (t) => {
  const run = await productOf(t).verifyWith({ env: { VERIFY_REAL_SESSION: "1" } }, "run", "--watch");
  t.match(run, { status: 2, stderr: "would spend tokens" });
});
