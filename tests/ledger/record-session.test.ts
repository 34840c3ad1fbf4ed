import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { fileNeeds } from "../support/needs.ts";
import { HEADER, row, workspace } from "../support/verify.ts";
import { REAL, sessionProduct, TRACE, variantOf } from "./session-product.ts";

fileNeeds(t, "tmux", "sha256sum");

function refuser(t, product) {
  return async (reason, ...args) => {
    const before = product.ledger();
    const { status, stderr } = await product.verify("record", ...args);
    t.match({ status, stderr }, { status: 2, stderr: reason }, String(reason));
    t.ok(product.ledger() === before && !existsSync(join(product.dir, "verify/behaviors.lock")), "nothing is written");
  };
}

t.test("a session gets a receipt, once, and only a newer one replaces it", async (t) => {
  const product = sessionProduct(t);
  const commit = product.git("rev-parse", "HEAD");
  const first = await product.talk("--archive", join(product.base, "first.tgz"));
  t.equal(first.status, 0, first.stdout);
  t.notMatch(first.stdout, "could not be recorded");
  const recorded = await product.verify("record");
  t.equal(recorded.lines.at(-1), "proven 3 of 5 behaviors; 2 unproven; 0 broken; 0 blocked here");
  t.equal((await product.verify("verdict")).lines[0], recorded.lines.at(-1), "the two totals agree");
  t.match(
    product.ledger(),
    `\tproven\ttalk\t${commit} held through step 1, health clean; ${first.evidence}; was broken: #7\n`,
  );
  t.match(product.ledger(), `holds.\tproven\ttalk\t${commit} held through step 2, health clean; ${first.evidence}\n`);

  const [ledger, lock] = [product.ledger(), product.lock()];
  const { format, receipts } = JSON.parse(lock);
  t.equal(format, 1);
  t.match(receipts, [
    {
      commit,
      suiteCommit: commit,
      head: "origin/main",
      agent: /^agent \w+/,
      endpoint: "default",
      seal: /^\w{64}$/,
      platform: process.platform,
    },
  ]);
  t.same(Object.keys(receipts[0].files), [
    "INSTRUCTIONS.md",
    "bin/save",
    "lib/notes.sh",
    "parts/first.sh",
    "tools/agent",
    "verify/features/talk.md",
  ]);
  t.same(Object.keys(receipts[0].suiteFiles), ["verify.config.json", "verify/traces/talk.json"]);
  t.notMatch(lock, /"\/|t-\w{6}/, "it holds no path of this machine");

  t.equal((await product.verify("record", join(product.base, "first.tgz"))).status, 0);
  t.same([product.ledger(), product.lock()], [ledger, lock], "twice is the same as once");

  const second = await product.talk();
  t.notMatch(second.stdout, "could not be recorded", "the ledger and the lock are not uncommitted code");
  t.match((await product.verify("record")).stdout, "save: proven -> proven, recorded anew");
  t.same(
    JSON.parse(product.lock()).receipts.map(({ startedAt }) => startedAt),
    [second.result().startedAt],
  );
  t.match(await product.verify("record", first.evidence), { status: 2, stderr: /a newer session is recorded/ });
  t.match(product.ledger(), second.evidence);

  await product.verify("mark", "save", "broken", "--ref", "#8");
  t.same(
    Object.keys(JSON.parse(product.lock()).receipts[0].rows),
    ["constructor", "feature-talk"],
    "mark drops a receipt",
  );
});

t.test("a result that does not hold up is refused", async (t) => {
  const product = sessionProduct(t);
  const refuses = refuser(t, product);
  const { evidence } = await product.talk();
  const step = (values) => (feature) => Object.assign(feature.session.steps[1], values);
  const cases: [RegExp, (feature: any, result: any) => unknown][] = [
    [/it was a rehearsal/, (feature) => Object.assign(feature, { grade: "rehearsal" })],
    [/scripted model proves nothing/, (feature) => Object.assign(feature.session, { endpoint: "scripted" })],
    [/did not pass: error \(no login\)/, (feature) => Object.assign(feature, { outcome: "error", fault: "no login" })],
    [/was interrupted/, (_, result) => Object.assign(result, { state: "interrupted" })],
    [/health check missed/, (feature) => Object.assign(feature.session.health, { ok: false })],
    [/no health check/, (feature) => Object.assign(feature, { session: undefined })],
    [/health check looked at nothing/, (feature) => Object.assign(feature.session.health, { items: [] })],
    [/holds a failure/, (feature) => Object.assign(feature.claims.at(-1), { ok: false })],
    [/not as verify writes it, at session.steps.1.rows/, step({ rows: undefined })],
    [/played 1 steps, and .* has 2/, (feature) => feature.session.steps.pop()],
    [/step 2 did not hold/, step({ ok: false })],
    [/step 2 has no time/, step({ ms: -1 })],
    [/step 2 took 32001 ms, over its budget/, step({ ms: 32_001 })],
    [/step 2 has a budget that differs/, step({ ms: 90_000, budgetSec: 100 })],
    [/step 2 has a message that differs/, step({ say: "run the save script on eggs" })],
    [/step 2 has a condition that differs/, step({ until: "file.exists:notes" })],
    [/step 2 has a forbidden condition that differs/, step({ never: "file.exists:x" })],
    [/step 2 has a list of rows that differs/, step({ rows: ["idle"] })],
    [/names the row idle, which .* does not prove/, (feature) => feature.claims[0].rows.push("idle")],
    [
      /there is no verify\/traces\/twin.json at/,
      (feature) => Object.assign(feature, { check: "verify/traces/twin.json" }),
    ],
    [/changed during the run/, (_, result) => result.changedByRun.push("bin/save")],
    [/this clone lacks it/, (_, result) => Object.assign(result.checkout, { commit: "a".repeat(40) })],
  ];
  await Promise.all(cases.map(([reason, change]) => refuses(reason, product.variant(evidence, change))));

  const ledger = product.ledger();
  product.write({ "verify/behaviors.tsv": ledger.replace(row("constructor"), "") });
  await refuses(/the row constructor, which the ledger does not have/);
  product.write({ "verify/behaviors.tsv": ledger });

  const intact = product.variant(evidence, step({ ms: 32_000 }));
  appendFileSync(join(evidence, "result.json"), " ");
  await refuses(/seal .* is broken: result.json was changed/);
  rmSync(join(evidence, "SHA256SUMS"));
  await refuses(/SHA256SUMS is missing/);
  t.equal((await product.verify("record", intact)).status, 0, "a copy with no fault is taken");
});

t.test("the code must be committed and pushed, and run says so first", async (t) => {
  const product = sessionProduct(t);
  const refuses = refuser(t, product);
  product.git("switch", "--quiet", "--create", "topic");
  product.write({
    "verify/traces/talk.json": { ...TRACE, steps: [{ ...TRACE.steps[0], say: "some milk" }, TRACE.steps[1]] },
  });
  const dirty = await product.talk();
  t.match(dirty.stdout, /warn - the session talk could not be recorded.*uncommitted[\s\S]*# watch talk/);
  await refuses(/uncommitted changes in its code \(verify\/traces\/talk.json\)/);

  product.commit();
  await refuses(/uncommitted changes/);
  const { evidence, stdout } = await product.talk();
  t.match(stdout, /warn - the session talk could not be recorded.*origin\/main does not contain/);
  await refuses(/origin\/main does not contain the commit \w{7}; push it/);
  await refuses(/unknown remote-tracking branch "topic"/, "--head", "topic");

  product.commit("Later");
  product.git("push", "--quiet", "origin", "topic");
  product.git("clone", "--quiet", "--depth=1", "--branch=topic", `file://${product.base}/origin.git`, "../shallow");
  await refuses(/this clone is shallow, so deepen it/, evidence, "--head", "origin/topic", "--checkout", "../shallow");
  t.equal((await product.verify("record", "--head", "origin/topic")).status, 0);
  t.equal(JSON.parse(product.lock()).receipts[0].head, "origin/topic");
});

t.test("a failure shows through a receipt, and beside a lucky pass", async (t) => {
  const agent = { command: ["tools/agent"], ready: "^> $" };
  const product = sessionProduct(t, {
    "verify.config.json": { suite: "verify", proof: "session", env: { pass: ["DEAF"] }, agent },
    "verify/traces/talk.json": {
      feature: "talk",
      proves: { save: 1, idle: 1 },
      steps: [{ ...TRACE.steps[0], budgetSec: 3 }],
    },
  });
  const failed = await product.verifyWith({ env: { ...REAL.env, DEAF: "1" } }, "run", "talk");
  await refuser(t, product)(/did not pass: failed/);
  await product.talk();
  t.match((await product.verify("record")).stdout, "warn - talk failed in 1 other run of the same code");
  t.match(
    product.ledger(),
    row("idle", "unproven", "#1", "bin:idle"),
    "a script that the agent never ran is not proven",
  );
  t.match((await product.verify("verdict", failed.evidence)).lines[0], /^proven 0 of 5 .* 3 broken/);
});

t.test("the original's layout gets the evidence form and no receipt", async (t) => {
  const ledger = ".agents/skills/verify-firstmate/behaviors.tsv";
  const played = { say: "ahoy", until: "tasks.count>=1", budgetSec: 5 };
  const product = workspace(t, {
    "README.md": "## Features\n",
    "bin/fm-a.sh": "#!/bin/sh\n",
    "tests/verification/coverage.tsv": "script\tkind\nfm-a.sh\tentry\n",
    "tests/verification/lib.sh": "",
    "tools/fm-drive/traces/ship.json": { feature: "ship", proves: { a: 1 }, steps: [played] },
    [ledger]: HEADER + row("a", "unproven", "#83", "bin:fm-a.sh"),
  });
  const commit = product.commit();
  product.git("update-ref", "refs/remotes/origin/main", commit);
  // This layout runs no agent but Claude Code, so the run that skipped is rewritten as one that passed.
  const run = variantOf(product.base, (await product.verify("run")).evidence, (feature) =>
    Object.assign(feature, {
      outcome: "passed",
      claims: [{ ok: true, text: "step 1", rows: ["a"] }],
      session: {
        agent: { name: "claude", version: "1" },
        steps: [{ ...played, ok: true, ms: 1, rows: ["a"] }],
        health: { ok: true, items: [{ name: "the home", state: "held" }] },
        ...{ model: "opus", endpoint: "default", terminal: "tmux" },
      },
    }),
  );
  t.match((await product.verify("record", run)).stdout, "a: unproven -> proven\nproven 1 of 1");
  t.match(product.read(ledger), `\tproven\tship\t${commit} held through step 1, health clean; ${run}\n`);
  t.same((await product.verify("record", run)).lines.length, 1, "twice is the same as once");
  t.equal(product.git("status", "--short"), ` M ${ledger}`);
  t.match(await product.verify("audit"), { status: 0, stdout: "warn - row a is unverified" });
});

t.test("a session in TypeScript is recorded, and its secrets are in neither evidence nor receipt", async (t) => {
  const env = { ...REAL.env, PLAIN: "quiet-harbour-5813", VERIFY_MODEL_URL: "http://127.0.0.1:9/private-path" };
  const agent = { command: ["tools/agent"], ready: "^> $" };
  const product = sessionProduct(t, {
    "verify.config.json": { suite: "verify", proof: "session", env: { pass: ["PLAIN", "VERIFY_MODEL_URL"] }, agent },
    "bin/idle": '#!/usr/bin/env bash\necho "$1 $PLAIN" | tee "$VERIFY_HOME/notes"\n',
    "tools/agent": '#!/usr/bin/env bash\nwhile read -rp "> " line; do "$VERIFY_ROOT/bin/idle" "$line"; done\n',
    "verify/features/typed.md": "# typed\n",
    "verify/verification/typed.verify.ts": `import { feature } from "verify-ledger";
export default feature({ session: true }, async ({ session }) => {
  await session.play({ say: "milk", until: "file.contains:notes:milk", budgetSec: 30, rows: ["idle"] });
});`,
  });
  product.append("verify/behaviors.tsv", row("feature-typed", "unproven", "#1", "feature:typed"));
  const run = await product.verifyWith({ env }, "run", "typed");
  t.match((await product.verify("record")).stdout, "idle: unproven -> proven");
  t.equal(JSON.parse(product.lock()).receipts[0].endpoint, "127.0.0.1:9");
  const all = execFileSync("sh", ["-c", "tar -xOf typed/home-records.tar ./notes; find . -type f -exec cat {} +"], {
    cwd: run.evidence,
  });
  t.match(String(all), /^milk \[redacted\]\n/);
  t.notMatch(all + product.lock(), /harbour|private-path/);
});
