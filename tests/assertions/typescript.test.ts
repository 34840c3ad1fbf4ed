import t from "tap";
import { suiteOf } from "../support/verify.ts";
import { runCases, said } from "./product.ts";

t.jobs = 2;
/** The case is line 4. */
const check = (line) => `export default feature(async ({ bin, run, claim, path, defer, standIn }) => {
await claim("it adds").succeeded(bin("add", "milk"));
${line}
});`;
const pause = (ms) => `await new Promise((done) => setTimeout(done, ${ms}));`;

const LOST = [
  ['await claim("x").value(bin("nosuch")).exists();', /whole result/],
  ['await claim("x").value([{ text: "milk" }]).lacks(/milk/);', /no text can match/],
  ['await claim("x").value({ text: "milk" }).lacks("milk");', /neither text nor a list/],
  ['await claim("x").file("log").exists("tea");', /drops "tea"/],
  ['await claim("x").file("log", "tea").exists();', /drops "tea"/],
  ['await claim("x").value(1).equals(1, 2);', /drops 2/],
  ['await claim("x").absent();', /no subject/],
  ['await claim("x", [], false).value(1).exists();', /last argument/],
  ['await claim("x").refused(bin("add"), { status: 2, say: "absent" });', /knows no "say"/],
  ['await claim("x").succeeded("add");', /no command that ran/],
  ['await claim("x").file("log").contains("");', /tells nothing/],
  ['await claim("x").file("log");', /asserts nothing/],
  ['claim("x").file("log").contains("tea");', /never judged/],
  ['await claim("x [rows: list]").value(1).exists();', /not read as the claim's rows/],
  ['await claim("x", ["lsit"]).value(1).exists();', /unknown row/],
  ['await claim("x").value("milk".indexOf("tea")).exists();', /would hold of -1/],
  ['await claim("x").value([]).exists();', /would hold of \[\]/],
  ['await claim("x").value(path("nothing")).exists();', /looks at a path/],
  ['await claim("x").value(path("log")).lacks("milk");', /looks at a path/],
  ['await claim("x").value((await bin("add", "a")).exitCode).absent();', /has no \.exitCode/],
  ['await claim("x").value(bin("add", "a").stderr).absent();', /await it first/],
  ['await claim("x").value(() => { path("log"); }).absent();', /returns nothing/],
  ['await claim("x").file("log").lacks(["milk", "tea"]);', /argument of its own/],
  ['console.assert(false, "x");', /only prints/],
  ['standIn("bin/deploy", "true");', /bare name/],
  [
    '[1].forEach(async () => { await bin("add", "a"); await claim("x").file("log").contains("tea"); });',
    /after the check had ended/,
  ],
  [`[1].forEach(async () => { ${pause(30_000)} await claim("x").value(1).equals(2); });`, /still to come/],
];

t.test("a lost assertion fails its feature, changes no row, and names its line", async (t) => {
  const { results } = await runCases(
    t,
    "ts",
    LOST.map(([line]) => check(line)),
  );
  for (const [at, [line, fault]] of LOST.entries()) {
    const { outcome, counts, lost, name } = results[at];
    const expected = {
      outcome: "failed",
      counts: "unproven",
      fault,
      lost: [{ file: `verification/${name}.verify.ts`, line: 4 }],
    };
    t.match({ outcome, counts, lost, fault: results[at].fault }, expected, line);
  }
});

t.test("every text of a chain counts, and what was found is told apart", async (t) => {
  const cases = [
    ['await claim("x").refused(bin("add"), "needs", "absent");', /says "needs" and "absent"/],
    ['await claim("x").value("1").equals(1);', /to equal 1\nfound: "1"/],
    ['await claim("x").value([1, 2]).lacks("1");', /to lack "1"/],
  ];
  const { results } = await runCases(
    t,
    "ts",
    cases.map(([line]) => check(line)),
  );
  for (const [at, [line, words]] of cases.entries())
    t.match([results[at].counts, said(results[at])], ["broken", words], line);
});

t.test("an honest check passes", async (t) => {
  const lines = [
    'await claim("x").value(false).absent();',
    'await claim("x").refused(bin("add"), "needs", /text/).refused(bin("add"), { says: "needs" });',
    'await Promise.all(["mi", "lk"].map(async (text) => { await bin("add", "a"); await claim(text).file("log").contains(text); }));',
    'defer(() => claim("x").file("log").exists());',
    "setInterval(() => {}, 1000);",
  ];
  const { results } = await runCases(t, "ts", lines.map(check));
  for (const [at, result] of results.entries()) t.equal(result.outcome, "passed", `${lines[at]} ${said(result)}`);
});

t.test("each check has modules of its own, and finds an entry point where the config says", async (t) => {
  const source = `import { seen, home } from "./state.ts";
import counter from "./counter.cjs";
export default feature(async (check) => {
  seen.push(1);
  await check.claim("fresh").value([seen.length, home, ++counter.count]).equals([1, check.home, 1]);
  await check.claim("found").succeeded(check.bin("scripts/hi"), "hello");
});`;
  const files = {
    "verification/state.ts": "export const seen = []; export const home = process.env.VERIFY_HOME;",
    "verification/counter.cjs": "module.exports = { count: 0 };",
    "scripts/hi": "#!/bin/sh\necho hello\n",
  };
  const product = suiteOf(
    t,
    { "a.ts": source, "b.ts": source },
    { files, config: { sources: { bin: ["scripts/*"] }, holes: "count" } },
  );
  t.match(await product.verify("run", "--jobs", "1"), { status: 0, stdout: "2 passed" });
});

t.test("an answer that nothing reads fails, and a claim that is never reached is named", async (t) => {
  const { results } = await runCases(t, "ts", [
    check("return false;"),
    check('for (const _ of []) await claim("x").value(1).equals(2);'),
  ]);
  t.match(results, [
    { counts: "unproven", fault: /returned false/ },
    { outcome: "passed", warnings: [/c1.verify.ts:4: this claim was never made/] },
  ]);
});
