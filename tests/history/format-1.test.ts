// What the first release wrote still opens whole. The fixtures are its own output, and are never edited.
import { cpSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import t from "tap";
import { ROOT, workspace } from "../support/verify.ts";
import { edit, ran, rewriteResult } from "./notes.ts";

const FIXTURES = join(ROOT, "tests/fixtures/format-1");
const [RUN, ARCHIVE] = [join(FIXTURES, "run"), join(FIXTURES, "run.tgz")];
const VERDICT = "proven 4 of 6 behaviors; 0 unproven; 2 broken; 0 blocked here";

function stored(t) {
  const product = workspace(t);
  cpSync(join(FIXTURES, "product"), product.dir, { recursive: true });
  product.commit();
  return { ...product, json: async (...args) => JSON.parse((await product.verify(...args, "--json")).stdout) };
}

/** Makes the stored run one of this checkout's, beside `other`. Only where it ran and when are changed. */
function adopt(product, other) {
  const dir = join(dirname(other), "20200101T000000Z-fa9e469-19016");
  cpSync(RUN, dir, { recursive: true });
  rewriteResult(dir, (result) => ({
    ...result,
    startedAt: "2020-01-01T00:00:00.000Z",
    checkout: { ...result.checkout, root: product.dir },
    suite: { ...result.suite, root: product.dir },
  }));
  return dir;
}

t.test("the folder and the archive give their verdict and their reports, and pass the audit", async (t) => {
  const product = stored(t);
  for (const run of [RUN, ARCHIVE]) {
    const verdict = await product.verify("verdict", run, "--min-proven", "4");
    t.same([verdict.status, verdict.lines[0], verdict.stderr], [0, VERDICT, ""]);
    t.match(await product.verify("audit", run), { status: 0, stdout: /2 recorded rows.*\n# audit: no problem/ });
  }
  for (const format of ["html", "junit", "tap", "markdown", "json"])
    t.match(
      await product.verify("report", ARCHIVE, "--format", format),
      { status: 0, stdout: "the notes are shared" },
      format,
    );
});

t.test("the lock holds, until a file that its session used is edited", async (t) => {
  const product = stored(t);
  t.match((await product.json("status", "--fresh")).counts, { proven: 2, stale: 0 });
  edit(product.dir, "lib/notes.sh", (text) => `${text}# edited\n`);
  t.same((await product.json("status", "save")).rows[0].stale, ["lib/notes.sh"]);
});

t.test("the run stands as a checkout's own, the handoff is read, and nothing is reused", async (t) => {
  const product = stored(t);
  const { evidence } = await product.verify("run", "show");
  const dir = adopt(product, evidence);
  rmSync(evidence, { recursive: true });
  const { lines } = await product.verify("status");
  t.same([lines[0], lines.at(-2)], [`# by the run in ${dir}`, VERDICT]);
  t.equal((await product.verify("verdict")).lines[0], VERDICT);

  cpSync(join(FIXTURES, "handoff.json"), join(product.dir, ".git/verify/handoff.json"));
  const { handoff } = await product.json("prime");
  t.equal(handoff.next, "Mend bin/share");
  t.match(handoff.claims.slice(3), [
    { claim: "share failed", state: "holds" },
    { claim: "show passed", state: "holds" },
    { claim: "talk passed", state: "holds" },
    { claim: "approval: push to origin", state: "void" },
  ]);

  const reuse = await product.verify("run", "--reuse", "--allow-broken");
  t.same([reuse.status, ran(reuse)], [0, ["share", "show", "talk"]]);
  t.match(reuse.stdout, "# show runs: the evidence of its last run does not tell what it used");
});

t.test("nothing is reused from it as a baseline", async (t) => {
  t.same(ran(await stored(t).verify("run", "--reuse", "--baseline", ARCHIVE)), ["share", "show", "talk"]);
});

t.test("a fresh copy of its folder is not later than a failure since", async (t) => {
  const product = stored(t);
  edit(product.dir, "bin/show", (text) => text.replace("\n", "\nexit 1\n"));
  adopt(product, (await product.verify("run", "show")).evidence);
  t.equal((await product.json("status", "show")).rows[0].counts, "broken");
});
