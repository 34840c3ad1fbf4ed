import { join } from "node:path";
import t from "tap";
import { eventsOf } from "../../harness/runners/judge.ts";
import { readJunit } from "../../harness/runners/read-junit.ts";
import { readTap } from "../../harness/runners/read-tap.ts";
import { tempDir, writeFiles } from "../support/verify.ts";

const dir = tempDir(t);

/** What a check learns, one short line an event. */
async function learn(read, text, { status = 0, rows = [] } = {}) {
  writeFiles(dir, { report: text });
  const report = await (read === readJunit ? read([join(dir, "report")]) : read(join(dir, "report")));
  return eventsOf(report, { command: "it", exit: { kind: "exited", status }, rows, advice: "" }).map((event: any) =>
    event.type === "claim"
      ? `${event.ok ? "ok" : "not ok"} ${event.text}${event.rows.map((row) => ` @${row}`).join("")}${event.detail ? `: ${event.detail}` : ""}`
      : event.reason
          .trim()
          .replace("it proves nothing: ", "! ")
          .replace(/ \(\d+:\d+: .*/, ""),
  );
}

const TAP = [
  ["a plan first", "1..2\nok 1 a\nok 2 - b\n", ["ok a", "ok b"]],
  ["a plan last, CRLF, a mark and colours", "\uFEFFok 1 a\r\n\u001b[32mok 2 b\u001b[0m\r\n1..2", ["ok a", "ok b"]],
  ["no numbers", "ok - a\nnot ok - b\nok\n1..3\n", ["ok a", "not ok b", "ok test 3"], { status: 1 }],
  [
    "comments explain a failure",
    "1..2\nnot ok 1 a\n# line 4\n#  no\nok 2 b\n# fine\n",
    ["not ok a: line 4\n no", "ok b"],
  ],
  ["a quoted failure", "1..1\nok 1 a\n# not ok 1 - inner\n", ["ok a"]],
  [
    "own rows, anywhere",
    "1..3\nok 1 a [rows: x y]\nok 2 b [rows: z] c\nok 3 d\n",
    ["ok a @x @y", "ok b c @z", "ok d @r"],
    { rows: ["r"] },
  ],
  ["a group's rows", "# Subtest: g\n    ok 1 - a\n    1..1\nok 1 - g [rows: x]\n1..1\n", ["ok a @x"], { rows: ["r"] }],
  [
    "skips and to-dos",
    "1..3\nok 1 a # SKIP why\nnot ok 2 b # TODO\nok 3 c\n",
    ["ok c", "2 skipped tests: a # SKIP why, b # TODO"],
  ],
  ["a skipped file", "1..0 # SKIP no perl\n", ["1 skipped test: no perl"]],
  ["two documents", "1..1\nok 1 a\n1..1\nok 1 b\n", ["ok a", "ok b"]],
  ["nothing", "", ["! it reported no test"]],
  ["an empty plan", "1..0\n", ["! it reported no test"]],
  ["no TAP", "all fine\n", ["! it reported no test, and it ended with exit 2"], { status: 2 }],
  ["go test's summary", "ok  \tpkg\t0.1s\n", ["! its TAP has no plan, so it may have been cut short"]],
  ["no plan", "ok 1 - a\nnot ok 2 - b\n", ["not ok b", "! its TAP has no plan, so it may have been cut short"]],
  ["cut short", "1..3\nok 1 a\n", ["! it planned 3 tests and reported 1, and it ended with exit 139"], { status: 139 }],
  ["a second document cut short", "1..1\nok 1 a\n1..2\nok 1 b\n", ["! it planned 2 tests and reported 1"]],
  ["a bail", "1..1\nok 1 a\nBail out! no db\n", ["! it bailed out: no db"]],
  [
    "green, and exit 1",
    "1..1\nok 1 a\n",
    ["! no test failed, and it ended with exit 1, so some may not have loaded or run"],
    { status: 1 },
  ],
  [
    "git's old style",
    "*   ok 1: a\n* skip 2: b\n* FAIL 3: c\n-x\n* failed 1 among 3 test(s)\n",
    ["ok a", "not ok c: -x", "1 skipped test: b # SKIP"],
    { status: 1 },
  ],
  ["git's old style, cut short", "*   ok 1: a\n", ["! its TAP has no plan, so it may have been cut short"]],
] as const;
for (const [name, text, expected, options] of TAP as any)
  t.test(`TAP: ${name}`, async (t) => t.strictSame(await learn(readTap, text, options), expected));

const suite = (cases) => `<testsuite name="s" tests="1" failures="0">${cases}</testsuite>`;
const one = (inner, more = "") => `<testcase classname="c" name="a" ${more}>${inner}</testcase>`;
const UNREADABLE = ["! report is cut off, or is no JUnit XML in UTF-8"];
const JUNIT = [
  ["a bare suite", suite(one("<system-out>hi</system-out>")), ["ok c a"]],
  [
    "a mark, a declaration and nesting",
    `\uFEFF<?xml version="1.0"?>\r\n<testsuites>${suite(suite(one("")))}</testsuites>`,
    ["ok c a"],
  ],
  ["an error that the counts leave out", suite(one('<error message="boom">at x</error>')), ["not ok c a: boom\nat x"]],
  ["counts that no case bears out", `<testsuite failures="3">${one("")}</testsuite>`, ["ok c a"]],
  ["skipped, and an error", suite(one("<skipped/><error/>")), ["not ok c a"]],
  ["skipped", suite(one("<skipped/>")), ["1 skipped test: c a"]],
  ["not run, by an attribute", suite(one("", 'status="notrun"')), ["1 skipped test: c a"]],
  ["failed, by an attribute", suite(one("", 'status="fail"')), ["not ok c a"]],
  ["an error with retries", suite(one("<error>x</error><rerunError>x</rerunError><rerunError/>")), ["not ok c a: x"]],
  [
    "a pass after a retry",
    suite(one("<flakyFailure/>")),
    ["not ok c a: it failed, and passed only when it was tried again"],
  ],
  [
    "listed twice, with a failure",
    suite(one("<failure/>") + one("")),
    ["not ok c a: it failed, and passed only when it was tried again"],
  ],
  ["listed twice, unmarked", suite(one("") + one("")), ["1 skipped test: c a (it is listed twice, as after a retry)"]],
  [
    "one name in two suites",
    `<testsuites><testsuite name="x">${one("")}</testsuite>${suite(one(""))}</testsuites>`,
    ["ok c a", "ok c a"],
  ],
  ["a suite's own error", suite(`${one("")}<error>set-up</error>`), ["ok c a", "not ok the suite s: set-up"]],
  ["colour codes", suite(one("<failure>\u001b[1mx&#27;</failure>")), ["not ok c a: [1mx\u001b"]],
  [
    "rows",
    `<testsuite name="[rows: y]"><testcase name="t[rows: x]"/><testcase name="u"/></testsuite>`,
    ["ok t @x", "ok u @y"],
  ],
  [
    "node:test's empty group",
    '<testsuites><testcase name="g" classname="test"/><!-- pass 0 --></testsuites>',
    ["1 skipped test: g (it holds no test)"],
  ],
  [
    "node:test's empty file",
    suite('<testcase name="/a b/c.test.js" classname="test"/>'),
    ["1 skipped test: /a b/c.test.js (it holds no test)"],
  ],
  ["an empty suite", suite(""), ["! it reported no test"]],
  ["cut off", `<testsuite>${one("")}`, UNREADABLE],
  ["an empty file", "", UNREADABLE],
  ["UTF-16", Buffer.from(`\uFEFF${suite(one(""))}`, "utf16le"), UNREADABLE],
  [
    "another root",
    `<html>${one("")}</html>`,
    ["! report is cut off, or is no JUnit XML in UTF-8 (its root is <html>)"],
  ],
  [
    "an entity from outside",
    `<!DOCTYPE x [<!ENTITY e SYSTEM "other">]>${suite(one("<failure>&e;</failure>"))}`,
    UNREADABLE,
  ],
] as const;
for (const [name, text, expected] of JUNIT)
  t.test(`JUnit: ${name}`, async (t) => t.strictSame(await learn(readJunit, text), expected));
