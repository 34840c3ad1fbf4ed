import { symlinkSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { logbook, row, suiteOf, writeFiles } from "../support/verify.ts";

const findings = (run) => run.lines.filter((line) => /: (caught|missed) /.test(line)).sort();

t.test("the example's checks catch every script they claim", async (t) => {
  const product = logbook(t);
  const run = await product.verify("sabotage");
  t.same(findings(run), [
    "notes: caught bin/add",
    "notes: caught bin/list",
    "search: caught bin/search",
    "tidying: caught bin/archive",
    "tidying: caught bin/finish",
  ]);
  t.equal(run.status, 0);
  t.equal(product.git("status", "--porcelain"), "");
});

t.test("a claim that cannot fail is missed, in any language and for a configured command", async (t) => {
  const claim = (test, id) =>
    `if ${test}; then echo "ok - it works [rows: ${id}]"; else echo "not ok - it works [rows: ${id}]"; fi`;
  const checks = {
    "status-only.sh": claim('node "$VERIFY_ROOT/bin/say.js"', "say"),
    "reads-output.sh": claim('[ "$(node "$VERIFY_ROOT/bin/say.js")" = hello ]', "say"),
    "other-row.sh": `${claim('[ "$("$VERIFY_ROOT/bin/say.js")" = hello ]', "note")}\n${claim("true", "say")}`,
    "any-refusal.sh": claim('! "$VERIFY_ROOT/bin/linked"', "linked"),
    "skips.sh": `[ "$(greet)" = hello ] || exit 77\n${claim("true", "greet")}`,
    "in-set-up.sh": `[ "$(greet)" = hello ] || exit 3\n${claim("true", "greet")}`,
    "command.sh": claim('[ "$(greet)" = hello ]', "greet"),
    "red.sh": claim("false", "greet"),
  };
  const rows = [
    row("say", "unproven", "#1", "bin:say.js"),
    row("linked", "unproven", "#1", "bin:linked"),
    row("greet", "unproven", "#1", "bin:greet"),
    row("note"),
  ];
  const product = suiteOf(t, checks, {
    rows,
    config: { commands: { greet: ["echo", "hello"] } },
    files: { "bin/say.js": '#!/usr/bin/env node\nconsole.log("hello");\n' },
  });
  writeFiles(product.base, { outside: "#!/bin/sh\nexit 1\n" });
  symlinkSync(join(product.base, "outside"), join(product.dir, "bin/linked"));

  const run = await product.verify("sabotage");
  t.same(findings(run), [
    "any-refusal: missed bin/linked",
    "command: caught greet",
    "in-set-up: missed greet",
    "other-row: missed bin/say.js",
    "reads-output: caught bin/say.js",
    "skips: missed greet",
    "status-only: missed bin/say.js",
  ]);
  t.match(run.stdout, "any-refusal: missed bin/linked\n#   no claim on linked went red when it crashes");
  t.match(run.stdout, /^# red: not tried: its control run did not pass$/m);
  t.equal(run.status, 1);
  t.equal(product.read("../outside"), "#!/bin/sh\nexit 1\n");
  t.match(await product.verify("sabotage", "red"), { status: 2, stderr: /no script could be tried/ });
});
