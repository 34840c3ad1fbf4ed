import fc from "fast-check";
import { marked } from "marked";
import t from "tap";
import { judgeFeature } from "../../harness/challenge/judge.ts";
import { renderComment } from "../../harness/report/comment.ts";
import { comparisonAnnotations } from "../../harness/report/comparison-annotations.ts";
import { code, inline } from "../../harness/report/markdown-text.ts";

const OWN_TAGS = /^<(h[234]|p|pre|code|ul|li|strong|details|summary)$/;
const html = (markdown) => String(marked.parse(markdown));
/** What GitHub goes on to search for mentions and issues. */
const prose = (markdown) =>
  html(markdown)
    .replace(/<(pre|code)>.*?<\/\1>/gs, " ")
    .replace(/&#39;/g, "'");

function comparisonOf(text, { features = 1, claims = 1, commands = 1 } = {}): any {
  const result = (name, ok) => ({
    name,
    outcome: ok ? "passed" : "failed",
    grade: "drive",
    check: "verification/a.verify.sh",
    warnings: [],
    output: text,
    commands: [{ command: text, ending: "exit 0", output: text }],
    claims: Array.from({ length: claims }, () => ({
      ok,
      text,
      rows: [],
      detail: text,
      at: `${text}:4`,
      commands: [0],
    })),
  });
  const pairs = Array.from({ length: features }).flatMap((_, at) => [
    [result(`hurt-${at}`, true), result(`hurt-${at}`, false)],
    [result(`fixed-${at}`, false), result(`fixed-${at}`, true)],
    [result(`red-${at}`, false), result(`red-${at}`, false)],
    [result(`shy-${at}`, true), { ...result(`shy-${at}`, true), outcome: "skipped", skip: { reason: text } }],
  ]);
  const counts = { total: 1, proven: 0, exercised: 0, broken: 0 };
  const side = (at) => ({ label: text, commit: "0".repeat(40), counts, features: pairs.map((pair) => pair[at]) });
  const unrun = Array.from({ length: commands }, (_, at) => ({
    line: 2 * at,
    lastLine: 2 * at,
    text,
    state: "did not run",
  }));
  return {
    base: side(0),
    change: side(1),
    features: pairs.map(([base, change]: any) => judgeFeature(base, change, { added: new Map(), removed: new Map() })),
    range: "a..b",
    changed: [text],
    changedAndNotRun: [text],
    notes: [`x ${text}`],
    staleReceipts: [{ feature: "talk", rows: ["row"], by: [text] }],
    coverage: [
      { path: text, commands: unrun, doubt: text },
      { path: text, commands: [], notMeasurable: `x${text}` },
    ],
  };
}

t.test("what GitHub would link is written as code", async (t) => {
  for (const [text, written] of [
    ["ask @octocat.", "ask `@octocat`."],
    ["see #123, GH-4 and a/b#5", "see `#123`, `GH-4` and `a/b#5`"],
    ["@a/team@b#1", "`@a/team@b#1`"],
    ["me@example.invalid :tada:", "`me@example.invalid` `:tada:`"],
    ["# 1 @ 2 *b* a:1:2", "\\# 1 \\@ 2 \\*b\\* a\\:1\\:2"],
  ])
    t.equal(inline(text), written);
  t.equal(html(code("`a` ``b")), "<p><code>`a` ``b</code></p>\n");
});

t.test("no text becomes markup, a mention, a link or a runner's command", async (t) => {
  const pieces = [
    ..."\n\r\0\x1b \\#`*_<>&|a.-[]!",
    "@octocat",
    "#123",
    "```",
    "::",
    "##[",
    "</pre>",
    "</details>",
    "http://a.b",
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((some) => some.join(""));
  const check = fc.property(texts, (text) => {
    const comparison = comparisonOf(text);
    const comment = renderComment(comparison, "/evidence");
    const annotations = comparisonAnnotations(comparison, { checkout: "/w", configDir: "/w" }, "/w");
    return (
      (html(comment).match(/<[a-z!][a-z\d]*/g) ?? []).every((tag) => OWN_TAGS.test(tag)) &&
      html(comment).match(/<h[234]>/g)?.length === 7 &&
      !/@\w|#\d|:\/\//.test(prose(comment)) &&
      !/^\s*::|##\[/m.test(comment) &&
      annotations.every((line) => /^::(error|warning|notice) /.test(line) && !/[\r\n]|##\[/.test(line))
    );
  });
  t.doesNotThrow(() => fc.assert(check, { seed: 3, numRuns: 400 }));
});

t.test("a comment of any size fits, keeps every section in order, and says what it left out", async (t) => {
  for (const text of ["short", "é<".repeat(2000)]) {
    const comment = renderComment(comparisonOf(text, { features: 100, claims: 21, commands: 3000 }), "/evidence");
    t.ok(Buffer.byteLength(comment) <= 65_536 && Buffer.byteLength(comment) > 50_000);
    t.match(
      comment,
      /### Regressions \(100\).*<pre>.*Left out.*### Proofs \(100\).*Left out.*no check ran \(3000\).*Left out.*makes stale \(1\).*Evidence/s,
    );
    const section = /no check ran \(3000\)(.*?)Left out\D+(\d+) more/s.exec(comment) ?? [];
    t.equal((section[1]?.match(/^- /gm)?.length ?? 0) + Number(section[2]), 3000);
  }
  t.notMatch(renderComment(comparisonOf("short"), "/evidence"), /left out/i);
});
