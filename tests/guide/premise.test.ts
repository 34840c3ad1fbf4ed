import { appendFileSync, chmodSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { isAlive, row, workspace, writeFiles } from "../support/verify.ts";
import { guided } from "./support.ts";

/** Each case is a probe, the verdict it must get and, optionally, its exact value. */
async function judge(t, product, cases, options = {}) {
  product.write({ "premises.json": cases.map(([probe]) => ({ premise: "It is so.", ...probe })) });
  const { status, stdout } = await product.verifyWith(options, "premise", "premises.json", "--json");
  const { premises } = JSON.parse(stdout);
  for (const [at, [probe, verdict, value = premises[at].value]] of cases.entries())
    t.strictSame([premises[at].verdict, premises[at].value], [verdict, value], JSON.stringify(probe));
  t.equal(status, cases.every(([, verdict]) => verdict === "confirmed") ? 0 : 1);
  return premises;
}

function repository(t) {
  const skills = Object.fromEntries(
    [..."abcdefg"].map((name) => [`.skills/${name}/SKILL.md`, `# ${name}\r\nold old\r\n`]),
  );
  const product = workspace(t, {
    ...skills,
    ".skills/g/SKILL.md": "\uFEFFnew\n",
    "wide.txt": Buffer.from("\uFEFFold", "utf16le"),
    "app/[id]/page.js": "",
    "app/(auth)/in.js": "",
    "app/(auth)/[...all]/page.js": "",
    ".gitignore": "dist\n",
    "dist/SKILL.md": "old\n",
  });
  product.commit();
  return product;
}

t.test("the report has four headings, from YAML as people save it and with no suite", async (t) => {
  const product = repository(t);
  product.write({
    "p.yaml": '\uFEFF- premise: g is new\r\n  files: "**/g/*.md"\r\n  matches: ^new$\r\n  count: 1\r\n',
  });
  const { status, stdout } = await product.verifyWith({ cwd: join(product.dir, "app") }, "premise", "../p.yaml");
  t.equal(status, 0);
  t.equal(
    stdout,
    `## Premise
g is new

## Evidence
- .skills/g/SKILL.md:1 - "new"

## Verdict
- confirmed
- exact value: 1
- sample paths: .skills/g/SKILL.md

## Implicit assumptions surfaced
- the pattern was tried on one line at a time, comments included

premises: 1 confirmed, 0 partial, 0 refuted, 0 unverifiable
`,
  );
});

t.test("files are counted and searched", async (t) => {
  const product = repository(t);
  symlinkSync("nowhere", join(product.dir, "app/dangling"));
  const files = "**/SKILL.md";
  const [first] = await judge(t, product, [
    [{ files, count: 41 }, "refuted", 7],
    [{ files, count: 8, ignored: true }, "confirmed", 8],
    [{ files: [files, "!**/a/**"], count: { min: 2, max: 6 } }, "confirmed", 6],
    [{ files, count: { max: 6 } }, "refuted", 7],
    [{ files: "./.skills/", matches: "old", count: 12 }, "confirmed", 12],
    [{ files, contains: "old", count: 6 }, "confirmed", 6],
    [{ files, contains: "old" }, "partial", "it holds for 6 of 7"],
    [{ files: "*.txt", matches: "old", count: 0 }, "refuted", 1],
    [{ files: "*", matches: "named only here", count: 0 }, "confirmed", 0],
    [{ files: "app/[id]/*.js", count: 0 }, "refuted", 1],
    [{ files: "app/[id]", count: 0 }, "refuted", 1],
    [{ files: "*.txt", matches: "^[^\\n]*old|\\\\n", count: 1 }, "confirmed", 1],
    [{ files: "*.rs", count: 0 }, "confirmed", 0],
    [{ files: "*.rs" }, "refuted", 0],
    [{ files: "scr/**", matches: "old", count: 0 }, "unverifiable"],
    [{ files: ["*.txt", "scr/**"], matches: "gone", count: 0 }, "unverifiable", "there is no scr to search"],
    [
      { files: ["*.txt", "*.rs"], matches: "gone", count: 0 },
      "unverifiable",
      "no file matches *.rs; mend or remove it",
    ],
    [{ files: ["*.txt", "*.rs"], contains: "old" }, "unverifiable"],
    [{ files: ["*.txt", "*.rs"], count: 1 }, "unverifiable"],
    [{ files: ["*.txt", "*.rs"], count: 0 }, "refuted"],
    [{ files: ["*.go", "*.rs"], count: 0 }, "confirmed"],
    [{ files: "app/(auth)/*.js", count: 0 }, "refuted", 1],
    [{ files: "app/(auth)/[a-m]*.js", count: 0 }, "refuted", 1],
    [{ files: "**/(auth)/[...all]/*.js", count: 0 }, "refuted", 1],
    [{ files: ["app/**/*.js", "!app/(auth)/**"], count: 1 }, "confirmed"],
    [{ files: "*.txt", matches: "old\\|new", count: 0 }, "unverifiable"],
    [{ files: "*.txt", matches: "old[|]new", count: 0 }, "confirmed"],
    [{ files: "dist/*", count: 0 }, "unverifiable"],
    [{ files: "app/**", matches: "old", count: 0 }, "unverifiable"],
    [{ file: "dist/SKILL.md", contains: "old", lacks: "new" }, "confirmed"],
    [{ file: ".skills/a/SKILL.md", contains: "a\nold" }, "confirmed"],
    [{ file: "wide.txt", lacks: "old" }, "refuted"],
    [{ file: ["wide.txt", "gone"] }, "partial"],
    [{ file: "gone", exists: false }, "confirmed"],
    [{ file: "gone", contains: "old" }, "refuted"],
    [{ file: "gone", lacks: "old" }, "unverifiable"],
    [{ file: "app", lacks: "old" }, "unverifiable"],
  ]);
  t.equal(first.samples.length, 5);
  t.match(first.assumptions, ["dist/SKILL.md"]);
});

t.test("a folder that cannot be read confirms no count", async (t) => {
  const product = workspace(t, { "closed/a.md": "" });
  chmodSync(join(product.dir, "closed"), 0);
  // Root reads past any mode while it has these capabilities.
  const under = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const cases = [
    [{ files: "**/*.md", count: 0 }, "unverifiable", "cannot look into closed"],
    [{ file: "closed/a.md", exists: false }, "unverifiable"],
  ];
  await judge(t, product, cases, { under });
});

t.test("a command is judged only when it ran to its end", async (t) => {
  const product = repository(t);
  product.env.MY_TOKEN = "kept-from-the-probe";
  await judge(t, product, [
    [{ command: "ls .skills | wc -l", prints: 7 }, "confirmed"],
    [{ command: "echo 141", prints: 41 }, "refuted", 'exit 0, printed "141"'],
    [{ command: "echo fine; exit 3", contains: "fine" }, "refuted", "exit 3"],
    [{ command: "echo fine; exit 3", contains: "fine", status: 3 }, "confirmed"],
    [{ command: "echo fine", contains: "green" }, "refuted"],
    [{ command: 'touch ~/mark; cat; echo "$MY_TOKEN"', prints: "" }, "confirmed"],
    [{ command: "! no-such-program" }, "unverifiable"],
    [{ command: "! ./no-such-script" }, "unverifiable"],
    [{ command: "cd scr; ! grep -q old wide.txt" }, "unverifiable"],
    [{ command: "if then", status: 2 }, "unverifiable"],
    [{ command: "! grep -rq old scr" }, "unverifiable"],
    [{ command: "grep -rs old scr | wc -l", prints: 0 }, "unverifiable"],
    [{ command: "false | tail -1" }, "unverifiable"],
    [{ command: "false\necho fine", prints: "fine" }, "unverifiable"],
    [{ command: "! grep -rqs old scr; true" }, "unverifiable"],
    [{ command: "! grep -q old .skills/a/SKILL.md; true" }, "unverifiable"],
    [{ command: "! grep -c absent wide.txt | grep -q 0" }, "refuted"],
    [{ command: "false || true; false; echo $?", prints: 1 }, "confirmed"],
    [{ command: "! grep -rq absent app" }, "confirmed"],
    [{ command: "! grep -r absent app | grep x" }, "confirmed"],
    [{ command: "grep -r absent app | wc -l", prints: 0 }, "confirmed"],
    [{ command: "yes | head -1 # remark", prints: "y" }, "confirmed"],
    [{ command: "./wide.txt", status: 126 }, "unverifiable"],
    [{ command: "kill -9 $$", status: 137 }, "unverifiable"],
    [{ command: "sleep 600 & echo $! > pid" }, "confirmed"],
    [{ command: "sleep 600", timeoutSec: 0.2 }, "unverifiable"],
    [{ feature: "a" }, "unverifiable"],
  ]);
  t.notOk(isAlive(product.read("pid")));
  t.notOk(existsSync(join(product.home, "mark")));
});

t.test("rows and features are held to what the present code does", async (t) => {
  const product = guided(t, {
    rows: [row("known", "broken"), row("three", "proven", "c")],
    checks: { "c.sh": "# needs: no-such-tool\necho 'ok - x [rows: three]'" },
  });
  await product.verify("run");
  product.write({ "two.txt": "no" });
  await judge(t, product, [
    [{ row: "two", status: "proven" }, "refuted"],
    [{ row: "one", status: "proven" }, "confirmed"],
    [{ row: "known", status: "broken" }, "confirmed"],
    [{ row: "three", status: "proven" }, "unverifiable"],
    [{ row: "noe", status: "proven" }, "unverifiable"],
    [{ feature: "a" }, "confirmed"],
    [{ feature: "b" }, "refuted", "b failed (two fails)"],
    [{ feature: ["a", "b"] }, "partial"],
    [{ feature: ["a", "c"] }, "unverifiable"],
  ]);
  writeFiles(product.home, { "no-such-tool": "#!/bin/sh\n" });
  product.env.PATH += `:${product.home}`;
  const { stdout } = await product.verify("premise", "premises.json");
  t.match(stdout, "three is proven", "a skip is tried again");
});

t.test("a faulty file is refused before any probe runs", async (t) => {
  const product = workspace(t);
  const first = "- { premise: p, command: touch ran }\n";
  const faults = {
    "[]": "at least one entry",
    [`${first}- { premise: p }`]: "premise 2 needs exactly one of the keys",
    [`${first}- { premise: p, files: a, cuont: 1 }`]: 'did you mean "count"',
    [`${first}- { premise: p, files: a, count: {} }`]: '"count": expected',
    [`${first}- { premise: p, files: a, count: { min: 0 } }`]: "any number is at least 0",
    [`${first}- { premise: p, files: a, matches: "(" }`]: "Invalid regular expression",
    [`${first}- { premise: p, files: a, matches: "\\bcurl" }`]: "has a backspace",
    [`${first}- premise: p\n  files: a\n  matches: |\n    curl\n`]: "has a line end",
    [`${first}- { premise: p, files: a, matches: "a[^[:space:]]" }`]: "JavaScript's patterns lack",
    [`${first}- { premise: p, files: a, matches: '\\<curl' }`]: "JavaScript's patterns lack",
    [`${first}- { premise: p, file: a, lacks: "\\r" }`]: "is never found",
    [`${first}- { premise: p, file: ../a }`]: "a path inside the checkout",
    [`${first}- premise: p\n  files: **/*.md`]: "needs quotes",
  };
  for (const [text, stderr] of Object.entries(faults)) {
    product.write({ "p.yml": text });
    t.match(await product.verify("premise", "p.yml"), { status: 2, stdout: /^$/, stderr }, stderr);
  }
  t.notOk(existsSync(join(product.dir, "ran")));
});

t.test("a search looks into a nested repository, and has an end", async (t) => {
  const product = workspace(t, { "a.js": `${"a".repeat(60)}!`, "vendor/b.js": "oldApi()" });
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) product.git("-C", "vendor", ...args);
  product.commit();
  await judge(t, product, [
    [{ files: "**/*.js", matches: "oldApi", count: 0 }, "refuted", 1],
    [{ files: "a.js", matches: "^(a+)+$", count: 0 }, "unverifiable"],
  ]);
});

t.test("no pass counts from a run whose code moved, or from before a run that was damaged", async (t) => {
  const mending = `echo yes >"$VERIFY_ROOT/one.txt"; echo "ok - x"`;
  const product = guided(t, {
    checks: { "0.sh": mending, "moody.sh": 'echo "$MOOD ok - x" | sed "s/^ //"' },
    files: { "one.txt": "no", ".gitignore": "premises.json" },
    config: { env: { pass: ["MOOD"] } },
  });
  t.equal((await product.verify("run", "0", "a", "--jobs", "1")).status, 0);
  product.git("checkout", "one.txt");
  await judge(t, product, [[{ feature: "a" }, "refuted"]]);

  const failing = { env: { MOOD: "not" } };
  for (const file of ["run.log", "result.json"]) {
    await product.verify("run", "moody");
    appendFileSync(join((await product.verifyWith(failing, "run", "moody")).evidence, file), "x");
    t.match((await product.json("prime")).health.problems.join(), /the seal of .* is broken/, file);
    await judge(t, product, [[{ feature: "moody" }, "refuted"]], failing);
  }
});
