import t from "tap";
import { runCases, said } from "./product.ts";

t.jobs = 2;
/** The case is line 3. A true claim follows it. */
const withLibrary = (lines) =>
  `. "$VERIFY_LIB"\nrun "$VERIFY_ROOT/bin/add" milk\n${lines}\nclaim "it adds" test -f log`;
const plain = (lines) => `# no library\n"$VERIFY_ROOT/bin/add" milk\n${lines}\necho "ok - it adds"`;
const HERE = '"$VERIFY_ROOT/verification';
const FILES = {
  "verification/typo.sh": 'check() { cliam "x" false; }\n',
  "verification/leaves.sh": "exit 0\n",
  "verification/crlf.sh": "clean() {\n  lacks log milk\r\n}\n",
  "verification/broken.sh": "if true; then\n",
  "verification/own.sh": "contains() { [[ $1 == *$2* ]]; }\nfinish() { exit 0; }\n",
  "lib/contains.sh": "contains() { return 0; }\n",
  "lib/run.sh": 'run() { "$@"; }\n',
  "lib/claim.sh": "claim() { :; }\n",
  "lib/usage.sh": "usage() { exit 0; }\n",
  "lib/busy.sh": "work() { test -f nothing; grep -q x /dev/null; echo worked; }\n",
};

