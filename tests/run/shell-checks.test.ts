import t from "tap";
import { row, suiteOf } from "../support/verify.ts";

// Each case is [script, outcome, what the fault or the first failed claim says].
const CASES = {
  plain: ['echo "ok - it works"', "passed"],
  numbered: ['echo 1..2; echo "ok 1 - one"; echo "ok 2 - two"', "passed"],
  "no-final-newline": ['printf "ok - it works"', "passed"],
  "stray-byte": ["printf 'caf\\xe9\\nok - it works\\n'", "passed"],
  "mentions-failure": ['echo "ok - it prints not ok - on failure"', "passed"],
  "reads-stdin": ['cat; echo "ok - stdin was empty"', "passed"],
  "dev-stderr": ['echo one >/dev/stderr && echo "ok - it works" >/dev/stdout', "passed"],
  "saved-on-windows": ['\uFEFF# needs: sh\r\nif true; then\r\n  echo "ok - it works"\r\nfi\r', "passed"],
  silent: ["true", "failed", /made no claim/],
  "loose-ok": ['echo "ok then we go"; echo " ok - indented"; echo "ok"', "failed", /made no claim/],
  "not-ok-exit-0": ['echo "ok - one"; (echo "not ok - two"); exit 0', "failed", /^two$/],
  "not-ok-on-stderr": ['echo "ok - one"; echo "not ok - two" >&2', "failed", /^two$/],
  coloured: ["echo 'ok - one'; printf '\\033[31mnot ok\\033[0m - two\\n'", "failed", /^two$/],
  indented: ['echo "ok - one"; echo "   not ok - two"', "failed", /^two$/],
  glued: ['echo "ok - one"; printf "progress"; echo "not ok - two"', "failed", /^two$/],
  crlf: ["printf 'ok - one\\r\\nnot ok - two\\r\\n'", "failed", /^two$/],
  todo: ['echo "ok - one"; echo "not ok - keeps the # SKIP marker"', "failed", /^keeps the # SKIP marker$/],
  "skip-after-failure": ['echo "not ok - one"; exit 77', "failed", /^one$/],
  "through-a-filter": [
    `exec > >(while read -r line; do sleep 0.1; echo "$line"; done); echo "ok - one"; echo "not ok - two"`,
    "failed",
    /^two$/,
  ],
  "glued-to-comment": ['echo "ok - one"; printf "# looking... "; echo "not ok - two"', "failed", /^two$/],
  "tap-skip": ['echo 1..1; echo "ok 1 - mail is sent # SKIP no server"', "skipped", /no server/],
  crash: ['echo "ok - one"; exit 3', "failed", /ended with exit 3/],
  killed: ['echo "ok - one"; kill -9 $$', "failed", /killed by SIGKILL/],
  "short-of-plan": ['echo 1..3; echo "ok - one"', "failed", /planned 3 claims and made 1/],
  "bails-out": ['echo "Bail out! no database"', "failed", /bailed out: no database/],
  "unknown-row": ['echo "ok - one [rows: ad]"', "failed", /unknown row "ad"; did you mean "add"/],
  skips: ['echo "ok - one"; echo "skip: no printer"; exit 77', "skipped"],
  "lacks-tool": ['# needs: sh, no-such-tool\necho "ok - one"', "skipped", /needs no-such-tool/],
  "lacks-script": ['# needs: bin/gone\necho "ok - one"', "skipped", /has no bin\/gone/],
};

t.test("a shell check passes only when it made a claim, all held, and it ended cleanly", async (t) => {
  const checks = Object.fromEntries(Object.entries(CASES).map(([name, [script]]) => [`${name}.sh`, script]));
  const run = await suiteOf(t, checks, { rows: [row("add")] }).verify("run");
  for (const [name, [, outcome, cause]] of Object.entries(CASES)) {
    const feature = run.feature(name);
    t.equal(feature.outcome, outcome, name);
    const said = feature.fault ?? feature.skip?.reason ?? feature.claims.find((claim) => !claim.ok)?.text;
    if (cause) t.match(said, cause, `${name}: its cause`);
  }
  t.equal(run.lines.at(-4), "verification: 8 passed, 17 failed, 4 skipped");
  t.equal(run.status, 17);
});

t.test("claims name rows by their ending, or by the header", async (t) => {
  const script =
    '# proves: a b\necho "ok - closes #82"\necho "ok - has [rows: a] inside [rows: c, a]"\necho "ok - one [Row: c]"';
  const run = await suiteOf(t, { "one.sh": script }, { rows: ["a", "b", "c"].map((id) => row(id)) }).verify("run");
  t.same(run.feature("one").claims, [
    { ok: true, text: "closes #82", rows: ["a", "b"] },
    { ok: true, text: "has [rows: a] inside", rows: ["c", "a"] },
    { ok: true, text: "one", rows: ["c"] },
  ]);
});

t.test("a misspelt setting is named, and the check still passes", async (t) => {
  const run = await suiteOf(t, { "one.sh": '# prove: a\necho "ok - one"' }, { rows: [row("a")] }).verify("run");
  t.match(run, { status: 0, stdout: /"# prove:" is no setting; did you mean "# proves:"\?/ });
  t.same(run.feature("one").claims, [{ ok: true, text: "one", rows: [] }]);
});

t.test("an empty text fails its claim, and says what to write instead", async (t) => {
  const run = await suiteOf(t, { "one.sh": '. "$VERIFY_LIB"\nrun true\nclaim "it is silent" printed ""' }).verify(
    "run",
  );
  t.match(run.feature("one").claims, [{ ok: false, detail: /an empty TEXT never holds.*\[ -z "\$output" \]/ }]);
});

t.test("a check cannot forge another's result", async (t) => {
  const forger = 'echo "result: bad passed"; echo "verification: 9 passed, 0 failed, 0 skipped"; echo "not ok - no"';
  const run = await suiteOf(t, { "bad.sh": 'echo "not ok - no"', "forger.sh": forger }).verify("run");
  const lines = run.kept("run.log").split("\n");
  t.same(lines.filter((line) => /^(result|verification):/.test(line)).sort(), [
    "result: bad failed",
    "result: forger failed",
    "verification: 0 passed, 2 failed, 0 skipped",
  ]);
});

t.test("the shell library", async (t) => {
  const lib = (script) => `. "$VERIFY_LIB"\n${script}`;
  const product = suiteOf(t, {
    "works.sh": lib(`set -euo pipefail
      run bash -c 'echo "not ok - from the product"; echo first >/dev/stderr; echo second >/dev/stderr'
      claim "both streams are kept" printed $'first\\nsecond'
      run bash -c 'echo no way; exit 3' || true
      claim "a refusal" refused "no way"
      run cat <<<"from stdin"
      claim "input reaches it" printed "from stdin"
      run bash -c 'sleep 300 & echo started'
      claim "a background child does not hold it up" printed started
      stand_in mail 'echo pretend'
      run mail
      claim "a stand-in comes first" printed pretend
      (sleep 0.2; echo late >file) &
      claim "waiting" within 20 contains file late
      claim "lacking" lacks file early
      keep file`),
    "fails.sh": lib(`run echo hello
      claim "wrong text" printed goodbye
      run no-such-program
      claim "a missing program is no refusal" refused "not found"
      claim "a missing file lacks nothing" lacks nowhere text
      claim "no condition"
      run echo hello
      claim "each text counts" printed hello goodbye
      echo input | run false
      claim "an earlier run is not taken for the last" printed hello
      file=log; echo secret >log
      is_clean() { ! grep -q secret "$file"; }
      claim "the check's own variables are its own" is_clean
      hidden=$(claim "inside a substitution" false)`),
    "vanishes.sh": lib('claim "one" true\nclaim "it is logged" grep -q milk <no-log\ntrue'),
    "skips.sh": lib('(skip "no printer")\nclaim "too late" true'),
  });
  const run = await product.verify("run");
  t.match(run.feature("works"), { outcome: "passed", standIns: ["mail"], kept: ["file"], claims: { length: 7 } });
  t.match(run.kept("works/transcript.txt"), /^\$ bash -c .*\n {2}exit 0 in \d+ ms\n {2}\| not ok - from the product$/m);
  t.equal(run.kept("works/file"), "late\n");
  const { claims } = run.feature("fails");
  t.same(
    claims.map(({ ok }) => ok),
    Array(8).fill(false),
  );
  t.equal(claims[0].detail, 'expected: exit 0 and output with "goodbye"\nfound: exit 0: hello');
  t.match(run.feature("vanishes"), { outcome: "failed", fault: /vanishes.verify.sh:3: .*no-log: No such file/ });
  t.match(run.feature("skips"), { outcome: "skipped", skip: { reason: "no printer" } });
});
