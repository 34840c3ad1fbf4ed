import { existsSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import t from "tap";
import { writeFiles } from "../support/verify.ts";
import { holds, outcomesOf, productOf, ranIn, script } from "./reuse-product.ts";

const SEED = Number(process.env.VERIFY_TEST_SEED ?? 20261226);
const EDITS = 8;

// Each feature depends on its inputs in another way, and every edit below can turn one of them red.
const CHECKS = {
  "gathers.sh": holds('"$VERIFY_ROOT/bin/all"'),
  "reads.sh": holds('! grep -q "exit 1" "$VERIFY_ROOT/bin/b"'),
  "data.sh": holds('! grep -q "exit 1" "$VERIFY_ROOT/data/words"'),
  "linked.sh": holds('"$VERIFY_ROOT/bin/link"'),
  "hidden.sh": holds('env -i PATH="$PATH" "$VERIFY_ROOT/tools/c"'),
  "ignored.sh": `# uses: .env\n${holds('! grep -q "exit 1" "$VERIFY_ROOT/.env"')}`,
  "mode.sh": holds('[ "${MODE-}${SET-}" != bad ]'),
  "program.sh": `# needs: tool\n${holds("tool")}`,
};
const FILES = {
  "bin/all": script('for part in "$(dirname "$0")"/../parts/*.sh; do . "$part"; done'),
  "parts/one.sh": "true\n",
  "tools/c": script("true"),
  "data/words": "fine\n",
  ".env": "fine\n",
  ".gitignore": ".env\n",
};
const PATHS = [
  "bin/a",
  "bin/b",
  "bin/all",
  "lib/a.sh",
  "parts/one.sh",
  "parts/two.sh",
  "tools/c",
  "data/words",
  ".env",
];

const path = fc.constantFrom(...PATHS);
const edit = fc.oneof(
  fc.record({ kind: fc.constant("content"), path, breaks: fc.boolean() }),
  fc.record({ kind: fc.constant("mode"), path }),
  fc.record({ kind: fc.constant("rename"), path, to: path }),
  fc.record({ kind: fc.constant("delete"), path }),
  fc.record({
    kind: fc.constant("new file"),
    path: fc.constantFrom("parts/new.sh", "lib/new.sh"),
    breaks: fc.boolean(),
  }),
  fc.record({ kind: fc.constant("link"), to: fc.constantFrom("a", "b", "../tools/c", "nowhere") }),
  fc.record({ kind: fc.constantFrom("config", "variable", "program"), breaks: fc.boolean() }),
);

function configOf(value) {
  return { holes: "count", env: { pass: ["MODE"], set: { SET: value } } };
}

function apply(product, change, count) {
  const file = change.path && product.path(change.path);
  const body = script(`${change.breaks ? "exit 1" : "true"} # ${count}`);
  const actions = {
    content: () => product.write({ [change.path]: body }),
    "new file": () => product.write({ [change.path]: body }),
    mode: () => existsSync(file) && product.chmod(change.path, statSync(file).mode ^ 0o111),
    rename: () => existsSync(file) && renameSync(file, product.path(change.to)),
    delete: () => rmSync(file, { force: true }),
    link() {
      rmSync(product.path("bin/link"), { force: true });
      symlinkSync(change.to, product.path("bin/link"));
    },
    config: () => product.write({ "verify.config.json": configOf(change.breaks ? "bad" : "") }),
    variable: () => Object.assign(product.env, { MODE: change.breaks ? "bad" : undefined }),
    program: () => writeFiles(product.base, { "programs/tool": body }),
  };
  if (file) mkdirSync(dirname(file), { recursive: true });
  actions[change.kind]();
}

t.jobs = 2;

const histories = fc.sample(fc.array(edit, { minLength: EDITS, maxLength: EDITS }), { seed: SEED, numRuns: 4 });
for (const [index, history] of histories.entries()) {
  t.test(`--reuse gives a full run's verdict after each edit of history ${index + 1}, seed ${SEED}`, async (t) => {
    const product = productOf(t, CHECKS, { files: FILES, config: configOf("") });
    product.env.PATH = `${join(product.base, "programs")}:${product.env.PATH}`;
    apply(product, { kind: "program" }, 0);
    apply(product, { kind: "link", to: "a" }, 0);
    product.commit();
    let before = outcomesOf(await product.reuse());
    t.same(new Set(Object.values(before)), new Set(["passed"]));

    let [taken, flipped] = [0, 0];
    for (const [count, change] of history.entries()) {
      apply(product, change, count + 1);
      if (count % 3 === 2) product.commit();
      const reused = await product.reuse();
      const full = await product.verifyWith({ env: { VERIFY_EVIDENCE_ROOT: join(product.base, "full") } }, "run");
      const judged = (run) => [run.status, run.evidence && [outcomesOf(run), run.result().verdict.counts]];
      t.same(judged(reused), judged(full), JSON.stringify(change));
      if (!reused.evidence) continue;
      taken += reused.result().features.length - ranIn(reused).length;
      flipped += Object.entries(outcomesOf(full)).filter(([name, outcome]) => before[name] !== outcome).length;
      before = outcomesOf(full);
    }
    t.ok(taken > 0 && flipped > 0, `${taken} results were taken over, and ${flipped} outcomes changed`);
  });
}

t.test("every kind of edit was drawn", async (t) => {
  t.equal(new Set(histories.flat().map(({ kind }) => kind)).size, 9);
});