/** Each is [lines, what is said, whether `verify check` sees it]. */
const LOST = [
  ['claim "x" printed added && contains log tea', /outside the claim/, true],
  ['claim "x" printed added && grep -q milk log', /outside the claim/, true],
  ['has() { grep -q "$1" log; }; claim "x" printed added && has tea', /outside the claim/, true],
  ['claim "x" cat log | grep -q tea', /ends at the pipe/, true],
  ["contains log tea", /`contains log tea` missed/],
  ["printed removed", /missed/],
  ["within 0 test -f nothing", /missed/],
  ["grep -q tea log", /missed/],
  ["grep tea log", /missed/],
  ['[ "$status" = 1 ]', /missed/],
  ["[[ $output == gone ]]", /missed/],
  ["(( status == 1 ))", /missed/],
  ["cat log | grep -q tea", /missed/],
  ["has() { grep -q tea log; }; has", /missed/],
  ["! grep -q milk log", /nothing takes notice/, true],
  ["! contains log milk", /nothing takes notice/, true],
  ["set -e; [ -f nothing ] && [ -f log ]", /nothing takes notice/, true],
  ['contains log tea && claim "x" true', /missed/],
  ['both() { contains log tea; contains log milk; }; claim "x" both', /missed.*join it/],
  ['set -e; both() { contains log tea; contains log milk; }; claim "x" both', /missed/],
  ['both() { grep -q tea log; grep -q milk log; }; claim "x" both', /nothing takes notice/, true],
  ['both() { contains log tea; contains log milk; }; claim "x" within 1 both', /missed/],
  ['all() { for w in tea milk; do contains log "$w"; done; }; claim "x" all', /missed/],
  ['both() { contians log tea; contains log milk; }; claim "x" both', /no command "contians"; did you mean contains/],
  ['claim "x" contians log milk', /no command "contians"/],
  ['claim "x" ! contians log tea', /no command "contians"/],
  ['clean() { ! nosuch log; }; claim "x" clean', /no command "nosuch"/],
  ['claim "x" test -z "$(nosuch log)"', /no command "nosuch"/],
  ['claim "x" test -n "$(nosuch log)"', /no command "nosuch"/],
  ["if contians log tea; then exit 1; fi", /did you mean contains/],
  ['nosuch 2>/dev/null; claim "x" lacks log tea', /no command "nosuch"/],
  ['run nosuch tea; claim "x" lacks log tea', /no command "nosuch"/],
  ['run "$VERIFY_ROOT/bin/ad" tea; claim "x" lacks log tea', /no command ".*bin\/ad"/],
  ['"$VERIFY_ROOT/bin/ad" tea; claim "x" lacks log tea', /did not run/],
  ['f() { "$VERIFY_ROOT/bin/ad" tea; lacks log tea; }; claim "x" f', /did not run/],
  ['claim "x" test -n $unset', /\$unset is not set/, true],
  ['claim "x" grep -q "$unset" log', /\$unset is not set/, true],
  ['claim "x" test "$a" = "$b"', /is not set/, true],
  ['(dir=.); claim "x" test ! -e "$dir/log"', /\$dir is not set/],
  ['claim "x" grep -q "$WANTED" log', /\$WANTED is not set/],
  ['id=$(grep tea log); claim "x" grep -q "$id" log', /operand of grep was empty/],
  ['id=; claim "x" test -f $id', /operand of test was empty/],
  ['if grep -q "$wnated" log; then echo "ok - x"; fi', /\$wnated is not set/, true],
  ['claim "x" test "$status"=1', /one word/, true],
  ['claim "x" test $status > 3', /redirection/, true],
  ['claim "x" find . -name nothing', /find succeeds/, true],
  [`claim "x" awk '/tea/ { exit 0 }' log`, /awk succeeds/, true],
  [`claim "x" sed -n '/tea/p' log`, /sed succeeds/, true],
  ['claim "x" test "grep -q tea log"', /is a text/, true],
  ['claim "x" [ "$(grep -c tea log)" ]', /count was 0/],
  ['claim "x" [[ "$output" -eq tea ]]', /compared as a number/],
  ['has() { grep -q tea log && echo true || echo false; }; claim "x" has', /printed false/],
  ['has() { local hit=$(grep tea log); return $?; }; claim "x" has', /status of local/, true],
  ['grep -q tea log || true; echo looked; claim "x" test $? = 0', /status of echo/, true],
  [`want=tea; claim "x" bash -c 'grep -q "$want" log'`, /not exported/, true],
  ['want=(milk tea); claim "x" contains log "$want"', /first item/, true],
  ['test_tea() { claim "x" contains log tea; }', /never called/, true],
  ['cat log | while read -r l; do [ "$l" = tea ] || exit 1; done', /only a subshell/],
  ['claim "x" test "$(cat a)" = "$(cat b)"', /compared an empty text/],
  ['claim "x" lacks log "^milk"', /as a pattern/],
  ['want="[a]dded"; claim "x" [[ "$output" == "$want" ]]', /cannot tell/],
  ['if [ "$output" -gt 3 ]; then exit 1; fi', /did not run/],
  ['claim "x" test $((08 + 1)) = 5', /did not run|never made/],
  ['exec 2>/dev/null\nclaim "x" test $((08 + 1)) = 5', /never made/],
  ['for n in 08; do m=$((n + 1)); claim "x" test $m = 5; done', /did not run/],
  ['claim "x" grep -q milk <no-log', /no-log: No such file/],
  ['cd nowhere; claim "x" lacks log tea', /did not run/],
  ['run $nothing; claim "x" test "$status" = 0', /run was given no command/],
  ['claim "x"', /no command|asserts nothing/],
  ['quits() { exit 0; }; claim "x" quits', /never ended/],
  ['claim "x [rows: list]." true', /not read as the claim's rows/, true],
  ['claim "x (rows: list)" true', /not read/, true],
  ['claim "[rows: list] x" true', /not read/, true],
  ['claim "x [rows list]" true', /not read/, true],
  ['claim "x" [rows: list] true', /outside the claim's text/, true],
  ['claim "x [rows: $UNSET]" true', /names no row/],
  ["cat <<E\ntext", /here-document is never closed/, true],
  ['claim "x" true; fi', /bash cannot read it/, true],
  [`. ${HERE}/leaves.sh"`, /leaves.sh:1 ended the check/],
  ['. "$VERIFY_ROOT/lib/usage.sh"; usage', /usage.sh:1 ended the check/],
  ['. "$VERIFY_ROOT/lib/run.sh"; run false; claim "x" printed added', /replaced the library's run/],
  ['. "$VERIFY_ROOT/lib/claim.sh"\nclaim "x" false', /never made/],
  ['stand_in bin/deploy "echo no"', /bare name/],
  ['(sleep 60; claim "x" false) &', /wait for it/],
];
const LOST_ELSEWHERE = [
  [withLibrary(`. ${HERE}/typo.sh"; check`), /^verification\/typo.sh:1: there is no command "cliam"/],
  [withLibrary(`. ${HERE}/crlf.sh"; claim "x" clean`), /^verification\/crlf.sh:2: the line ends in CR/, true],
  [withLibrary(`. ${HERE}/broken.sh"`), /^verification\/broken.sh:\d: bash cannot read/, true],
  [withLibrary('cliam "x" false').replaceAll("\n", "\r\n"), /\.verify\.sh:3: there is no command "cliam"/],
  [plain("cat <<E\ntext"), /:3: the here-document/, true],
  [plain("grep -q tea log"), /:3: .* missed/],
  [plain('claim "x" false'), /start the check with \. "\$VERIFY_LIB"/],
  [plain('grep -q tea log && echo "ok - it has tea"'), /:3: the condition before "ok - it has tea" missed/],
  [plain('echo "ok - x (rows: list)"'), /:3: .* not read/, true],
  [plain('(while sleep 0.3; do echo "ok - still"; done) &'), /wait for/],
  [plain('echo "ok - x [rows: ad]"'), /unknown row "ad"; did you mean "add"/],
];

t.test("a lost assertion fails its feature, changes no row, and names the file, the line and the cure", async (t) => {
  const cases = [...LOST.map(([lines, ...rest]) => [withLibrary(lines), ...rest]), ...LOST_ELSEWHERE];
  const { product, run, results } = await runCases(
    t,
    "sh",
    cases.map(([source]) => source),
    { files: FILES },
  );
  const seen = (await product.verify("check")).stdout;
  for (const [at, [source, words, isStatic = false]] of cases.entries()) {
    const { outcome, counts, fault, lost, name } = results[at];
    const label = source.split("\n").slice(2, -1).join(" ");
    t.match({ outcome, counts, fault }, { outcome: "failed", counts: "unproven", fault: words }, label);
    if (at < LOST.length)
      t.match(lost?.[0], { file: `verification/${name}.verify.sh`, line: /^[34]$/, cure: /\w/ }, label);
    t.equal(seen.includes(`not ok - ${lost?.[0].file}:`), isStatic, `check: ${label}`);
  }
  t.equal(run.result().verdict.counts.broken, 0);
});

const HONEST = [
  "contains log milk; test -f log; within 1 test -f log",
  'if contains log tea; then echo "not ok - x"; fi',
  "contains log tea || true; grep -q tea log || :",
  "until contains log milk; do sleep 0.1; done; while contains log tea; do :; done",
  'contains log tea; claim "x" test $? = 1',
  'grep -q tea log\nfound=$?; claim "x" test "$found" = 1',
  'report() { local was=$?; claim "$1" test "$was" = 1; }; grep -q tea log; report "x"',
  'contains log tea && rm log; [ -f nothing ] && claim "x" false',
  'set -e; claim "x" printed added && contains log milk',
  'claim "x" printed added && claim "y" contains log milk && echo done',
  'claim "x" printed added || exit 1',
  'echo milk | claim "x" grep -q milk',
  'either() { contains log tea || contains log milk; }; claim "x" either',
  'both() { contains log milk && lacks log tea; }; claim "x" both',
  'each() { for w in mi lk; do grep -q $w log || return 1; done; }; claim "x" each',
  'not() { ! "$@"; }; claim "x" not contains log tea',
  '(sleep 0.2; echo tea >>log) & late() { contains log tea; contains log milk; }; until contains log tea; do sleep 0.05; done; claim "x" within 5 late',
  "if ! nosuchtool --version; then echo none; fi; nosuchtool 2>/dev/null || true; command -v nosuchtool >/dev/null",
  'run nosuchtool; claim "x" test "$status" = 127',
  'n=$(grep -c tea log); grep tea log >found; grep tea log | wc -l; claim "x" test "$n" = 0',
  "i=0; ((i++)); false; rm nothing; ls nothing",
  "sleep 30 & kill -9 $!; wait $!; kill $!",
  'e=; claim "x" test -z "$e"; claim "y" test -z $e; claim "z" test -z "$SECRET"; claim "w" test "${opt-}" = ""',
  'read -r first <log; for each in a; do claim "x" test "$first$each" = milka; done',
  'claim "prints (rows: 3) and 4 rows: all" true',
  'claim "x" ! test -f nothing; claim "y" ! grep -q tea log; claim "z" ! contains log tea',
  'claim "x" [[ -f log ]]; claim "y" [[ $output == add* ]]; claim "z" [[ "$output" =~ ^a.+d$ ]]',
  `run FOO="a b" sh -c 'echo "$FOO"'; claim "x" printed "a b"; claim "y" test -z "\${FOO-}"`,
  'stand_in cat "echo pretend"; stand_in sleep "exit 1"; run echo real; claim "x" printed real; claim "y" contains log milk',
  'PATH=/nowhere run echo real; claim "x" printed real; claim "y" test "$status" = 0',
  'set -C; stand_in mail "echo one"; stand_in mail "echo two"; run mail; claim "x" printed two',
  `set -aeuxC -o pipefail; IFS=,0; shopt -s nocasematch; run echo "A b"; claim "x" test "$output" = "A b"; claim "y" lacks log MILK; claim "z" within 1 printed "A b"`,
  `trap 'echo "not ok - trapped"' ERR; f() { false; true; }; f; claim "x" f; claim "y" ! contains log tea`,
  'echo() { :; }; printf() { :; }; read() { :; }; cat() { :; }; run builtin echo real; claim "x" printed real',
  'shopt -s expand_aliases; alias builtin=false local=false\n. "$VERIFY_LIB"\nunalias -a; claim "x" contains log milk',
  `printf 'a\\n\\n' >f; claim "x" contains f $'a\\n\\n'; claim "y" printed $'added\\n'`,
  `printf 'caf\\xe9\\0 milk' >f; claim "x" contains f milk`,
  `. ${HERE}/own.sh"; claim "x" contains "a b" b; finish`,
  '. "$VERIFY_ROOT/lib/contains.sh"; claim "x" contains log milk',
  '. "$VERIFY_ROOT/lib/busy.sh"; work',
  'claim "x" true; exit 0',
  `trap 'rm -f log; exit' EXIT; (exit 3); claim "x" test $? = 3`,
  'false | true; claim "x" test "${PIPESTATUS[*]}" = "1 0"; false last; claim "y" test "$_" = last',
  '(sleep 0.1; claim "x" true) & wait',
  "sleep 30 &",
  `claim "x" awk '/milk/ { found = 1 } END { exit !found }' log; claim "y" lacks log '^tea'`,
  `export want=milk; claim "x" bash -c 'grep -q "$want" log'; w=tea; claim "y" bash -c 'for w in milk; do grep -q $w log; done'`,
  'test_milk() { claim "x" contains log milk; }; for t in $(compgen -A function test_); do $t; done',
  'before=$(cat nothing 2>/dev/null); claim "x" test "$(cat nothing 2>/dev/null)" = "$before"',
  'cat log | while read -r l; do [ "$l" = tea ] || exit 1; done || echo other',
];

t.test("an honest check passes, whatever state its shell is in", async (t) => {
  const sources = [...HONEST.map(withLibrary), plain('grep -q milk log && echo "ok - it has milk [rows: add]"')];
  const { product, results } = await runCases(t, "sh", sources, { files: FILES });
  for (const [at, result] of results.entries()) t.equal(result.outcome, "passed", `${HONEST[at]}: ${said(result)}`);
  t.match(await product.verify("check"), { status: 0 });
});

const FAILING = [
  [`printf 'a\\n\\n' >f; claim "x" lacks f $'\\n\\n'`, /to lack/],
  ['claim "x" lacks log milk\r', /to lack "milk"/],
  [`IFS=$'\\n\\t'; echo "a b" >f; claim "x" lacks f zz "a b"`, /to lack/],
  ['. "$VERIFY_ROOT/lib/contains.sh"; claim "x" contains log tea', /to contain "tea"/],
  ['set -x; run true tea; claim "x" printed tea', /output with "tea"/],
  ['claim "x" ! grep -q tea no-log', /could not look/],
  ['claim "x" ! contains no-log tea', /could not look/],
  ['claim "x" [[ $output == gone* ]]', /success of/],
  ['both() { contains log milk; contains log tea; }; claim "x" both', /to contain "tea"/],
  ["set -e; contains log tea", /ended with exit 1/],
  ['(for n in 1 2 3 4 5 6; do echo working; sleep 0.4; done; echo "not ok - late"; echo "# too late") &', /too late/],
  ['"$VERIFY_ROOT/lib/run.sh"', /did not run/],
];

t.test("a miss that is noticed is the product's", async (t) => {
  const { results } = await runCases(
    t,
    "sh",
    FAILING.map(([lines]) => withLibrary(lines)),
    { files: FILES },
  );
  for (const [at, [lines, words]] of FAILING.entries()) {
    const { outcome, faultOfCheck } = results[at];
    t.match(
      { outcome, isChecks: Boolean(faultOfCheck), said: said(results[at]) },
      { outcome: "failed", isChecks: false, said: words },
      lines,
    );
  }
});

t.test("a failed claim beside a lost assertion still breaks its row", async (t) => {
  const { results } = await runCases(t, "sh", [withLibrary('cliam "x" true\nclaim "y" contains log tea')]);
  t.match(results[0], {
    counts: "broken",
    lost: { length: 1 },
    claims: [{ ok: false, at: "verification/c0.verify.sh:4" }],
  });
});

t.test("a loop over nothing is named, and known defects do not excuse an early end", async (t) => {
  const { results } = await runCases(t, "sh", [
    withLibrary('for f in $(find . -name tea); do claim "x" test -s "$f"; done'),
    withLibrary('claim "x [known]" false\n"$VERIFY_ROOT/bin/add" "" || exit 1'),
    withLibrary('claim "x [known]" false\nif true; then echo "not ok - y [known]"; exit 1; fi'),
  ]);
  t.match(results[0], { outcome: "passed", warnings: [/c0.verify.sh:3: this claim was never made/] });
  t.match(results[1].fault, /exit 1 at verification\/c1.verify.sh:4, before its later claims/);
  t.equal(results[2].fault, undefined);
});
