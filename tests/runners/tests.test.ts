import { existsSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { confining, needing } from "../support/needs.ts";
import { row, suiteOf } from "../support/verify.ts";

const lib = (...lines) => ['. "$VERIFY_LIB"', ...lines].join("\n");
const ts = (body) => `export default feature({}, async ({ tests, root, claim }) => {\n${body}\n});`;
const GREEN = '<testsuite><testcase name="old"/></testsuite>';
const rows = ["add", "list"].map((name) => row(name, "unproven", "#1", `bin:${name}`));
const files = {
  "bin/add": "#!/bin/bash\necho added\n",
  "bin/list": "#!/bin/bash\necho listed\n",
  "t/add.sh":
    '#!/bin/bash\necho 1..2\n"${0%/*}/../bin/add" && echo ok 1 - adds\necho "ok 2 - says so [rows: list]"\ntouch "${0%/*}/litter"\n',
  "t/junit.sh": `#!/bin/bash\necho '<testsuite><testcase name="a"/><testcase name="b"><failure message="no"/></testcase></testsuite>' >"$1"\nexit 1\n`,
  "t/node.test.mjs":
    'import { describe, test } from "node:test";\ndescribe("g [rows: add]", () => { test("a", () => {}); test.skip("b"); });\n',
  "old.xml": GREEN,
  ".gitignore": "built\n",
  "built/made": "by the build\n",
};

t.test("a product's own tests, in shell and in TypeScript", async (t) => {
  const product = suiteOf(
    t,
    {
      "tap.sh": lib("set -euo pipefail", 'cd "$VERIFY_ROOT"', "tests --rows add t/add.sh"),
      "by-path.sh": lib('tests --rows=add "$VERIFY_ROOT/t/add.sh"'),
      "typed.ts": ts('await tests({ rows: ["add"], cwd: root }, "t/add.sh");'),
      "junit.sh": lib(
        "set -e",
        'tests --junit out.xml "$VERIFY_ROOT/t/junit.sh" out.xml',
        'claim "it goes on" test -s out.xml',
      ),
      "junit-typed.ts": ts(
        'await claim("it tells").value(await tests({ junit: "o.xml", cwd: root }, "t/junit.sh", "o.xml")).equals(false);',
      ),
      "copy.sh": `# proves: list\n${lib('look() { cat built/made && git log -1 --format=%s && git status --short && git remote && echo "ok 1 - saw"; echo 1..1; }', 'cd "$VERIFY_ROOT"', "tests look")}`,
      "node-tap.sh": lib('tests node --test --test-reporter=tap "$VERIFY_ROOT/t/node.test.mjs"'),
      "node-junit.sh": lib(
        'tests --junit j.xml node --test --test-reporter=junit --test-reporter-destination=j.xml "$VERIFY_ROOT/t/node.test.mjs"',
      ),
      "skipped.sh": lib("tests printf '1..1\\nok 1 a # SKIP\\n'"),
      "old.sh": lib('cd "$VERIFY_ROOT"', "tests --junit old.xml true"),
      "unwritten.ts": ts('await tests({ junit: "none.xml" }, "true");'),
      "stderr.sh": lib("tests bash -c 'echo 1..1 >&2; echo ok 1 >&2'", 'claim "another" test -d .'),
      "misplaced.sh": lib("tests t/add.sh"),
      "hangs.sh": `# timeoutSec: 3\n${lib("tests bash -c 'echo 1..1; echo ok 1 early; sleep 60'")}`,
      "option.sh": lib("tests --row add true"),
      "unawaited.ts": ts('void tests("true"); await claim("x").value(1).exists();'),
      "own.sh": `tests() { echo "ok - mine"; }\n${lib("tests")}`,
    },
    { rows, files },
  );
  product.commit("Start");
  const run = await product.verify("run");
  const claims = (name) =>
    run.feature(name).claims.map(({ ok, text, rows, unearned, at }) => [ok, text, `${rows}`, `${unearned ?? ""}`, at]);

  for (const [name, at] of [
    ["tap", "sh:4"],
    ["by-path", "sh:2"],
    ["typed", "ts:3"],
  ]) {
    const place = `verification/${name}.verify.${at}`;
    t.strictSame(
      claims(name),
      [
        [true, "adds", "add", "", place],
        [true, "says so", "list", "list", place],
      ],
      run.feature(name).fault,
    );
    t.match(run.feature(name), { outcome: "passed", started: ["add"], ran: undefined });
  }
  t.notOk(existsSync(join(product.dir, "t/litter")), "the checkout is not written to");
  t.strictSame(run.result().changedByRun, []);
  t.match(run.feature("copy"), { outcome: "passed", claims: [{ rows: ["list"] }] });
  t.equal(run.feature("copy").commands[0].output, "by the build\nStart\nok 1 - saw\n1..1\n");
  for (const name of ["junit", "junit-typed"])
    t.match(run.feature(name), {
      outcome: "failed",
      fault: undefined,
      claims: [{ ok: true }, { ok: false, detail: "no" }, { ok: true }],
    });
  for (const name of ["node-tap", "node-junit"])
    t.match(run.feature(name), {
      outcome: "passed",
      claims: { length: 1, 0: { text: "a", rows: ["add"] } },
      warnings: [/1 skipped test: b/],
    });
  t.match(run.feature("skipped"), { outcome: "skipped", skip: { reason: "1 skipped test: a" } });
  t.match(run.feature("own"), { outcome: "passed", claims: [{ text: "mine" }] });

  const faults = {
    old: /`true` proves nothing: .*old.xml is from an earlier run/,
    unwritten: /it wrote no .*none.xml/,
    stderr: /it reported no test/,
    misplaced: /exit 127[\s\S]*cd "\$VERIFY_ROOT" first/,
    hangs: /timed out after 3 s\n`bash -c .*` had not ended/,
    option: /option.verify.sh:2: tests has no option --row/,
    unawaited: /still waiting for its tests/,
  };
  for (const [name, fault] of Object.entries(faults)) t.match(run.feature(name), { outcome: "failed", fault }, name);
  t.strictSame(claims("hangs"), []);
});

t.test("real bats, confined", { skip: needing("bats").skip || confining().skip }, async (t) => {
  const bats =
    '@test "adds" { "$BATS_TEST_DIRNAME/../bin/add" >"$BATS_TEST_DIRNAME/out"; }\n@test "fails [rows: list]" {\n  [ 1 = 2 ]\n}\n@test "later" { skip; }\n';
  const product = suiteOf(
    t,
    { "a.sh": lib('cd "$VERIFY_ROOT"', "tests --rows add bats t/a.bats") },
    { rows, files: { ...files, "t/a.bats": bats } },
  );
  const run = await product.verify("run", "--confine");
  t.match(
    run.feature("a"),
    {
      fault: undefined,
      started: ["add"],
      claims: {
        length: 2,
        0: { ok: true, rows: ["add"] },
        1: { ok: false, rows: ["list"], detail: /t\/a.bats, line 3/ },
      },
    },
    run.stdout + run.stderr,
  );
});
