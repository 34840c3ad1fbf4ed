import t from "tap";
import { row, suiteOf } from "../support/verify.ts";

const check = (body, options = "{}") => `export default feature(${options}, async (check) => {
  const { bin, run, claim, must, write } = check;
  ${body}
});`;
const HOLDS = 'await claim("it holds").value(1).equals(1);';
const files = { "bin/say": '#!/bin/sh\necho "$@"\n', "bin/refuse": '#!/bin/sh\necho "no way" >&2\nexit 3\n' };
const rows = [row("say", "unproven", "#1", "bin:say"), row("refuse", "unproven", "#1", "bin:refuse")];

// Each case is [conditions of one claim, whether it holds].
const CLAIMS = [
  ['.succeeded(bin("say", "a  b", "$HOME"), "a  b $HOME")', true],
  ['.succeeded(bin("say", "hello"), /bye/)', false],
  ['.succeeded(bin("refuse"))', false],
  ['.succeeded(bin("say", "hello")).lacks("bye")', true],
  ['.succeeded(bin("say", "hello")).lacks("hello")', false],
  ['.refused(bin("refuse"), /no way/)', true],
  ['.refused(bin("refuse"), { status: 3 })', true],
  ['.refused(bin("refuse"), { status: 4, says: "no way" })', false],
  ['.refused(bin("say", "no way"), /no way/)', false],
  ['.refused(bin("refuse"), undefined)', false],
  ['.refused(bin("refuse"), /.*/)', false],
  ['.refused(bin("absent"), /absent/)', false],
  ['.refused(run("sh", "-c", "echo no way; kill -9 $$"), /no way/)', false],
  ['.refused(run("sh", "-c", "no-such-program"), /not found/)', false],
  ['.refused(check.using({ timeoutSec: 0.2 }).run("sh", "-c", "echo no way; sleep 300"), /no way/)', false],
  ['.succeeded(run("sh", "-c", "echo text >made")).file("made").equals("text\\n")', true],
  ['.file("made").contains("text", "more")', false],
  ['.file("made").absent()', false],
  ['.file("nowhere").absent()', true],
  ['.file("nowhere").lacks("text")', false],
  ['.file("nowhere").exists()', false],
  ['.file("made")', false],
  ["", false],
  ['.value(["a", "b"]).contains("b")', true],
  ['.value(["ab"]).contains("b")', false],
  [`.refused(run("node", "-e", "if (x.y) console.error('no way')"), /no way/)`, false],
  [".value(false).exists()", false],
  ['.value(7).lacks("b")', false],
  ['.value(() => { throw new Error("cannot look"); }).absent()', false],
  [
    '.succeeded(check.using({ input: "in", env: { A: "env" } }).run("sh", "-c", "cat /dev/stdin; echo $A"), "inenv")',
    true,
  ],
  ['.succeeded(run("sh", "-c", "(sleep 0.3; echo x >late) &")).file("late").contains("x").within(30)', true],
  ['.file("never").exists().within(0.2)', false],
  ['.file("never").absent().throughout(0.2)', true],
  ['.succeeded(run("sh", "-c", "(sleep 0.2; touch soon) &")).file("soon").absent().throughout(30)', false],
];
const LOST = [
  '.refused(bin("refuse"), undefined)',
  '.refused(bin("refuse"), /.*/)',
  '.file("made")',
  "",
  '.value(7).lacks("b")',
];

t.test("what makes a claim hold", async (t) => {
  const body = CLAIMS.map(([chain]) => `await claim(${JSON.stringify(`claim${chain}`)})${chain};`).join("\n");
  const run = await suiteOf(t, { "all.ts": check(body) }, { files, rows }).verify("run");
  const { claims, lost } = run.feature("all");
  t.same(
    lost
      .map(({ line }) => CLAIMS.length - claims.filter(({ at }) => Number(at.split(":")[1]) >= line).length)
      .map((at) => CLAIMS[at][0]),
    LOST,
  );
  t.same(
    claims.map(({ text, ok }) => [text, ok]),
    CLAIMS.map(([chain, ok]) => [`claim${chain}`, ok]),
  );
  t.match(claims[1].detail, /^expected: output with \/bye\/\nfound: exit 0 from .*bin\/say.* hello\nhello$/);
});

