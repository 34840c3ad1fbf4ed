import t from "tap";
import { asPattern, FileIndex, patternMatcher } from "../../harness/usage/file-index.ts";
import { languageOf, readingOf } from "../../harness/usage/read-text.ts";
import { ANY, STAR } from "../../harness/usage/reading.ts";
import { readShell } from "../../harness/usage/shell-reading.ts";
import { Values } from "../../harness/usage/values.ts";

/** In these tables `?` is text that cannot be known, and `*` a glob's wildcard. */
const shown = (value) => value.replaceAll(ANY, "?").replaceAll(STAR, "*");
const meant = (value) => value.replaceAll("?", ANY).replaceAll("*", STAR);

/** Each reference of the script /p/bin/me, as a use and a value. */
function referencesIn(source) {
  const text = { label: "me", path: "/p/bin/me", isCheck: false, reading: readShell(source, false) };
  const values = new Values(new Map([[text, []]]), { ROOT: "/p" }, (value) => value.startsWith("/p/"));
  values.add(text);
  return text.reading.references.flatMap(({ word, use }) => values.of(word, text).map((value) => [use, shown(value)]));
}

const distinct = (list) => [...new Set(list)].sort().join(" ");

t.test("what a line may do to bin/x", async (t) => {
  for (const [line, uses] of [
    ["# sh bin/x", ""],
    ["cat <<E\nsh bin/x\nE", ""],
    ["cat >f <<E\nsh bin/x\nE", "read"],
    ['echo "sh bin/x"', ""],
    ['echo "sh bin/x" >f', "read"],
    ["bin/x --flag", "start"],
    ["A=1 exec nohup bin/x", "start"],
    ["trap 'bin/x' EXIT", "start"],
    ["eval 'bin/x a'", "start"],
    ["test -x bin/x", "look"],
    ["[[ -f bin/x ]]", "look"],
    ["[[ -s bin/x ]]", "read"],
    ["type bin/x", "look"],
    ["wc <bin/x", "read"],
    ["bash -n bin/x", "read"],
    ["sh -n bin/x", "read"],
    ["grep sudo bin/x", "read"],
    ["env -i cat bin/x", "read"],
    ["jq . bin/x", "read"],
    ["grep -r a bin/x", "walk"],
    [". bin/x", "source"],
    ["command source -- bin/x", "source"],
    ["sh <<E\n. bin/x\nE", "read source"],
    ["sh script <<E\n. bin/x\nE", "read"],
    ['quietly . bin/x; quietly() { "$@" >/dev/null; }', "read source start"],
    ["/bin/dash -e bin/x", "shell walk"],
    ["retry 3 sh bin/x", "read shell"],
    ["for s in bash zsh; do $s bin/x; done", "read shell"],
    ["env -i A=1 bin/x", "blind read"],
    ['env -i BASH_ENV="$BASH_ENV" bin/x', "read"],
    ["BASH_ENV= bin/x", "blind"],
    ["sudo -u test bin/x", "blind read"],
    ["exec -c bin/x", "blind read"],
    ["bash -o posix bin/x", "blind read"],
    ["bash -o pipefail bin/x", "read"],
  ]) {
    const found = referencesIn(line).flatMap(([use, value]) => (value === "bin/x" ? use : []));
    t.equal(distinct(found), uses, line);
  }
});

t.test("what a word can stand for", async (t) => {
  for (const [line, values] of [
    [". 'a b'/\"c\"", "a b/c"],
    ['. "$ROOT/a"', "/p/a"],
    ['. "$(dirname "$0")/a"', "/p/bin/a"],
    ['. "${BASH_SOURCE[0]%/*}/a"', "/p/bin/a"],
    ['d=$(cd "$(dirname "$0")/.." && pwd); . "$d/a"', "/p/bin/../a"],
    ['. "$(realpath "$ROOT/a")"', "/p/a"],
    ['. "$(command -v a || which b)"', "a b"],
    ['. "${ROOT:-/q}/a"', "/p/a /q/a"],
    [". lib/{a,b}.sh", "lib/a.sh lib/b.sh"],
    ['for f in lib/*.sh; do . "$f"; done', "lib/*.sh"],
    ['load() { . "lib/$1"; }; load a; load b', "lib/a lib/b"],
    ['f() { local n=a; . "$n"; }; n=b', "a"],
    ['m=([k]=a b); . "${m[k]}"', "a b"],
    ['read -r n; . "lib/$n"', "lib/?"],
    ['. "$(date)/${ROOT/p/q}"', "?/?"],
    ['n=$n/a; . "$n"', "?/a"],
  ]) {
    const found = referencesIn(line).flatMap(([use, value]) => (use === "source" ? value : []));
    t.equal(distinct(found), values, line);
  }
});

