import { rmSync } from "node:fs";
import t from "tap";
import { suiteOf } from "../support/verify.ts";
import { guided, snapshot } from "./support.ts";

const states = ({ handoff }) =>
  handoff.claims.map(({ state, claim }) => `${state} ${claim.split(/[ :]/)[0]}`).join(", ");

t.test("the summary says what ran, failed, was skipped and was never run", async (t) => {
  const product = guided(t, { checks: { "c.sh": "# needs: no-such-tool\necho 'ok - x'", "d.sh": "echo 'ok - x'" } });
  product.write({ "two.txt": "no" });
  const { evidence } = await product.verify("run", "a", "b", "c");
  const { lines } = await product.verify("handoff", "--next", "Mend b\nnext: forged", "--approval", "push to origin");
  t.same(
    lines.filter((line) => !/^[ #]/.test(line)),
    [
      `on: main at ${product.git("rev-parse", "--short=7", "HEAD")}`,
      "changed: two.txt",
      "passed: a",
      "failed: b (two fails)",
      "skipped: c (needs no-such-tool)",
      "not run on this code: d",
      `evidence: ${evidence}`,
      "health: critical",
      "pending approval: push to origin",
      "next: Mend b next: forged",
    ],
  );
  t.equal(product.git("status", "--porcelain", "--ignored"), " M two.txt");
  for (const flags of [[], ["--next", " "], ["--next", "a", "--next", "b"]])
    t.match(await product.verify("handoff", ...flags), { status: 2, stderr: "the one next action" });
});

t.test("prime marks what has gone stale, and writes nothing", async (t) => {
  const product = guided(t);
  t.match(await product.verify("prime"), {
    status: 0,
    stdout: /handoff: none\nnext: prove the unproven row feature-a/,
  });
  product.write({ "draft.txt": "first" });
  await product.verify("run");
  await product.verify("handoff", "--next", "Open the pull request", "--approval", "push to origin");
  const before = snapshot(product.base);
  t.match(await product.verify("prime"), {
    status: 0,
    stdout: /pending - approval: push to origin\nnext: Open the pull request\n$/,
  });
  t.same(snapshot(product.base), before);

  product.write({ "draft.txt": "second" });
  t.match(await product.verify("prime"), { status: 1, stdout: /^rerun: verify run a b$/m });
  t.equal(
    states(await product.json("prime")),
    "holds branch, holds commit, stale diff, stale a, stale b, void approval",
  );
  await product.verify("run");
  const renewed = await product.json("prime");
  t.equal(states(renewed), "holds branch, holds commit, stale diff, holds a, holds b, void approval");
  t.equal(renewed.next, "if it still applies: Open the pull request");
  await product.verify("handoff", "--clear");
  t.equal((await product.verify("prime")).status, 0);
});

t.test("an approval does not outlive its commit, its branch or the ledger", async (t) => {
  const product = guided(t);
  await product.verify("run", "a");
  const after = async (change) => {
    await product.verify("handoff", "--next", "Go on", "--approval", "merge");
    await change();
    return states(await product.json("prime"));
  };
  t.equal(await after(() => product.commit()), "holds branch, stale commit, holds diff, holds a, void approval");
  t.equal(
    await after(() => product.git("switch", "-c", "other")),
    "stale branch, holds commit, holds diff, holds a, void approval",
  );
  t.equal(
    await after(() => product.verify("mark", "two", "unproven", "--ref", "#2")),
    "holds branch, holds commit, stale diff, holds a, void approval",
  );
  t.equal(
    await after(() => rmSync(product.evidenceRoot, { recursive: true })),
    "holds branch, holds commit, holds diff, stale a, pending approval",
  );
  product.write({ ".git/verify/handoff.json": "{" });
  t.match(await product.verify("prime"), { status: 2, stderr: "is damaged" });
});

t.test("a plain folder is compared by its files", async (t) => {
  const product = suiteOf(t, {});
  await product.verify("handoff", "--next", "Go on", "--approval", "publish");
  t.equal((await product.verify("prime")).status, 0);
  product.write({ "new.txt": "" });
  t.match(await product.verify("prime"), { status: 1, stdout: "void - approval: publish; the files changed" });
});
