import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { parseTable } from "../../harness/ledger/table.ts";
import { confining } from "../support/needs.ts";
import { FIRSTMATE, ROOT, withFirstmate, workspace } from "../support/verify.ts";

// The whole suite takes five minutes on an idle machine, and other test files run beside it.
t.setTimeout(3_600_000);
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const { rows } = parseTable(read("behaviors.tsv"), "behaviors.tsv");
const features = readdirSync(join(ROOT, "features")).flatMap((file) =>
  file === "README.md" ? [] : file.replace(/\.md$/, ""),
);
const redOnPurpose = rows
  .filter((row) => row.status === "broken" && row.source.startsWith("feature:"))
  .map((row) => row.source.replace("feature:", ""))
  .sort();
const linkedIn = (page) =>
  [...read(page).matchAll(/\]\((?:\.\.\/features\/)?([\w-]+)\.md\)/g)]
    .map(([, name]) => name)
    .filter((name) => name !== "README")
    .sort();
const oneLine = (text) => text.replace(/^\s*#/gm, "").replace(/\s+/g, " ");
const promisesOf = (name) => {
  const section = /^## The promise\n(.*?)^## /ms.exec(read(`features/${name}.md`))?.[1] ?? "";
  return [...section.matchAll(/^- `([^`:]+):(\d+)(?:-(\d+))?`:\s+"([^"]+)"/gm)].map(([, file, from, to, words]) => ({
    file,
    from: Number(from),
    to: Number(to ?? from),
    words: oneLine(words),
  }));
};

t.test("the bundled suite is in order, whatever the checkout", async (t) => {
  const doctor = await workspace(t, { "bin/fm-only.sh": "#!/bin/sh\n" }).verify("doctor");
  t.same(
    doctor.lines.filter((line) => /^not ok|feature:/.test(line)),
    [],
  );
  t.same(
    rows.filter((row) => row.status === "proven"),
    [],
    "no row is proven, since no real session has run",
  );
  t.same(linkedIn("features/README.md"), features.toSorted(), "the index lists every feature");
  t.same(linkedIn("verification/README.md"), redOnPurpose, "the features that are red on purpose are listed");
  t.same(
    redOnPurpose.filter((name) => promisesOf(name).length === 0),
    [],
    "each of them quotes a promise",
  );
  const namedByScripts = rows.flatMap((row) => /Known defects?: (.*)\.$/.exec(row.behavior)?.[1].split(", ") ?? []);
  t.same([...new Set(namedByScripts)].sort(), redOnPurpose, "and is named in the row of a script");
  t.same(
    features.filter((name) => read(`features/${name}.md`).includes("](../docs/")),
    [],
    "no page links to the manual, which init does not copy",
  );
  const sections = ["How to reach it", "How it is driven", "What proves it", "Traps"];
  t.same(
    features.filter((name) => !sections.every((title) => read(`features/${name}.md`).includes(`\n## ${title}\n`))),
    [],
  );
});

t.test("each quoted promise stands at its lines of firstmate", withFirstmate, async (t) => {
  for (const { file, from, to, words } of redOnPurpose.flatMap(promisesOf)) {
    const lines = readFileSync(join(FIRSTMATE, file), "utf8").split("\n");
    t.match(oneLine(lines.slice(from - 1, to).join("\n")), words, `${file}:${from}`);
  }
});

t.test("on real firstmate", withFirstmate, async (t) => {
  const user = workspace(t);
  const everyChange = () =>
    execFileSync("git", ["-c", "safe.directory=*", "-C", FIRSTMATE ?? "", "status", "--porcelain", "--ignored"], {
      encoding: "utf8",
    });
  const before = everyChange();
  t.match(await user.verify("check", "--checkout", FIRSTMATE), { status: 0 });
  // The drives inherit the time zone, and `ps` prints start times in it.
  const run = await user.verifyWith({ env: { TZ: "XXX-14" } }, "run", "--allow-broken", "--checkout", FIRSTMATE);
  const result = run.result();
  t.same(
    result.features.filter(({ outcome }) => !/passed|skipped/.test(outcome)).map(({ name }) => name),
    redOnPurpose,
    JSON.stringify(
      result.features.filter(({ name, outcome }) => !/passed|skipped/.test(outcome) && !redOnPurpose.includes(name)),
    ),
  );
  t.equal(run.status, 0, run.stderr);
  t.same(
    result.features.flatMap(({ warnings }) => warnings),
    [],
  );
  const entryPoints = result.verdict.rows.filter(({ source }) => source.startsWith("bin:"));
  t.equal(entryPoints.length, 97);
  t.ok(entryPoints.filter(({ exercised }) => exercised).length >= 80, "at least 80 entry points are exercised");
  t.equal(everyChange(), before);
});

t.test("init gives a firstmate team the suite, and what its inventory needs", withFirstmate, async (t) => {
  const team = workspace(t);
  team.git("clone", "--quiet", FIRSTMATE, ".");
  const init = await team.verify("init");
  const confined = confining().skip ? {} : { confine: true };
  t.same(JSON.parse(team.read("verify.config.json")), { suite: "docs/verify", profile: "firstmate", ...confined });
  t.match(await team.verify("run", "wake-queue"), { status: 0, stdout: /^verification: 1 passed/m });

  team.commit("Adopt the suite");
  const shell = (line) => execFileSync("bash", ["-c", line], { cwd: team.dir, env: team.env, stdio: "pipe" });
  t.throws(() => shell("bin/fm-doc-audience-check.sh"));
  shell(init.lines.find((line) => line.includes("jq -Rn")));
  t.doesNotThrow(() => shell("bin/fm-doc-audience-check.sh"));
});
