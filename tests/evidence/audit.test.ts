import { execFileSync } from "node:child_process";
import { appendFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { suiteOf } from "../support/verify.ts";

const CHECK = 'echo kept >"$VERIFY_KEEP/a note"; echo "ok - it runs"';

t.test("audit names each changed, missing and added file", async (t) => {
  const product = suiteOf(t, { "one.sh": CHECK });
  t.match(await product.verify("audit"), { status: 0, stdout: "warn - this checkout has no finished run" });
  const archive = join(product.base, "run.tgz");
  const { evidence } = await product.verify("run", "--archive", archive);
  t.match(execFileSync("sha256sum", ["-c", "SHA256SUMS"], { cwd: evidence, encoding: "utf8" }), "one/a note: OK");
  t.match(await product.verify("audit"), {
    status: 0,
    stdout: /^ok - seal of .*\nok - ledger: .*\n# audit: no problem\n$/,
  });

  appendFileSync(join(evidence, "one/transcript.txt"), "ok - and more\n");
  rmSync(join(evidence, "one/a note"));
  writeFileSync(join(evidence, ".hidden"), "");
  symlinkSync("run.log", join(evidence, "one/link"));
  const { status, stdout } = await product.verify("audit", "--json");
  t.equal(status, 1);
  t.same(
    JSON.parse(stdout)
      .findings.flatMap(({ level, text }) => (level === "not ok" ? text.split(": ")[1] : []))
      .sort(),
    [".hidden was added", "one/a note is missing", "one/link was added", "one/transcript.txt was changed"],
  );
  t.equal((await product.verify("audit", archive)).status, 0, "the archive is still whole");
});

t.test("a damaged latest run does not hand its place to an older one", async (t) => {
  const product = suiteOf(t, { "one.sh": CHECK });
  await product.verify("run");
  const { evidence } = await product.verify("run");
  writeFileSync(join(evidence, "result.json"), "{");
  t.match(await product.verify("audit"), { status: 1, stdout: "result.json was changed" });
  rmSync(join(evidence, "SHA256SUMS"));
  t.match(await product.verify("audit"), { status: 1, stdout: "SHA256SUMS is missing" });
  t.equal((await product.verify("record")).status, 2);
});

t.test("a result written by hand is not recorded", async (t) => {
  const product = suiteOf(t, { "one.sh": CHECK });
  const run = await product.verify("run");
  product.write({ "../by-hand/result.json": run.result() });
  const ledger = product.read("behaviors.tsv");
  t.match(await product.verify("record", "../by-hand/result.json"), { status: 2, stderr: "SHA256SUMS is missing" });
  t.equal(product.read("behaviors.tsv"), ledger);
});
