import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { marked } from "marked";
import t from "tap";
import { renderJunit } from "../../harness/report/junit.ts";
import { renderMarkdown } from "../../harness/report/markdown.ts";
import { headline } from "../../harness/report/summary.ts";
import { renderTap } from "../../harness/report/tap.ts";
import { suiteOf, until } from "../support/verify.ts";
import { mixedSuite, readTap, readXml, TITLES } from "./support.ts";

const FORMATS = ["html", "junit", "tap", "markdown", "json"];
const RUNNER_COMMAND = /^\s*::|##\[/m;
const tagsIn = (markdown) => new Set(String(marked.parse(markdown)).match(/<[a-z!][a-z\d]*/g));
const OWN_TAGS = ["<h2", "<h3", "<p", "<pre", "<code", "<ul", "<li", "<strong"];

async function reportsOf(product, run) {
  const all = await Promise.all(FORMATS.map((format) => product.verify("report", run.evidence, "--format", format)));
  return Object.fromEntries(all.map(({ stdout }, at) => [FORMATS[at], stdout]));
}

const product = mixedSuite(t);
const run = await product.verify("run", "--repeat", "2", "--junit", "junit.xml", "--archive", "../run.tgz");
const reports = await reportsOf(product, run);

t.test("every format has the counts of the run", async (t) => {
  t.equal(run.lines.at(-4), "verification: 2 passed, 4 failed, 1 skipped");
  for (const format of ["html", "junit", "tap", "markdown"])
    for (const line of run.lines.slice(-4, -1)) t.ok(reports[format].includes(line), `${format}: ${line}`);
  t.same(JSON.parse(reports.json), run.result());
  t.equal(reports.html, run.kept("report.html"));
  t.equal(reports.junit, product.read("junit.xml"));

  const xml = readXml(reports.junit);
  t.has(xml("testsuites")[0].attributes, { tests: "7", failures: "4", errors: "0", skipped: "1" });
  const casesWith = (name) => xml(name).map(({ parent }) => parent.attributes.name);
  t.same(casesWith("failure"), ["chance", "crash", "noisy", "silent"]);
  t.same(casesWith("skipped"), ["absent"]);

  const { totals, extra } = readTap(reports.tap);
  t.has(totals, { ok: false, count: 7, fail: 4, skip: 1, todo: 0, bailout: false });
  t.same(extra, []);
  t.match(reports.markdown, /### Skipped \(1\)\n\n- \*\*absent\*\*: needs no-such-program/);
});

t.test("what a check prints stays text", async (t) => {
  const { points } = readTap(reports.tap);
  t.same(
    TITLES.map((title) => points.filter(({ name }) => name === title).map(({ ok, skip }) => [ok, skip])),
    [[[false, false]], [[true, false]], [[true, false]], [[true, false]]],
  );
  t.equal(points.find(({ name }) => name === TITLES[0]).diag.detail, "expected <b>one</b>\n::error::forged");
  const printed = readXml(reports.junit)("system-out").find(({ parent }) => parent.attributes.name === "noisy").text;
  for (const text of [...TITLES, "red \\x1b \\x07 \\x00 \\ufffe"]) t.ok(printed.includes(text), text);
  t.same(
    [...tagsIn(reports.markdown)].filter((tag) => !OWN_TAGS.includes(tag)),
    [],
  );
  for (const format of FORMATS) t.notMatch(reports[format], RUNNER_COMMAND, format);
});

t.test("no text changes a count or breaks a parser", async (t) => {
  const pieces = [
    ..."\n\r\t\0\x1b\x85\u2028\uffff\ud800 \\#{}`*_<>&|a",
    "# SKIP",
    "# TODO",
    "]]>",
    "::",
    "##[",
    "...",
    "</pre>",
    "www.a.b",
    "http://a.b",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((some) => some.join(""));
  const check = fc.property(text, text, text, (first, second, third) => {
    const result = run.result();
    for (const feature of result.features) {
      for (const claim of feature.claims) Object.assign(claim, { text: first, detail: second });
      feature.output = third;
      if (feature.fault) feature.fault = second;
      if (feature.skip) feature.skip.reason = `x${third}`;
    }
    const [tap, junit, markdown] = [renderTap(result), renderJunit(result), renderMarkdown(result)];
    const { totals, points, extra } = readTap(tap);
    return (
      [totals.count, totals.fail, totals.skip, points.length, extra.length].join() === "7,4,1,18,0" &&
      readXml(junit)("failure").length === 4 &&
      [...tagsIn(markdown)].every((tag) => OWN_TAGS.includes(tag)) &&
      ![tap, junit, markdown].some((report) => RUNNER_COMMAND.test(report))
    );
  });
  t.doesNotThrow(() => fc.assert(check, { seed: 6, numRuns: 150 }));
});

t.test("a run that did not get through is green nowhere", async (t) => {
  const slow = suiteOf(t, { "a.sh": 'echo "ok - a"', "b.sh": "sleep 300", "c.sh": 'echo "ok - c"' });
  const started = slow.start(["run", "-j", "1", "--junit", "../junit.xml"]);
  await until("the first feature", () => started.output().includes("result: a passed"));
  started.child.kill("SIGINT");
  const stopped = await started.done;
  const { html, junit, tap, markdown } = await reportsOf(slow, stopped);
  t.equal(stopped.status, 130);
  t.match(html, /<header class="bad">[\s\S]*<h1>Interrupted/);
  t.match(markdown, /^## ❌ Interrupted[\s\S]*### Not run/);
  t.match(readTap(tap).totals, { ok: false, bailout: /interrupted.*not run: .*c/ });
  t.equal(readXml(junit)("error").length, 1);
  t.equal(junit, slow.read("../junit.xml"));

  const between = { ...stopped.result(), features: [stopped.feature("a")] };
  t.has(readXml(renderJunit(between))("testsuites")[0].attributes, { errors: "1" }, "though no feature failed");
  t.equal(readTap(renderTap(between)).totals.ok, false);
  t.equal(headline({ ...between, state: "finished" }).tone, "bad");
  const whole = { ...between, state: "finished", notRun: [] };
  t.equal(headline(whole).tone, "good");
  t.equal(headline({ ...whole, missedGates: ["--no-skips"] }).tone, "bad");
  t.equal(headline({ ...whole, changedByRun: ["bin/add"] }).tone, "mixed");
  t.equal(
    headline({ ...whole, verdict: { ...whole.verdict, counts: { ...whole.verdict.counts, stale: 1 } } }).tone,
    "mixed",
  );
  t.equal(headline({ ...whole, features: [] }).tone, "mixed");
  t.equal(headline({ ...whole, features: [{ ...stopped.feature("a"), grade: "rehearsal" }] }).tone, "mixed");
});

t.test("a summary of very many failures stays within GitHub's limit", async (t) => {
  const claims = Array(50).fill({ ok: false, text: "<".repeat(8000), rows: [], detail: "<".repeat(4000) });
  const markdown = renderMarkdown({ ...run.result(), features: Array(500).fill({ ...run.feature("noisy"), claims }) });
  t.ok(Buffer.byteLength(markdown) < 1024 * 1024);
  t.match(markdown, /### Failed \(500\)[\s\S]*- and \d+ more in report.html/);
});

t.test("on GitHub Actions a failed check is annotated and the summary is appended", async (t) => {
  const summary = join(product.base, "summary.md");
  appendFileSync(summary, "an earlier step\n");
  const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: summary, GITHUB_WORKSPACE: product.base };
  const ci = await product.verifyWith({ env }, "run", "noisy", "good", "--min-proven", "100%");
  t.same(
    ci.lines.filter((line) => RUNNER_COMMAND.test(line)),
    [
      "::error title=verify::gate missed: --min-proven 100%25: 1 of 10 behaviors are proven",
      "::error file=my product/verification/noisy.verify.sh,title=noisy failed::keeps the # SKIP marker%0Aexpected <b>one</b>%0A::error::forged",
    ],
  );
  t.match(ci.lines.at(-4), /^verification: /);
  t.match(readFileSync(summary, "utf8"), /^an earlier step\n## ❌ 1 feature failed, 1 gate missed\n/);

  const json = await product.verifyWith(
    { env: { ...env, GITHUB_STEP_SUMMARY: product.base } },
    "run",
    "crash",
    "--json",
  );
  t.equal(JSON.parse(json.stdout).features[0].outcome, "failed");
  t.match(json.stderr, /^::error file=.*it ended with exit 3\nverify: the step summary was not written/);
  t.equal(json.status, 1);
});

t.test("report needs no suite for a named run, and refuses what it cannot trust", async (t) => {
  const away = await product.verifyWith({ cwd: product.home }, "report", "../run.tgz", "--format", "tap");
  t.has(away, { status: 0, stdout: reports.tap });
  t.match(await product.verify("report", "--format", "juint"), { status: 2, stderr: /did you mean "junit"/ });
  t.match(await product.verify("run", "--junit", "no/such.xml"), {
    status: 2,
    stdout: /^$/,
    stderr: /--junit: cannot/,
  });
  appendFileSync(join(run.evidence, "noisy/transcript.txt"), "ok\n");
  const broken = await product.verify("report", run.evidence, "--format", "html");
  t.match(broken, { status: 2, stdout: /^$/, stderr: /seal .* is broken: noisy\/transcript.txt was changed/ });
});

t.test("a large report reaches a slow reader whole", async (t) => {
  const large = suiteOf(t, { "many.sh": 'for i in $(seq 6000); do echo "not ok - claim number $i of many"; done' });
  await large.verify("run");
  const under = ["sh", "-c", '"$@" | { sleep 0.5; cat; }', "-"];
  const { stdout } = await large.verifyWith({ under }, "report", "--json");
  t.ok(stdout.length > 500_000);
  t.equal(JSON.parse(stdout).features[0].claims.length, 6000);
});