// Each case is [body, outcome, fault].
const ENDINGS = {
  silent: ["", "failed", /made no claim/],
  throws: [`${HOLDS} throw new Error("boom");`, "failed", /it threw: boom\nat throws.verify.ts:\d/],
  "set-up-fails": [`${HOLDS} await must(bin("refuse"));`, "failed", /set-up failed: exit 3.*\nno way/],
  exits: [`${HOLDS} process.exit(0);`, "failed", /ended before it was done: exit 0/],
  "kills-itself": [`${HOLDS} process.kill(process.pid, "SIGKILL");`, "failed", /SIGKILL/],
  "never-settles": [`${HOLDS} await new Promise(() => {});`, "failed", /can never happen/],
  "late-throw": [`${HOLDS} setTimeout(() => { throw new Error("late"); }, 50);`, "failed", /late/],
  rejection: [`${HOLDS} Promise.reject(new Error("dropped"));`, "failed", /dropped/],
  "still-waiting": [
    `${HOLDS} void check.waitFor("the file", () => false).catch(() => {});`,
    "failed",
    /still waiting for the file/,
  ],
  "swallows-skip": [`${HOLDS} try { check.skip("no printer"); } catch {}`, "skipped"],
  "claims-in-defer": [`${HOLDS} check.defer(() => { claim("late").file("nowhere").exists(); });`, "failed"],
  "prints-not-ok": [`${HOLDS} console.log("not ok - printed");`, "failed"],
  "sets-status": [`${HOLDS} process.exitCode = 1;`, "failed", /exit status 1/],
  "not-awaited": [`${HOLDS} claim("forgotten").value(1).equals(1);`, "failed"],
  "skips-after-failing": ['await claim("no").value(1).equals(2); check.skip("never mind");', "failed"],
  "empty-pattern": ['await claim("vacuous").value("a").contains("");', "failed", /tells nothing/],
  "defer-fails": [`${HOLDS} check.defer(() => { throw new Error("in defer"); });`, "failed", /in defer/],
  skips: [`${HOLDS} check.skip("no printer");`, "skipped"],
  "live-interval": [`${HOLDS} setInterval(() => {}, 100);`, "passed"],
  "x1-leaks": [`${HOLDS} globalThis.leaked = 1; process.env.LEAKED = "1";`, "passed"],
  "x2-leaves-timer": [
    `${HOLDS} process.env.LEAKED = "1"; setTimeout(() => { throw new Error("stray"); }, 300).unref();`,
    "passed",
  ],
  "x3-is-unharmed": [
    'await run("sleep", "0.6"); await claim("clean").value([globalThis.leaked, process.env.LEAKED]).equals([undefined, undefined]);',
    "passed",
  ],
};

t.test("however a TypeScript check ends, the blame is its own", async (t) => {
  const checks = Object.fromEntries(Object.entries(ENDINGS).map(([name, [body]]) => [`${name}.ts`, check(body)]));
  const more = {
    "syntax.ts": "export default feature({}, async () => {",
    "no-export.ts": "",
    "misspelt.ts": check(HOLDS, '{ need: ["git"] }'),
    "computed-needs.ts": `const needs = ["no-such-tool"];\n${check(HOLDS, "{ needs }")}`,
    "loops.ts": check(`${HOLDS} for (;;);`, "{ timeoutSec: 3 }"),
  };
  const run = await suiteOf(t, { ...checks, ...more }, { files, rows }).verify("run", "--jobs", "1");
  for (const [name, [, outcome, fault]] of Object.entries(ENDINGS)) {
    t.equal(run.feature(name).outcome, outcome, name);
    if (fault) t.match(run.feature(name).fault, fault, `${name}: its cause`);
  }
  t.match(run.feature("syntax"), { outcome: "failed", fault: /syntax.verify.ts:\d/ });
  t.match(run.feature("misspelt"), { outcome: "failed", fault: /did you mean "needs"/ });
  t.match(run.feature("no-export"), { outcome: "failed", fault: /default export/ });
  t.match(run.feature("computed-needs"), { outcome: "skipped", skip: { reason: "needs no-such-tool" } });
  t.match(run.feature("loops"), { outcome: "failed", fault: "timed out after 3 s" });
});

t.test("fixtures, stand-ins, kept files and the private copy", async (t) => {
  const body = `
    const repo = await check.repo("projects/demo", { origin: true });
    const commit = await repo.commit({ "a.txt": "a" });
    await repo.git("push", "--quiet");
    await claim("pushed").value(check.repoAt(repo.origin).head("main")).equals(commit);
    check.standIn("mail", "echo pretend");
    await claim("stood in").succeeded(run("mail"), "pretend");
    const root = await check.privateCopy();
    const copy = check.repoAt(root);
    await claim("standalone, clean and pushed").value(copy.git("status", "--short", "--branch")).equals("## main...origin/main");
    await claim("with uncommitted work").file(root + "/new.txt").equals("new").file(root + "/old.txt").absent().file(root + "/ignored").absent();
    await claim("its scripts run").succeeded(check.using({ root }).bin("say", "hi"), "hi");
    write(root + "/bin/say", "ruined");
    await claim("a helper loads").value(answer).equals(42);
    write("notes/a.txt", "kept");
    check.keep("notes");`;
  const product = suiteOf(
    t,
    { "all.ts": `import { answer } from "./helper.js";\n${check(body)}` },
    {
      rows,
      files: {
        ...files,
        "old.txt": "old",
        ".gitignore": "ignored\n",
        "package.json": { type: "commonjs" },
        "verification/helper.ts": "export const answer: number = await 42;",
      },
    },
  );
  product.commit();
  product.git("checkout", "--quiet", "-b", "topic");
  product.git("rm", "--quiet", "old.txt");
  product.write({ "new.txt": "new", ignored: "x" });
  const before = product.git("status", "--porcelain");
  const run = await product.verify("run");
  t.equal(run.status, 0, run.stdout);
  t.match(run.kept("all/transcript.txt"), /^# stand-in: mail$/m);
  t.match(run.kept("all/transcript.txt"), /^# private copy of the checkout: /m);
  t.equal(run.kept("all/notes/a.txt"), "kept");
  t.equal(product.git("status", "--porcelain"), before);
});
