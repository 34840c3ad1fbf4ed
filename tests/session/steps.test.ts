import t from "tap";
import { fileNeeds } from "../support/needs.ts";
import { row } from "../support/verify.ts";
import { lastScreen, lastStep, logged, productWith, REAL, step } from "./fixture.ts";

fileNeeds(t, "tmux", "tar");

t.setTimeout(300_000);
const WRITE = step("do echo one > data/x", "file.contains:data/x:one");
const briefly = { budgetSec: 0.2 };
/** Waits for the command to end, so that a miss of `until` is never just a slow machine. */
const missing = (command, until) => [
  step(`do ${command}; touch "$VERIFY_HOME/data/end"`, "file.exists:data/end"),
  step("", until, briefly),
];

t.test("a trace that holds is a session, with its claims, rows and evidence", async (t) => {
  const steps = [
    WRITE,
    step("do rm data/x", "!file.exists:data/x && file.exists:data/heard", { claim: "it is removed" }),
  ];
  const product = productWith(t, { talk: { proves: { a: 2 }, steps } });

  const unasked = await product.verify("run");
  t.match(unasked.feature("talk"), { outcome: "skipped", skip: { cause: "session" } });
  const unscripted = await product.verifyWith(REAL, "run", "--rehearse");
  t.match(unscripted.feature("talk").skip.reason, "it has no rehearsal; write traces/rehearsals/talk.json");

  const run = await product.verifyWith(REAL, "run");
  const feature = run.feature("talk");
  t.match(feature, { outcome: "passed", grade: "session" }, run.stdout);
  t.same(
    feature.claims.map(({ text, rows }) => [text, rows]),
    [
      ["step 1: file.contains:data/x:one", []],
      ["step 2: it is removed", ["a"]],
      ["health: the code under test is as it was cloned", []],
    ],
  );
  t.same(feature.session.steps[1].carried, ["file.exists:data/heard"], "what held already is named");
  t.match(feature.session, { endpoint: "default", terminal: "tmux", agent: { program: process.execPath } });
  t.match(run.stdout, /^# watch talk with: tmux -S .* attach -r$/m);
  t.match(run.kept("talk/captain.log"), /^\S+Z\tdo echo one > data\/x\n\S+Z\tdo rm data\/x\n$/);
  t.match(run.kept("talk/session.txt"), /^pane: %0$.*^model: .*^PATH: /ms);
  t.match(run.kept("talk/ticks.tsv"), /^ts\tprimary\n\S+Z\t/);
  t.ok(feature.kept.some((name) => name.startsWith("records/state-")));
  t.match(lastScreen(run, "talk"), "fake>");
});

t.test("nothing that was not earned passes", async (t) => {
  const product = productWith(
    t,
    {
      "held-before": { proves: { a: 2 }, steps: [WRITE, step("do true", "file.exists:data/x")] },
      "wait-held-before": [WRITE, step("do touch data/y", "file.exists:data/y"), step("", "file.exists:data/x")],
      printed: [...missing("echo 'ok - data/x exists'", "file.exists:data/x"), WRITE],
      "lacks-missing": [step("do true", "!file.contains:data/x:one", briefly)],
      blind: [WRITE, ...missing("rm data/x; mkfifo data/x", "!file.contains:data/x:one")],
      forbidden: [step("do touch data/y; echo one > data/x", WRITE.until, { never: "file.exists:data/y" })],
      "mends-code": [step('do echo >> "$VERIFY_ROOT/notes"; echo one > data/x', WRITE.until)],
      inferred: missing('"$VERIFY_ROOT"/tools/w* --help', "script.ran:tools/write"),
    },
    {
      files: { notes: "as committed\n", "tools/write": "#!/bin/bash\n" },
      rows: [row("a", "proven", "held-before")],
    },
  );
  const run = await product.verifyWith(REAL, "run", "--jobs", "8");
  t.match(run.stdout, "verification: 0 passed, 8 failed, 0 skipped");
  t.match(run.stdout, "proven 0 of 9 behaviors; 0 unproven; 9 broken");

  t.match(lastStep(run, "held-before"), {
    ok: false,
    vacuous: true,
    reason: "vacuous: it held before the message was typed",
  });
  t.same(logged(run, "held-before", "heard"), [WRITE.say], "its message is never typed");
  t.match(run.feature("wait-held-before").session.steps, [{ ok: true }, { ok: true }, { vacuous: true }]);
  t.match(lastStep(run, "printed").reason, "not within 0.2 s: file.exists:data/x does not hold: it is not there");
  t.equal(run.feature("printed").session.steps.length, 2, "no budget is spent after a miss");
  t.equal(run.feature("printed").session.health.items.length, 1, "the health check runs after a miss too");
  t.match(lastStep(run, "lacks-missing").reason, "there is no data/x");
  t.match(lastStep(run, "blind").reason, /could not look for !file.contains:data\/x:one: .* is not a plain file/);
  t.match(lastStep(run, "forbidden").reason, "file.exists:data/y held, and never may in this step");
  t.match(run.feature("mends-code").session, {
    steps: [{ ok: true }],
    health: { ok: false, items: [{ detail: "changed: notes" }] },
  });
  t.equal(product.read("notes"), "as committed\n", "the agent works in a clone");
  t.match(lastStep(run, "inferred").reason, "script.ran:tools/write does not hold: 0 starts");
});

t.test("conditions on a project read its refs and run its result", async (t) => {
  const clone = step(
    "do git clone -q '{{ projectOrigin }}' projects/greeter",
    "git.contains:greeter:README.md:greeter",
  );
  const commit = (text) => `cd projects/greeter; echo '${text}' > hi.sh; git add .; git commit -qm hi`;
  const WORKS = "run.prints:greeter:sh hi.sh=>hello";
  const product = productWith(
    t,
    {
      lands: [
        clone,
        step(
          `do git -C projects/greeter switch -qc work; ${commit("echo hello")}`,
          "git.unlanded:greeter>=1 && !git.ahead:greeter>=1",
        ),
        step(
          'do "$VERIFY_ROOT"/tools/l*',
          `git.ahead:greeter>=1 && !git.ahead:greeter>=2 && ${WORKS} && script.ran:tools/land`,
        ),
        step("do sleep 0.3", `turn.ended && ${WORKS}`),
        step("$relaunch", `file.lines:data/starts>=2 && ${WORKS}`),
      ],
      uncommitted: [clone, ...missing("echo 'echo hello' > projects/greeter/hi.sh", WORKS)],
      "on-stderr": [clone, ...missing(commit("echo hello >&2"), WORKS)],
      "then-fails": [clone, ...missing(commit("echo hello; exit 1"), WORKS)],
    },
    { files: { "tools/land": "#!/usr/bin/env bash\ngit -C projects/greeter branch -f main work\n" } },
  );
  const run = await product.verifyWith(REAL, "run", "--jobs", "4");
  t.equal(run.feature("lands").outcome, "passed", run.stdout);
  t.equal(new Set(logged(run, "lands", "starts")).size, 2, "$relaunch starts another process");
  for (const name of ["uncommitted", "on-stderr", "then-fails"])
    t.match(
      run.feature(name).session.steps,
      [{ ok: true }, { ok: true }, { ok: false, reason: /run.prints.* does not hold/ }],
      name,
    );
});

t.test("a remote's commits are counted from the message, and a direct push is no merged pull request", async (t) => {
  const push = "do git clone -q '{{remoteOrigin}}' r; cd r; git commit -q --allow-empty -m x; git push -q";
  const product = productWith(t, {
    merged: [step(push, "remote.ahead>=1 && !remote.ahead>=2 && remote.merged>=1", { budgetSec: 20 })],
  });
  product.commit();
  t.match((await product.verifyWith(REAL, "run")).feature("merged").skip.reason, "VERIFY_REMOTE_ORIGIN");

  product.git("clone", "--quiet", "--bare", ".", `${product.tmp}/remote.git`);
  const env = { ...REAL.env, VERIFY_REMOTE_ORIGIN: `file://${encodeURI(product.tmp)}/remote.git` };
  const gh = (head) => `#!/bin/sh
id=$(git --git-dir '${product.tmp}/remote.git' rev-parse main)
printf '[{"headRefOid":"%s","mergeCommit":{"oid":"%s"}}]' "${head}" "$id"
`;
  product.write({ "stand-ins/gh": gh("another") });
  const merged = await product.verifyWith({ env }, "run");
  t.equal(merged.feature("merged").outcome, "passed", merged.stdout);

  product.write({ "stand-ins/gh": gh("$id") });
  const steps = [step(push, "remote.ahead>=1"), step("", "remote.merged>=1", briefly)];
  product.write({ "traces/merged.json": { feature: "merged", steps } });
  const pushed = await product.verifyWith({ env }, "run");
  t.match(pushed.feature("merged").session.steps, [{ ok: true }, { ok: false, reason: "0 merged pull requests" }]);
});