t.test("what takes the hook from all that a script starts", async (t) => {
  for (const [line, drops] of [
    ["unset A BASH_ENV", true],
    ["export -n BASH_ENV", true],
    ["export BASH_ENV=mine", true],
    ["for n in A BASH_ENV; do unset $n; done", true],
    ["for n in $(compgen -e); do unset $n; done", true],
    ["for n in A B; do unset $n; done", false],
    ["set -o posix", false],
    ["echo unset BASH_ENV", false],
    ['export BASH_ENV="$BASH_ENV"', false],
    ["BASH_ENV= bin/x", false],
  ] as const)
    t.equal(readShell(line, false).dropsHook, drops, line);
});

t.test("only a script that cannot be parsed hides everything", async (t) => {
  t.equal(readShell("if true; then", false).hidesAll, true);
  t.equal(readShell("eval 'if true; then'", false).hidesAll, false);
  t.equal(readShell('c=\'eval "$c" again\'; eval "$c"', false).hidesAll, false);
});

t.test("the language of a file", async (t) => {
  for (const [file, text, language] of [
    ["/p/a", "#!/usr/bin/env bash\n", "shell"],
    ["/p/a", "#!/bin/sh -e\n", "shell"],
    ["/p/a", "true\n", "shell"],
    ["/p/a.sh", "", "shell"],
    ["/p/a.sh", "#!/usr/bin/python3\n", "other"],
    ["/p/a", "#!/usr/bin/fish\n", "other"],
    ["/p/a.bats", "#!/bin/bash\n", "other"],
    ["/p/a", "#!/usr/bin/env node\n", "javascript"],
    ["/p/a.mts", "", "javascript"],
  ])
    t.equal(languageOf(file, text), language, `${file} ${text.trim()}`);
});

t.test("of another language, the words are known", async (t) => {
  for (const [source, isCheck, words, hidesAll] of [
    ['// bin/a\nread("bin/b", "c")', false, "bin/b c", false],
    ['spawn("bin/a", { env: {} })', false, "bin/a", true],
    ['spawn("bin/a", process.env)', false, "bin/a process.env", false],
    ['import "./help.js"', true, "./help.js ./help.ts", false],
    ['import "node:child_process"', true, "", true],
  ] as const) {
    const reading = readingOf(source, { language: "javascript", isCheck });
    t.same([distinct(reading.references.flatMap(({ word }) => word)), reading.hidesAll], [words, hidesAll], source);
  }
});

const PATHS = ["bin/add", "bin/list", "lib/a.sh", "lib/deep/a.sh", "lib/b.sh"];

t.test("the files that a value names", async (t) => {
  const files = PATHS.map((path) => `/p/${path}`);
  const index = new FileIndex(files, ["/p"], ["/p/own/check.sh"]);
  for (const [value, walks, named] of [
    ["/p/bin/add", false, "bin/add"],
    ["/p/lib/../bin/./add", false, "bin/add"],
    ["/p/add", false, ""],
    ["dd", false, ""],
    ["a.sh", false, "lib/a.sh lib/deep/a.sh"],
    ["?/../lib/a.sh", false, "lib/a.sh"],
    ["/elsewhere/bin/add", false, "bin/add"],
    ["/usr/sbin/add", false, ""],
    ["/p/lib/*.sh", false, "lib/a.sh lib/b.sh"],
    ["/p/lib/?", false, "lib/a.sh lib/b.sh lib/deep/a.sh"],
    ["bin/*", false, "bin/add bin/list"],
    ["?/?", false, ""],
    ["/p/bin", false, ""],
    ["/p/bin", true, "bin/add bin/list"],
    ["p", true, ""],
    ["check.sh", false, "own/check.sh"],
    ["/p/own/*", false, ""],
  ] as const)
    t.equal(distinct(index.named(meant(value), walks).map((file) => file.slice(3))), named, `${value} ${walks}`);
});

t.test("a value that is stored names the same files", async (t) => {
  const match = patternMatcher(PATHS, "/p");
  for (const [value, pattern, named] of [
    ["/p/lib/*.sh", "./lib/*.sh", "lib/a.sh lib/b.sh"],
    ["?/a.sh", "**/a.sh", "lib/a.sh lib/deep/a.sh"],
    ["/p/add", "./add", ""],
  ]) {
    t.equal(asPattern(meant(value), "/p"), pattern);
    t.equal(distinct(match([pattern])), named, pattern);
  }
  t.equal(distinct(match(["./bin/"])), "bin/add bin/list");
});
