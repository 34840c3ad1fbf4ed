// What is counted depends on the bash, so this file also runs on the older ones.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import t from "tap";
import { commandsOf } from "../../harness/model/coverage.ts";
import { row, suiteOf } from "../support/verify.ts";

/** Each command that must not run has NO in it, and each that cannot be told has MAYBE. */
const SHAPES = String.raw`#!/usr/bin/env bash
first=$_
set -euo pipefail
cd "$(dirname "$0")"
. ../lib/words.sh
cd /
cleanup() {
  : cleaned
  : up
}
trap cleanup EXIT
[ -n "$first" ] || echo NO
[[ $first ]] && [[ -z $first || $first == *"$first"* ]] || echo NO
(( 1 << 0 )) || echo NO
echo "<< EOF" >/dev/null
cat >/dev/null <<-! && echo after  a   here-document
	echo NO COMMAND $(echo inner)
	!
list=(a
  # a comment
  b)
printf '%s\n' "two
lines" \
  continued 2>&1 | while IFS= read -r line; do : "$line"; done
value=$(
  echo inner; echo again
  true
)
if false; then
  echo NO; true NO
elif say $'a\tb' "$value"; then echo yes; else echo NO; fi
case $value in inner*) echo one ;; *) echo NO ;; esac
for ((i = 0; i < 2; i++)); do echo "$i"; done
for word in $(echo); do echo NO; done
sub() ( echo in a subshell; )
never() ( echo NO; )
sub && >/dev/null
true &&
  true again ||
  echo NO
false || : MAYBE; true || : MAYBE
eval "secret=$TOKEN"
false | true || echo "status $? $PIPESTATUS"
[[ ab =~ (b) ]] && : last && echo "$_ $BASH_REMATCH"
exit 0
echo NO`;
/** Inside a trap bash gives no command's text, and the lines of the trap's own text or of an `eval` look like the file's. */
const TRAPS = String.raw`#!/bin/bash
leave() {
  false &&
    rm MAYBE
  exit 0
}
finish() {
  : first
  eval "$hooks"
  : MAYBE
}
other() {
  rm MAYBE
}
hooks=$'a=1\nb=2\nc=3\nd=4\ne=5'
trap 'a=1
  b=2
  c=3
  d=4; finish' EXIT
leave`;
const files = {
  "bin/shapes": SHAPES,
  "bin/traps": TRAPS,
  "lib/words.sh": 'say() {\n  local text=$1\n  [ "$#" = 2 ] || return 1 NO\n}\nunused() { echo NO; }\n',
  "bin/idle": "#!/bin/bash\necho NO\n",
  "bin/copied": "#!/bin/bash\necho copied || echo NO\n",
  "bin/traced": "#!/bin/bash\nset -x\necho traced || echo NO\n",
  "bin/returns": "#!/bin/bash\nf() { : MAYBE; }\ng() { trap 'echo back' RETURN; f MAYBE; }\ng\necho MAYBE\n",
  "bin/posix": "#!/bin/sh\necho posix\n",
  "bin/hidden": "#!/bin/bash\necho hidden\n",
  "lib/crlf.sh": "echo a\r\n",
  "lib/broken.sh": "echo a\nif then\n",
  "tests/own.sh": "#!/bin/bash\necho not the product\n",
};
const check = `. "$VERIFY_LIB"
cp "$VERIFY_ROOT/bin/copied" .
for script in "$VERIFY_ROOT"/bin/{shapes,traps,traced,returns,posix} ./copied; do run "$script"; done
run env -i "$VERIFY_ROOT/bin/hidden"
claim "it ran [rows: shapes]" printed hidden`;
const entryPoints = Object.keys(files).flatMap((path) => /^bin\/(.*)/.exec(path)?.[1] ?? []);
const product = suiteOf(
  t,
  { "a.sh": check },
  {
    files,
    rows: entryPoints.map((name) => row(name, "unproven", "#1", `bin:${name}`)),
    config: { env: { pass: ["TOKEN"] } },
  },
);
const env = { TOKEN: "hunter2hunter2" };
const plain = await product.verifyWith({ env }, "run");
const run = await product.verifyWith({ env }, "run", "--coverage", "--keep");
const { coverage } = run.result();

t.test("each command is told apart", async (t) => {
  t.strictSame(Object.keys(coverage.files), [
    "bin/copied",
    "bin/idle",
    "bin/returns",
    "bin/shapes",
    "bin/traced",
    "bin/traps",
    "lib/words.sh",
  ]);
  for (const [path, file] of Object.entries<any>(coverage.files)) {
    const wrong = commandsOf(file).flatMap(({ start, end, line, state }) => {
      const text = files[path].slice(start, end).split("\n")[0];
      const right = text.includes("NO") ? "did not run" : text.includes("MAYBE") ? "not measurable" : "ran";
      return state === right ? [] : `${line}: ${text}: ${state}`;
    });
    t.strictSame(wrong, [], path);
  }
  t.match(coverage.files["lib/words.sh"], { commands: 4, ran: 2 });
  t.match(coverage.notMeasurable, {
    "bin/posix": "#!/bin/sh",
    "bin/hidden": "without BASH_ENV",
    "lib/crlf.sh": "CRLF",
    "lib/broken.sh": "does not parse at line 2",
  });
});

t.test("measuring changes no output, and writes no value", async (t) => {
  const outputs = (one) => one.feature("a").commands.map(({ output, ending }) => [output, ending]);
  t.strictSame(outputs(run), outputs(plain));
  t.match(outputs(run)[0], [/status 1 1\nlast b\n$/, "exit 0"]);
  t.strictSame(run.feature("a").started, plain.feature("a").started);
  t.throws(() => execFileSync("grep", ["-rq", env.TOKEN, product.tmp, product.evidenceRoot]), { status: 1 });
});

t.test("the figures are in the lines and in lcov.info", async (t) => {
  const sum = (key) => Object.values<any>(coverage.files).reduce((total, file) => total + file[key], 0);
  t.equal(run.lines.at(-5), `# coverage: ${sum("ran")} of ${sum("commands")} commands`);
  const record = ["BRDA:2,0,0,1", "BRDA:2,0,1,0", "BRF:2", "BRH:1", "DA:2,1", "LF:1", "LH:1", "end_of_record"];
  t.match(run.kept("lcov.info"), `SF:${join(product.dir, "bin/copied")}\n${record.join("\n")}\n`);
  t.notMatch(run.kept("lcov.info"), "posix");
});
