import { chmodSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { logbook, row, suiteOf } from "../support/verify.ts";

const LEDGER = "verify/behaviors.tsv";
const problems = (run) =>
  run.lines
    .filter((line) => line.startsWith("not ok"))
    .map((line) => line.replace(/^not ok - (.*behaviors.tsv:\d+: )?/, ""));

t.test("holes are found both ways, and --fix fills those it can", async (t) => {
  const product = logbook(t);
  t.match(await product.verify("check"), {
    status: 0,
    lines: ["ok - inventory: 17 behaviors, 11 proven, 4 unproven, 1 broken, 1 blocked here"],
  });
  rmSync(join(product.dir, "bin/share"));
  product.write({
    "bin/tools/add.py": "#!/usr/bin/env python3\n",
    "bin/notes.txt": "not executable",
    "README.md": product
      .read("README.md")
      .replace("- **Quick notes**", "- **Fast notes**")
      .replace("## Its", "```\n- not a bullet\n```\n\n* Works [offline](x)\n  - nested\n\n## Its"),
    "AGENTS.md": product.read("AGENTS.md").replace("## 3.", "## 4."),
  });
  const gone = [
    "row share: bin:share is not an entry point of this checkout",
    "row quick-notes: readme:quick-notes matches no bullet of the README",
    "row agent-asks-first: agents:3-ask-before-sharing names no section of the agents' instructions",
  ];
  const missing = ["bin:tools/add.py", "readme:fast-notes", "readme:works-offline", "agents:4-ask-before-sharing"];
  t.same(problems(await product.verify("check")), [
    ...missing.map((source) => `${source} has no row in the ledger`),
    ...gone,
  ]);
  t.match(await product.verify("run"), {
    status: 2,
    stdout: /^$/,
    stderr: /doctor rejects.*bin:tools\/add.py has no row/s,
  });

  const before = product.read(LEDGER);
  t.match(await product.verify("check", "--fix", "--ref", "docs/gaps.md#needs-a-modle"), {
    status: 2,
    stderr: /did you mean "needs-a-model"/,
  });
  t.equal(product.read(LEDGER), before);
  t.same(problems(await product.verify("check", "--fix", "--ref", "#7")), gone);
  t.same(
    product
      .read(LEDGER)
      .slice(before.length)
      .trimEnd()
      .split("\n")
      .map((line) => line.split("\t")[1]),
    missing,
  );
  t.ok(product.read(LEDGER).startsWith(before));
});

t.test('with "holes": "count", holes warn and are counted', async (t) => {
  const files = { "bin/new": "#!/bin/sh\n" };
  const product = suiteOf(
    t,
    { "one.sh": 'echo "ok - yes [rows: old]"' },
    { config: { holes: "count" }, files, rows: [row("old", "proven", "one", "bin:old")] },
  );
  const run = await product.verify("run");
  t.match(run.stdout, /^warn - bin:new has no row/m);
  t.equal(run.lines.at(-3), "proven 0 of 3 behaviors; 2 unproven; 0 broken; 1 blocked here");
});

t.test("deleting rows is no way through a gate", async (t) => {
  const product = logbook(t);
  await product.verify("run");
  product.write({ [LEDGER]: product.read(LEDGER).replace(/^agent-asks.*\n/m, "") });
  t.match(await product.verify("verdict", "--min-proven", "1"), { status: 1, stdout: /the ledger has 1 hole/ });
});

t.test("a ref must lead somewhere", async (t) => {
  const good = ["#12", "ABC-12", "https://example.invalid/issues/1", "gaps.md#its-a-gap"];
  const bad = ["#1junk", "", "someone", "gaps.md#nowhere", "gone.md#gap"];
  const rows = [
    ...good.map((ref, index) => row(`good${index}`, "broken", ref)),
    ...bad.map((ref, index) => row(`bad${index}`, "broken", ref)),
    row("no-feature", "proven", "onne"),
    row("too-weak", "proven", "one", "upstream:anything"),
    row("no-kind", "broken", "#1", "bni:add"),
  ];
  const product = suiteOf(
    t,
    { "one.sh": "" },
    { rows, config: { proof: { upstream: "session" } }, files: { "gaps.md": "# It's a `gap`\n" } },
  );
  const found = problems(await product.verify("check"));
  t.same(
    found.map((text) => text.split(":")[0]),
    ["bad0", "bad1", "bad2", "bad3", "bad4", "no-feature", "too-weak", "no-kind"],
  );
  t.match(found.slice(5), [/did you mean "one"/, /only a session proves this row/, /did you mean "bin"/]);
});

t.test("record takes the drives that passed, and flips no row that another claim failed", async (t) => {
  const checks = {
    "good.sh": 'echo "ok - yes [rows: a disputed constructor was]"',
    "bad.sh": 'echo "ok - yes [rows: b]"; echo "not ok - no [rows: disputed]"',
    "skips.sh": 'echo "ok - yes [rows: c]"; exit 77',
  };
  const rows = [
    ...["a", "b", "c", "disputed", "constructor", "toString"].map((id) => row(id)),
    row("was", "broken", "#9"),
  ];
  const product = suiteOf(t, checks, { rows });
  product.write({ "behaviors.tsv": product.read("behaviors.tsv").replaceAll("\n", "\r\n") });
  t.match((await product.verify("run")).stdout, /^# could now be recorded.*: a, constructor, was, feature-good$/m);
  t.match(await product.verify("status", "a"), {
    stdout: /^a: unproven, exercised by a drive\n.*\n.*\n {2}to prove it: `verify record`$/m,
  });

  const recorded = await product.verify("record");
  t.match(recorded.lines, [
    /^# left bad: /,
    /^# left skips: /,
    "a: unproven -> proven",
    "constructor: unproven -> proven",
    "was: broken -> proven",
    "feature-good: unproven -> proven",
    "proven 4 of 10 behaviors; 6 unproven; 0 broken; 0 blocked here",
  ]);
  const once = product.read("behaviors.tsv");
  t.match(once, "\tproven\tgood\twas broken: #9\r\n");
  t.equal((await product.verify("record")).status, 0);
  t.equal(product.read("behaviors.tsv"), once);
  t.match((await product.verify("verdict")).stdout, /^proven 4 of 10/);
  t.match((await product.verify("run", "bad")).stdout, /^proven 0 of 10/m, "every later run must earn them again");
  t.match(await product.verify("record"), { status: 2, stderr: /bad: it did not pass/ });
});

t.test("mark changes one row, under a lock, and never to proven", async (t) => {
  const ids = Array.from({ length: 8 }, (_, index) => `row${index}`);
  const product = suiteOf(t, {}, { rows: ids.map((id) => row(id)) });
  chmodSync(join(product.dir, "behaviors.tsv"), 0o640);
  const before = product.read("behaviors.tsv");
  t.match(await product.verify("mark", "row1", "proven", "--ref", "#2"), { status: 2, stderr: /has to be earned/ });
  t.match(await product.verify("mark", "rwo1", "broken", "--ref", "#2"), { status: 2, stderr: /did you mean "row1"/ });
  t.match(await product.verify("mark", "row1", "broken", "--ref", "later"), { status: 2, stderr: /names no owner/ });
  t.equal(product.read("behaviors.tsv"), before);

  await Promise.all(ids.map((id) => product.verify("mark", id, "broken", "--ref", "#2")));
  t.equal(product.read("behaviors.tsv"), before.replaceAll("unproven\t#1", "broken\t#2"));
  t.equal(statSync(join(product.dir, "behaviors.tsv")).mode & 0o777, 0o640);
  t.same(readdirSync(product.dir), ["behaviors.tsv", "verify.config.json"]);
});
