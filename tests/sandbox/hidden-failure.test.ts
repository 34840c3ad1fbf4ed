import { spawnSync } from "node:child_process";
import { join } from "node:path";
import t from "tap";
import { watchFailures } from "../../harness/sandbox/hidden-failure.ts";
import { suiteOf, tempDir } from "../support/verify.ts";

const CASES = [
  ["false | cat", ["false | cat"]],
  ["false | cat && echo built", ["false | cat"]],
  ["false\necho built", ["false"]],
  ["true && false # remark\necho built", ["false"]],
  ["(false; echo built) 2>&1 | cat", ["false"]],
  ["{ false; echo é; } >/dev/null", ["false"]],
  ["for n in 1 0; do test $n = 0; done", ["test $n = 0"]],
  ["if true; then false; fi; case a in a) [[ a = b ]];; esac; true", ["false", "[[ a = b ]]"]],
  ["IFS=0; false <<E\ntext\nE\ncat <<E | cat\nmore\nE", ["false <<E"]],
  ["! true; echo on", ["! true"]],
  ["true; false", []],
  ["set -e; false; echo never", []],
  ["set -e; ! false; false && true; echo on", ["! false"]],
  ["false | cat || true; false && true || true; echo on", []],
  ["yes | head -1 && echo on", []],
  ["if false | cat; then echo yes; fi; until true; do :; done", []],
  ["[ -e absent ] && echo there; echo on", []],
  ["false; echo $?", []],
  ["false | cat; exit $PIPESTATUS", []],
  ["false & wait; f() { false; true; }; f", []],
  ["x=1; set -- a b; echo $x $2 \\\n on; exec echo last", []],
  ["if then", []],
] as const;

t.test("a watched command does what it did, and tells the failures that its status hides", async (t) => {
  const cwd = tempDir(t);
  const run = (script) => {
    const { status, stdout } = spawnSync("bash", ["--norc", "-c", script], { cwd, encoding: "utf8" });
    return { status, stdout };
  };
  for (const [index, [command, expected]] of CASES.entries()) {
    const { script, hidden } = watchFailures(command, join(cwd, `notes ${index}`));
    const watched = run(script);
    const found = hidden(watched.status ?? -1).map(({ text }) => text);
    t.strictSame({ ...watched, found }, { ...run(command), found: expected }, command);
  }
});

t.test("a build whose failure is hidden drives nothing", async (t) => {
  const product = suiteOf(t, { "a.sh": 'echo "ok - holds"' }, { config: { build: "false | tail" } });
  t.match(await product.verify("run"), { status: 2, stderr: "exit 1 in `false | tail`, hidden by a pipe" });
  product.write({ "verify.config.json": { build: "false | tail || true" } });
  t.equal((await product.verify("run")).status, 0);
});
