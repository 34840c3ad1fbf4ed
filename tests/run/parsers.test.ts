import t from "tap";
import { parseLine } from "../../harness/run/claim-lines.ts";
import { shell } from "../../harness/run/kinds/shell.ts";
import { ignoredSettings } from "../../harness/run/kinds/shell-header.ts";
import { readTypeScriptHeader } from "../../harness/run/kinds/typescript-header.ts";

const PLAIN = { grade: "drive", needs: [], proves: [], timeoutSec: undefined, uses: [], reuse: true };

t.test("the header of a shell check", async (t) => {
  for (const [source, header] of [
    ["", {}],
    ["#!/bin/bash\n# needs: git, jq tmux\n# needs: curl", { needs: ["git", "jq", "tmux", "curl"] }],
    ['set -eu\n. "$VERIFY_LIB"\n\n  #Proves : a b\n', { proves: ["a", "b"] }],
    ["# proves: a\r\n# reuse: no\r\n", { proves: ["a"], reuse: false }],
    ["cat <<E\n# proves: a\nE", {}],
    ["# it proves: a", {}],
    ["# timeoutSec: 1.5", { timeoutSec: 1.5 }],
    ["# timeoutSec: soon", {}],
    ["# timeoutSec: 0", {}],
    ["# uses: .env, data/**\n# uses: b", { uses: [".env", "data/**", "b"] }],
    ['# uses: "my file" *.{a,b}', { uses: ["my file", "*.{a,b}"] }],
    ["# uses: my file", { uses: ["my", "file", "my file"] }],
    ["# reuse: Yes", {}],
    ["# reuse: never", { reuse: false }],
    ["# reuse: yes\n# reuse: no", { reuse: false }],
  ] as const)
    t.strictSame(shell.readHeader(source), { ...PLAIN, ...header }, JSON.stringify(source));
});

t.test("comments that look like a setting, and are none", async (t) => {
  for (const [source, warnings] of [
    ["# prove: a", ['"# prove:" is no setting; did you mean "# proves:"?']],
    ["#!/bin/bash\r\n#Need : git\r\n", ['"# Need:" is no setting; did you mean "# needs:"?']],
    ["# timeout: 600", ['"# timeout:" is no setting; did you mean "# timeoutSec:"?']],
    ["# timeout_sec: 600", ['"# timeout_sec:" is no setting; did you mean "# timeoutSec:"?']],
    ["# timeoutSec: 10m", ['"# timeoutSec: 10m" is ignored; give a number of seconds above 0']],
    ["# Proves: a\n# needs: git\n# timeoutsec: 5", []],
    ["# proves: a\n# proved: by reading the log", []],
    ["# Notes: none\n# Process: first this\n# Usage: run it", []],
    ["cat <<E\n# prove: a\nE", []],
  ])
    t.strictSame(ignoredSettings(source), warnings, JSON.stringify(source));
});

t.test("the header of a TypeScript check", async (t) => {
  const computed = { isComputed: true };
  for (const [source, header] of [
    ["feature({}, f)", {}],
    ["feature(async () => { const o = { needs: ['a'] }; })", {}],
    ['feature({ needs: [\'a\', `b`,], "proves": ["c"], }, f)', { needs: ["a", "b"], proves: ["c"] }],
    ["feature({ session: true, timeoutSec: 1_000 }, f)", { grade: "session", timeoutSec: 1000 }],
    ["feature({ uses: ['*.{a,b}'], reuse: false }, f)", { uses: ["*.{a,b}"], reuse: false }],
    ["// feature({ reuse: false })\nfeature({ /* needs: ['a'] */ }, f)", {}],
    ["const s = 'feature({ reuse: false })'; feature({}, f)", {}],
    ["feature({ needs: [...TOOLS, 'git'] }, f)", computed],
    ["feature({ uses: ['a' + 'b'] }, f)", computed],
    ["feature({ uses: ['a\\\\b'] }, f)", computed],
    ["feature({ reuse: !slow }, f)", computed],
    ["feature({ reuse }, f)", computed],
    ["feature({ ...shared }, f)", computed],
    ["feature({ [key]: false }, f)", computed],
    ["feature(options, f)", computed],
    ["export { default } from './other.ts'", computed],
  ] as const)
    t.strictSame(readTypeScriptHeader(source), { ...PLAIN, isComputed: false, ...header }, JSON.stringify(source));
});

t.test("a line of a check's output", async (t) => {
  const held = (text, rows: string[] = []) => ({ type: "claim", ok: true, text, rows });
  const missed = (text, more = {}) => ({ ...held(text), ok: false, comment: undefined, ...more });
  for (const [line, parsed] of [
    ["ok - adds", held("adds")],
    ["ok 12 - adds\r", held("adds")],
    ["\u001b[32mok\u001b[0m - adds", held("adds")],
    ["ok - adds [rows: a, b c]", held("adds", ["a", "b", "c"])],
    ["ok - adds [Row: a]", held("adds", ["a"])],
    ["ok - says not ok - twice", held("says not ok - twice")],
    ["ok", undefined],
    ["ok - ", undefined],
    ["  ok - indented", undefined],
    ["look - here", undefined],
    ["not okay", undefined],
    ["not ok", missed("")],
    ["  not ok 3 - adds [rows: a]", missed("adds", { rows: ["a"] })],
    ["50%not ok - adds", missed("adds")],
    ["# not ok - adds", missed("adds", { comment: "# not ok - adds\n" })],
    ["1..3 of them", undefined],
    ["Bail out! no disk", { type: "bail", reason: "no disk" }],
    ["skip: no tmux", { type: "skip", reason: "no tmux" }],
    ["warn - slow", { type: "warning", text: "slow" }],
    ["#verify skip no tmux", { type: "library", verb: "skip", rest: "no tmux" }],
    ["ok - adds [known] [rows: a]", held("adds [known]", ["a"])],
    ["ok - adds [rows: a] [known]", held("adds [known]", ["a"])],
    ["/a.sh: Zeile 3: x: nicht gefunden", { type: "complaint", text: "/a.sh: Zeile 3: x: nicht gefunden" }],
    ["a.txt: line 3: fine", undefined],
  ] as const)
    t.strictSame(parseLine(line), parsed, JSON.stringify(line));
});
