import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { mutationOf } from "../../harness/challenge/mutations.ts";
import { changedCommands } from "../../harness/coverage/changed-commands.ts";
import { ScriptCommands } from "../../harness/coverage/script-commands.ts";
import { confining } from "../support/needs.ts";
import { row, suiteOf } from "../support/verify.ts";

const MUTANTS = [
  ["[ -f a ] || exit 1", ["{ ! [ -f a ]; } || exit 1", "[ -f a ] || :"]],
  ["if ! grep -q a b; then return 0; fi", ["if ! { ! grep -q a b; }; then return 0; fi"]],
  ["[[ $a ]] || true; (( n++ )); exit $n", []],
  ["while (( n < 2 )); do :; done", ["while { ! (( n < 2 )); }; do :; done"]],
  ["echo a >/dev/null 2>log; echo b >&2; exec >log", []],
  ['store "a b" >>"$HOME/log"', ['store "a b" >>/dev/null']],
  ['touch "a\nb"', [": \\\n"]],
  ["sort a | tee b", ["sort a | cat >/dev/null"]],
  ["cat >a <<EOF && mv a b\ntext\nEOF", ["cat >/dev/null <<EOF && mv a b\ntext\nEOF", "cat >a <<EOF && :\ntext\nEOF"]],
  ["git -C a commit -m b; git status", [":; git status"]],
] as const;
t.test("each kind of command has its mutant, which bash can read", async (t) => {
  for (const [text, expected] of MUTANTS) {
    const { counted, script } = new ScriptCommands("a", text);
    const mutants = counted.flatMap(({ node }) => mutationOf(node, script)?.text() ?? []);
    t.strictSame(mutants, expected);
    for (const input of mutants) execFileSync("bash", ["-n"], { input });
  }
});

t.test("a command has changed when one of its lines has", async (t) => {
  const after = new ScriptCommands("a", "if a; then\n  b\nfi\nc \\\n  new\nd\n");
  const names = (before) => changedCommands(before, after).map(({ words }) => words);
  t.strictSame(names("b\nc \\\n  old\ngone\nd\n"), ["a", "cnew"]);
  t.strictSame(names(undefined), ["a", "b", "cnew", "d"]);
});

const ADD = '#!/bin/bash\n[ -n "$1" ] || { echo "no text"; exit 1; }\necho "$1" >>log\n[ "$1" != never ] || exit 1\n';
const CHECK = `. "$VERIFY_LIB"
run "$VERIFY_ROOT/bin/add" milk
claim "it is written [rows: add]" contains log milk
run "$VERIFY_ROOT/bin/add" ""
claim "it complains [rows: add]" test "$output" = "no text"`;

t.test("survivors are advice", async (t) => {
  const files = { "bin/add": '#!/bin/bash\n[ "$1" != never ] || exit 1\n' };
  const product = suiteOf(t, { "notes.sh": CHECK }, { files, rows: [row("add", "unproven", "#1", "bin:add")] });
  product.commit();
  t.match(await product.verify("sabotage", "--changed", "HEAD"), {
    status: 0,
    stdout: /^# no bash script of the product differs/,
  });
  t.match(await product.verify("sabotage", "--changed", "nothing"), { status: 2, stderr: 'has no commit "nothing"' });

  product.write({ "bin/add": ADD, "lib/broken.sh": "if then\n" });
  const run = await product.verify("sabotage", "--changed", "HEAD");
  t.equal(run.status, 0, run.stdout + run.stderr);
  t.match(run.stdout, "# not measurable: lib/broken.sh: it does not parse");
  t.match(run.stdout, "# 4 commands changed, of which 4 ran and 3 can be mutated");
  t.match(run.stdout, "\nsurvived bin/add:2: drop the failure `exit 1`; it ran in notes\n");
  t.equal(run.lines.at(-2), "mutants: 2 caught, 1 survived, 0 not tried");
  t.equal(product.read("bin/add"), ADD);

  const short = await product.verify("sabotage", "--changed", "HEAD", "--budget", "0.001");
  t.match(
    short.stdout,
    /# the budget of 0.001 s left out 3 mutants: bin\/add:2, .*\nmutants: 0 caught, 0 survived, 3 not tried/,
  );
});

t.test("a mutant cannot write outside its check", confining(), async (t) => {
  const product = suiteOf(t, { "a.sh": '"$VERIFY_ROOT/lib/guarded"; echo "ok - it ran"' });
  product.commit();
  const outside = join(product.home, "harmed");
  product.write({ "lib/guarded": `#!/bin/bash\n[ -e / ] || touch '${outside}'\n` });
  t.match((await product.verify("sabotage", "--changed", "HEAD")).stdout, "survived lib/guarded:2: flip the test");
  t.notOk(existsSync(outside));
});
