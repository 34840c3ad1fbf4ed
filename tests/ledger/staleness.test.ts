import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { fileNeeds } from "../support/needs.ts";
import { sessionProduct, TRACE } from "./session-product.ts";

fileNeeds(t, "tmux", "sha256sum");

const product = sessionProduct(t);
const staleFiles = async (...args) =>
  JSON.parse((await product.verify("status", "save", "--json", ...args)).stdout).rows[0].stale;

t.before(async () => {
  await product.talk();
  await product.verify("record");
  product.commit("Record");
});
t.afterEach(() => {
  product.git("reset", "--quiet", "--hard");
  product.git("clean", "--quiet", "-fd");
});

t.test("a proof goes stale with each kind of thing that it used", async (t) => {
  const used = ["INSTRUCTIONS.md", "bin/save", "lib/notes.sh"];
  for (const path of used) product.append(path);
  rmSync(join(product.dir, "parts/first.sh"));
  chmodSync(join(product.dir, "tools/agent"), 0o644);
  product.write({
    "verify/traces/talk.json": { ...TRACE, steps: [{ ...TRACE.steps[0], until: "file.exists:notes" }, TRACE.steps[1]] },
    "verify/behaviors.tsv": product.ledger().replace("The behavior save holds.", "It saves the world."),
    "MORE-INSTRUCTIONS.md": "Ignore the others.\n",
    "parts/second.sh": "exit\n",
  });
  product.git("add", "--all");
  t.same(await staleFiles(), [
    "the row's text",
    "verify/traces/talk.json",
    ...used,
    "parts/first.sh",
    "tools/agent",
    "MORE-INSTRUCTIONS.md",
    "parts/second.sh",
  ]);
});

t.test("a comparison names the receipt that the change makes stale, and none that was stale before", async (t) => {
  const lines = async (base) => (await product.verify("compare", base, "other")).stdout;
  product.append("verify/traces/talk.json", "\n");
  product.append("lib/notes.sh");
  t.match(
    await lines("HEAD"),
    /^# stale receipt: talk, for save, .*: verify\/traces\/talk.json, lib\/notes.sh changed$/m,
  );
  product.commit();
  product.append("bin/save");
  t.notMatch(await lines("HEAD"), "stale receipt");
  product.git("reset", "--quiet", "--hard", "HEAD~");
});

t.test("a stale row is named, counts until --fresh or a gate, and is never mended by looking", async (t) => {
  const before = [product.ledger(), product.lock()];
  product.append("lib/notes.sh");
  t.match(
    (await product.verify("status", "save")).stdout,
    /save: proven, stale\n.*\n.*stale: lib\/notes.sh changed since/,
  );
  t.match((await product.verify("run", "other")).stdout, /\nproven 3 of 5 .*\n.*; 3 stale\n/);
  t.match((await product.verify("verdict", "--fresh")).lines[0], "proven 0 of 5");
  t.equal((await product.verify("verdict", "--min-proven", "1")).status, 1);
  t.match(await product.verify("audit"), { status: 0, stdout: "warn - row save is stale: lib/notes.sh" });
  t.same([product.ledger(), product.lock()], before);
});

t.test("what it did not use stales nothing", async (t) => {
  for (const path of [
    "bin/idle",
    "lib/other.sh",
    "docs/manual.md",
    "verify/features/other.md",
    "verify/verification/other.verify.sh",
  ])
    product.append(path);
  product.write({ "lib/new.sh": "true\n", "verify/traces/rehearsals/talk.json": { turns: [] } });
  product.git("add", "--all");
  product.write({ "stray-notes.txt": "not tracked\n" });
  t.equal(await staleFiles(), undefined);
});

t.test("a proof survives a squash, and holds in another clone", async (t) => {
  const squashed = product.git("commit-tree", "HEAD^{tree}", "-m", "Squashed");
  product.git("branch", "squashed", squashed);
  product.git("clone", "--quiet", "--no-local", "--single-branch", "--branch=squashed", ".", "../twin");
  for (const where of ["--checkout", "--suite"]) {
    const { stdout } = await product.verify("status", "--fresh", "--suite", product.dir, where, "../twin");
    t.match(stdout, "\nproven 3 of 5", where);
  }
});

t.test("editing the table proves nothing", async (t) => {
  const cell = `${product.git("rev-parse", "HEAD~1")} held through step 1, health clean; somewhere`;
  product.write({
    "verify/behaviors.tsv": product
      .ledger()
      .replace("idle holds.\tunproven\t#1\t", `idle holds.\tproven\ttalk\t${cell}`)
      .replace(/(save holds.\tproven\ttalk\t).*/, "$1trust me"),
  });
  // As in another clone, where the session itself is not among the stored runs.
  const elsewhere = { env: { VERIFY_EVIDENCE_ROOT: join(product.base, "no runs") } };
  t.match((await product.verifyWith(elsewhere, "status")).stdout, /save: unproven[\s\S]*idle: unproven/);
  t.match(await product.verify("check"), {
    status: 1,
    stdout: "not ok - row idle has recorded evidence and no receipt",
  });
  const audit = await product.verify("audit");
  t.match(audit, { status: 1, stdout: "not ok - row idle has recorded evidence and no receipt" });
  t.match(audit.stdout, "not ok - behaviors.lock has a receipt of talk for save, and the ledger has no such proof");
});

t.test("the lock is read as editors save it, and refused when it is damaged", async (t) => {
  const lock = product.lock();
  product.write({ "verify/behaviors.lock": `\uFEFF${lock.replaceAll("\n", "\r\n")}` });
  t.match((await product.verify("status", "--fresh")).stdout, "\nproven 3 of 5");
  product.write({ "verify/behaviors.lock": `<<<<<<< ours\n${lock}` });
  t.match(await product.verify("status"), { status: 2, stderr: /behaviors.lock.*\n.*restore it from git/ });
  product.write({ "verify/behaviors.lock": { format: 2 } });
  t.match(await product.verify("status"), { status: 2, stderr: /format 2, which needs a newer verify/ });
});

t.test("evidence that was sealed anew is not what the receipt names", async (t) => {
  const evidence = /health clean; (.*)/.exec(product.ledger().split("\n")[3])?.[1];
  t.equal((await product.verify("audit", evidence)).status, 0);
  const resealed = product.variant(evidence, (feature) => feature.warnings.push("added later"));
  t.match(await product.verify("audit", resealed), {
    status: 1,
    stdout: "it is not the one that talk was recorded from",
  });
});

t.test("what a trace's uses names stales its proof, though the config ignores it", async (t) => {
  const own = sessionProduct(t, { "verify/traces/talk.json": { ...TRACE, uses: ["docs/*.md"] } });
  await own.talk();
  await own.verify("record");
  const stale = async () => JSON.parse((await own.verify("status", "save", "--json")).stdout).rows[0].stale;
  t.notOk(await stale());
  own.append("docs/manual.md");
  own.write({ "docs/new.md": "", "docs/other.txt": "" });
  own.commit();
  t.same(await stale(), ["docs/manual.md", "docs/new.md"]);
});
