import { appendFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { row, suiteOf, writeFiles } from "../support/verify.ts";

const script = (line) => `#!/usr/bin/env bash\n${line}\n`;
const drives = (name) =>
  `"$VERIFY_ROOT/bin/${name}" && echo "ok - it works [rows: ${name}]" || echo "not ok - it fails [rows: ${name}]"`;

function productOf(t, checks = {}, rows: string[] = []) {
  const product = suiteOf(
    t,
    { "a.sh": drives("a"), "b.sh": drives("b"), ...checks },
    {
      rows: [row("a", "unproven", "#1", "bin:a"), row("b", "unproven", "#1", "bin:b"), ...rows],
      config: { ignore: ["docs/**"] },
      files: {
        "bin/a": script('. "$(dirname "$0")/../lib/a.sh"'),
        "bin/b": script("true"),
        "lib/a.sh": "true\n",
        "settings.toml": "",
        "docs/manual.md": "",
      },
    },
  );
  const append = (path, text = "# changed\n") => appendFileSync(join(product.dir, path), text);
  const selected = async (...args) =>
    (await product.verify("run", "--changed", ...args)).result().features.map(({ name }) => name);
  return { ...product, append, selected };
}

t.test("only the features that used a changed file run", async (t) => {
  const product = productOf(t);
  product.commit();
  t.same(await product.selected(), ["a", "b"], "with no earlier run, all");
  product.append("docs/manual.md");
  const none = await product.verify("run", "--changed");
  t.match(none, { status: 0, stdout: /0 of 2 features can be affected[\s\S]*verification: 0 passed/ });
  product.append("lib/a.sh");
  t.match((await product.verify("run", "--changed")).stdout, /^# a runs: lib\/a.sh changed\n# --changed: 1 of 2/m);
  product.commit();
  t.same(await product.selected(), [], "each feature goes by its own last run");
  t.same(await product.selected("HEAD~1"), ["a"], "a change since REF counts though it has been run");
  product.append("verification/b.verify.sh");
  product.commit();
  t.same(await product.selected("HEAD"), ["b"], "and so does a change since the last run that REF has too");
  t.match(await product.verify("run", "--changed", "nowhere"), { status: 2, stderr: /has no commit "nowhere"/ });
});

t.test("a script that has come to call another is not judged by its past", async (t) => {
  const product = productOf(t);
  product.commit();
  await product.verify("run");
  product.append("bin/a", '"$(dirname "$0")/b"\n');
  product.commit();
  product.append("bin/b", "exit 1\n");
  t.match((await product.verify("run", "--changed")).stdout, "verification: 0 passed, 2 failed");
});

t.test("what every feature may depend on selects them all, also in a plain folder", async (t) => {
  const product = productOf(t);
  await product.verify("run");
  for (const path of ["settings.toml", "verification/support.sh", "stand-ins/tool", "verify.config.json"]) {
    product.write({ [path]: "{}" });
    t.same(await product.selected(), ["a", "b"], path);
  }
  rmSync(join(product.dir, "lib/a.sh"));
  t.same(await product.selected(), ["a"], "a file that is gone has changed");
});

t.test("a feature that failed, skipped or ran unseen is run; a known defect only when affected", async (t) => {
  const checks = {
    "fails.sh": 'echo "not ok - it fails"',
    "skips.sh": "exit 77",
    "unseen.sh": 'env -i true; echo "ok - it ran"',
    "known.sh": 'echo "not ok - as expected [rows: defect]"',
  };
  const product = productOf(t, checks, [row("defect", "broken")]);
  product.commit();
  await product.verify("run");
  product.append("bin/b");
  const run = await product.verify("run", "--changed");
  t.same(
    run.result().features.map(({ name }) => name),
    ["b", "fails", "skips", "unseen"],
  );
  t.match(run.stdout, "# red on known defects last time, and not affected: known");
});

t.test("the suite may be kept apart, and damaged evidence is doubt", async (t) => {
  const product = productOf(t);
  const apart = join(product.base, "suite");
  writeFiles(apart, { ".keep": "" });
  for (const name of ["verify.config.json", "behaviors.tsv", "features", "verification"])
    renameSync(join(product.dir, name), join(apart, name));
  const where = ["--suite", apart, "--checkout", product.dir];
  product.commit();
  const { evidence } = await product.verify("run", ...where);
  product.append("bin/b");
  t.same(await product.selected("HEAD", ...where), ["b"]);
  appendFileSync(join(evidence, "files.json"), " ");
  t.same(await product.selected("HEAD", ...where), ["a", "b"]);
});

t.test("a merged run tells what ran, as its shards did", async (t) => {
  const product = productOf(t);
  product.commit();
  const shards = await Promise.all(["1/2", "2/2"].map((shard) => product.verify("run", "--shard", shard)));
  t.equal((await product.verify("merge", ...shards.map(({ evidence }) => evidence))).status, 0);
  product.append("bin/b");
  t.same(await product.selected(), ["b"]);
});

t.test("a script that is handed to another shell in a variable is doubt", async (t) => {
  const product = productOf(t, { "c.sh": 'script=$VERIFY_ROOT/bin/b\nsh "$script" && echo "ok - it works"' });
  await product.verify("run");
  product.append("bin/b");
  t.same(await product.selected(), ["b", "c"]);
});
