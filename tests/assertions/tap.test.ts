import fc from "fast-check";
import t from "tap";
import { LineReader } from "../../harness/run/claim-lines.ts";
import { needing } from "../support/needs.ts";
import { runCases, said } from "./product.ts";

function read(text, chunk = text.length) {
  const lines: any[] = [];
  const reader = new LineReader((line) => lines.push(line));
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunk) reader.write(bytes.subarray(at, at + chunk));
  reader.end();
  return lines;
}
const words = (lines) =>
  lines.flatMap(({ type, ok, text, rows, count, points }) => {
    if (type === "claim") return `${ok ? "+" : "-"}${text}${rows.length > 0 ? `@${rows}` : ""}`;
    return { "skipped point": "skip", plan: `${points}/${count}`, bail: "bail" }[type] ?? [];
  });

t.test("TAP as its producers write it", async (t) => {
  for (const [text, expected] of [
    ["1..2\nok 1 adds\nok 2 refuses", ["+adds", "+refuses", "2/2"]],
    ["ok 1\nok 2 adds [rows: a]\n1..2", ["+test 1", "+adds@a", "2/2"]],
    ["1..2\nok 1 adds\nok 2 mails # skip no server", ["+adds", "skip", "2/2"]],
    [
      "ok 1 - adds\nnot ok 2 - later # TODO known breakage\nok 3 - mended # TODO\n1..3",
      ["+adds", "skip", "skip", "3/3"],
    ],
    ["1..1\nnot ok 1 adds a #todo item", ["-adds a #todo item", "1/1"]],
    ["1..1\nnot ok 1 - x # SKIP", ["skip", "1/1"]],
    ["1..1\nnot ok 1 - x # skip it", ["-x # skip it", "1/1"]],
    ["1..1\nok 1 adds [rows: a] in 53ms", ["+adds@a", "1/1"]],
    ["TAP version 13\n# not ok 1 - logged\nok 1 - a\n1..1", ["+a", "1/1"]],
    ["TAP version 13\nok 1 - /t/none.mjs\n  ---\n  duration_ms: 3\n  ...\n1..1", ["skip", "1/1"]],
    ["1..0 # SKIP no database", ["skip", "0/0"]],
    ["ok 200 OK\nok 3 files", []],
    ["ok - keeps # SKIP\nnot ok - later # TODO", ["+keeps # SKIP", "-later # TODO"]],
    ["1..2\nok - a\nok - b", ["+a", "+b", "0/2"]],
    ["TAP version 13\nok 1 a\n  ---\n  out: |\n    not ok - x\n\n    not ok 1 y\n  ...\n1..1", ["+a", "1/1"]],
    ["ok 1 - a\n  ---\n  not ok - hidden\nok 2 - b", ["+a", "-hidden", "+b"]],
    [
      "# Subtest: g\n    ok 1 - a\n    not ok 2 - b # TODO\n    1..2\nok 1 - g [rows: r]\n1..1",
      ["+a@r", "skip", "1/1"],
    ],
    ["# Subtest: g\n    not ok 1 - a\n    1..1\nnot ok 1 - g # TODO\n1..1", ["skip", "1/1"]],
    ["# Subtest: g\n    ok 1 - a\n    1..1\nnot ok 1 - g\n1..1", ["+a", "-g", "1/1"]],
    ["# Subtest: g\n    not ok 1 - a\n    1..1\nok 1 - g\n1..1", ["-a", "1/1"]],
    ["TAP version 14\n# Subtest: g\n    ok 1 - a\n    not ok 2 - b", ["-b", "0/undefined"]],
    ["    not ok 1 - a\nok - b", ["+b", "-a"]],
    ["1..1\nok 1 a\n1..2\nok 1 b", ["+a", "1/1", "+b", "1/2"]],
    ["ok 1 - a\n1..1\nok 1 - b\n1..1", ["+a", "1/1", "+b", "1/1"]],
    ["1..2\r\n\u001b[32mok\u001b[0m 1 a\r\nBail out! no disk", ["+a", "bail", "1/2"]],
    ["1..2\nok 1 a\n50%not ok 2 - b", ["+a", "-b", "1/2"]],
  ] as const)
    t.same(words(read(text)), expected, JSON.stringify(text));
});

t.test("no output hides a plain failure or throws, however it is cut", async (t) => {
  const line = fc.constantFrom(
    ...["ok 1 a", "ok 2 - b {", "}", "not ok 3 # TODO", "1..2", "1..0", "TAP version 14", "# Subtest: s", "# c", ""],
    ...["  ---", "  ...", "  a: [", "    ok 1", "        ok 1", "    1..1", "    Bail out!", "  é\r", "pragma +strict"],
  );
  fc.assert(
    fc.property(fc.array(line), fc.array(line), fc.integer({ min: 1, max: 9 }), (before, after, chunk) => {
      const text = [...before, "not ok - the one", ...after].join("\n");
      const whole = words(read(text));
      return whole.includes("-the one") && String(whole) === String(words(read(text, chunk)));
    }),
    { seed: 11, numRuns: 500 },
  );
  t.same(words(read(`ok 1 - a\n${" ".repeat(40_000)}not ok 1 - deep`)), ["+a", "-deep"], "past the limit of nesting");
});

t.test("node:test", async (t) => {
  const file = (body) =>
    `cat >t.mjs <<'E'\nimport { describe, it } from "node:test";\n${body}\nE\nnode --test-reporter=tap t.mjs`;
  const { results } = await runCases(t, "sh", [
    file('describe("g", () => { it("a", () => {}); it.skip("b"); it.todo("c", () => { throw 1; }); });'),
    file('describe("g", () => { it.skip("a"); }); describe("empty", () => {});'),
    file('describe("g", () => { it("a", () => { throw new Error("boom"); }); });'),
    'echo "TAP version 13"; echo "ok 1 a"',
  ]);
  t.match(results, [
    { outcome: "passed", claims: { length: 1, 0: { text: "a" } } },
    { outcome: "skipped" },
    { outcome: "failed", claims: { length: 1, 0: { detail: /boom/ } } },
    { outcome: "failed", fault: /no plan/ },
  ]);
});

t.test("bats and Perl", needing("bats", "perl"), async (t) => {
  const bats = (body) => `printf '%s\\n' '@test "a" { true; }' '${body}' >t.bats; bats --tap t.bats`;
  const { results } = await runCases(t, "sh", [
    bats('@test "b" { skip; }'),
    bats('@test "b" { false; }'),
    `perl -MTest::More -e 'ok 1; subtest g => sub { ok 1, "a"; TODO: { local $TODO = "x"; ok 0 } done_testing }; done_testing'`,
  ]);
  t.same(
    results.map(({ outcome, claims }) => [outcome, claims.length]),
    [
      ["passed", 1],
      ["failed", 2],
      ["passed", 2],
    ],
  );
  t.match(said(results[1]), "false");
});
