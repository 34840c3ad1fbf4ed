import t from "tap";
import { logbook } from "../support/verify.ts";
import { BASH, HERE, productOf } from "./fixture.ts";

t.test("the scripts that ran are listed, with the libraries they source", async (t) => {
  const run = await logbook(t).verify("run", "notes", "search");
  t.equal(run.status, 0);
  t.same(run.feature("search").ran, ["bin/add", "bin/archive", "bin/finish", "bin/search", "lib/logbook.sh"]);
  t.notOk(run.feature("notes").ran.includes("bin/search"));
  t.notMatch(run.stdout, /earns/);
});

t.test("a claim earns nothing for a script that was seen not to run", async (t) => {
  const product = productOf(
    t,
    {
      "boast.sh": '"$VERIFY_ROOT/bin/a"; echo "ok - both work [rows: a b]"',
      "reader.sh":
        'grep -q echo "$VERIFY_ROOT/bin/b" && bash -n "$VERIFY_ROOT/bin/b" && echo "ok - b looks right [rows: b]"',
      "shadow.sh": '. "$VERIFY_LIB"; stand_in b "echo b"; run b; claim "b answers [rows: b]" printed b',
    },
    { "bin/a": `${BASH}[ "$#" = 0 ] || ${HERE}/b install || exit\n`, "bin/b": `${BASH}echo b\n` },
  );
  const run = await product.verify("run");
  for (const name of ["boast", "reader", "shadow"]) t.same(run.feature(name).claims[0].unearned, ["b"], name);
  t.same(run.feature("reader").ran, ["bin/b"], "a script that was read is used all the same");
  t.match(run.stdout, "warn - this earns b nothing: its script was seen not to run");
  t.match(run.stdout, "exercised 4 of 5 behaviors");
  t.equal((await product.verify("record")).status, 0);
  t.match(product.read("behaviors.tsv"), /\nb\tbin:b\t[^\t]*\tunproven\t/);
  t.match(product.read("behaviors.tsv"), /\na\tbin:a\t[^\t]*\tproven\tboast/);
});

t.test("what cannot be seen counts as used", async (t) => {
  const claim = 'echo "ok - it works [rows: target]"';
  const through = (name) => `"$VERIFY_ROOT/bin/${name}" && ${claim}`;
  const ways = {
    sourced: `. ${HERE}/target`,
    computed: `name=tar; name+=get; source "$(dirname "$0")/$name"`,
    looped: `for file in ${HERE}/t*; do . "$file"; done`,
    emptied: `env -i ${HERE}/target`,
    cleared: `unset BASH_ENV; ${HERE}/target`,
    scrubbed: `for name in $(compgen -e); do [ $name = PATH ] || unset $name; done; ${HERE}/target`,
    posix: `sh ${HERE}/target`,
    evaluated: `eval "$(cat ${HERE}/target)"`,
    renamed: `cp ${HERE}/target hook && ./hook`,
    installed: `install ${HERE}/target hook && ./hook`,
    cloned: `cp -R "$VERIFY_ROOT" twin && cd twin/bin && ./target && rm -rf ../../twin`,
  };
  const checks = {
    ...Object.fromEntries(Object.keys(ways).map((name) => [`${name}.sh`, through(name)])),
    "own-env.sh": `env -i "$VERIFY_ROOT/bin/target" && ${claim}`,
    "own-source.sh": `. "$VERIFY_ROOT/bin/target" && ${claim}`,
    "spawned.sh": `node "$VERIFY_ROOT/tools/spawn.cjs" && ${claim}`,
    "inline.ts": `export default feature({}, async ({ run, root, must, claim }) => {
      await must(run("bash", "-c", '. "$1"', "-", root + "/bin/" + "target"));
      await claim("it works", ["target"]).file(root + "/bin/target").contains("true");
    });`,
    "copy.ts": `export default feature({}, async ({ using, privateCopy, root, must, claim }) => {
      await must(using({ root: await privateCopy() }).bin("target"));
      await claim("it works", ["target"]).file(root + "/bin/target").contains("true");
    });`,
  };
  const product = productOf(t, checks, {
    ...Object.fromEntries(Object.entries(ways).map(([name, line]) => [`bin/${name}`, `${BASH}${line}\n`])),
    "bin/target": "#!/bin/bash\ntrue\n",
    "tools/spawn.cjs": 'require("child_process").execFileSync(__dirname + "/../bin/tar" + "get", { env: {} });',
  });
  const run = await product.verify("run");
  t.equal(run.status, 0, run.stdout);
  for (const { name, claims, ran } of run.result().features)
    t.ok(!claims[0].unearned && (ran?.includes("bin/target") ?? true), name);
  t.same(run.feature("copy").ran, ["bin/target"], "a private copy is observed like the checkout");
  t.match(run.kept("emptied/transcript.txt"), "not all that ran was seen: bin/emptied can start a script out of sight");
  t.same(run.feature("emptied").ran, ["bin/emptied", "bin/target"], "what it names counts as used");
  t.equal(run.feature("own-env").ran, undefined, "when the check itself hides something, every script counts");
});

t.test("entry points that are not bash keep their rows and their libraries", async (t) => {
  const product = productOf(
    t,
    {
      "all.sh":
        '"$VERIFY_ROOT/bin/plain" && "$VERIFY_ROOT/bin/js" && tool && echo "ok - they work [rows: plain js tool]"',
    },
    {
      "bin/plain": `#!/bin/sh\n. ${HERE}/../lib/functions.sh\n`,
      "bin/js": "#!/usr/bin/env node\n",
      "lib/functions.sh": "never_called() { :; }\n",
      "lib/tool.sh": "true\n",
      "lib/unused.sh": "true\n",
    },
    { commands: { tool: ["sh", "lib/tool.sh"] } },
  );
  const all = (await product.verify("run")).feature("all");
  t.equal(all.outcome, "passed");
  t.equal(all.claims[0].unearned, undefined);
  t.same(all.ran, ["lib/functions.sh", "lib/tool.sh"]);
});

t.test("a script behaves the same, observed or not", async (t) => {
  const probe = `${BASH}last=$_ status=$?
set -u
. ${HERE}/../lib/state.sh one
echo "$last $status $- $* $declared $LINENO"; trap -p; declare -F; shopt -p; set +o; compgen -v | grep -v '^BASH_E'; ls /dev/fd
`;
  const calls = `calls() { "$VERIFY_ROOT/bin/probe" "a b"; bash -eux "$VERIFY_ROOT/bin/probe" | sort; bash -uc 'echo "$_ $# $0"'; }`;
  const check = `${calls}
calls 2>"$VERIFY_KEEP/observed.err" >"$VERIFY_KEEP/observed"
unset BASH_ENV
calls 2>"$VERIFY_KEEP/bare.err" >"$VERIFY_KEEP/bare"
echo "ok - ran"`;
  const product = productOf(t, { "same.sh": check }, { "bin/probe": probe, "lib/state.sh": "declare declared=$1\n" });
  const run = await product.verify("run");
  t.match(run.kept("same/bare"), "bin/probe 0 ");
  t.equal(run.kept("same/observed"), run.kept("same/bare"));
  const traced = (name) => run.kept(name).split("\n").sort();
  t.same(traced("same/observed.err"), traced("same/bare.err"));
});
