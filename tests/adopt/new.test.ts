import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { row, suiteOf } from "../support/verify.ts";

t.test("each kind is sound, and fails until it is filled in", async (t) => {
  const product = suiteOf(t, {}, { rows: [row("a"), row("b")] });
  for (const kind of ["shell", "ts", "md", "trace"])
    t.match(await product.verify("new", `My.${kind}`, "--kind", kind, "--rows", "a, b"), {
      status: 0,
      stdout: `added the row feature-My.${kind}`,
    });
  t.match(await product.verify("check"), { status: 0, stdout: /6 behaviors/ });

  const drives = {
    "My.shell": "verification/My.shell.verify.sh",
    "My.ts": "verification/My.ts.verify.ts",
    "My.md": "features/My.md.md",
  };
  const blank = await product.verify("run", ...Object.keys(drives));
  for (const [name, file] of Object.entries(drives)) {
    t.match(blank.feature(name), { outcome: "failed", claims: [{ ok: false, rows: ["a", "b"] }] }, name);
    product.write({ [file]: product.read(file).replace("TODO: run the product here", "TODO: what it prints") });
  }
  t.match(await product.verify("run", ...Object.keys(drives)), { status: 0, stdout: /3 passed/ });
});

t.test("a refusal leaves the suite as it was", async (t) => {
  const product = suiteOf(t, { "old.sh": "" }, { rows: [row("add")] });
  const state = () => [product.read("behaviors.tsv"), readdirSync(product.dir, { recursive: true }).sort()];
  const before = state();
  const cases = [
    [["../out"], /cannot name a feature/],
    [["README"], /cannot name a feature/],
    [["OLD"], /the feature old is there already/],
    [["x", "--rows", "ad"], /unknown row "ad"; did you mean "add"/],
    [["x", "--rows", ""], /names no row/],
    [["x", "--kind", "sh"], /unknown kind "sh"/],
  ] as const;
  for (const [args, stderr] of cases)
    t.match(await product.verify("new", ...args), { status: 2, stderr }, args.join(" "));
  t.same(state(), before);
});

t.test("a check that cannot be written takes its feature file with it", async (t) => {
  const product = suiteOf(t, {});
  symlinkSync("nowhere", join(product.dir, "verification"));
  t.equal((await product.verify("new", "x")).status, 2);
  t.notOk(existsSync(join(product.dir, "features")));
  t.notMatch(product.read("behaviors.tsv"), "feature:x");
});
