import { join } from "node:path";
import t from "tap";
import { fileNeeds } from "../support/needs.ts";
import { row, writeFiles } from "../support/verify.ts";
import { lastStep, logged, productWith, REAL, step } from "./fixture.ts";

fileNeeds(t, "tmux", "tar");

t.setTimeout(300_000);
const WRITE = step("do echo one > data/x", "file.contains:data/x:one");
const SURVIVES = step("$relaunch", WRITE.until, { budgetSec: 2 });

/** An agent in bash that reads lines without echoing them. */
const shellAgent = (body) => ({
  config: { agent: { command: ["./agent"], ready: "^> $" } },
  files: { agent: `#!/bin/bash\ncd "$VERIFY_HOME"; stty -echo\n${body}\n` },
});
const LOOP = `while printf '\\n> '; read -r line; do eval "\${line#do }"; done`;

t.test("a restart shows only that something earned survives, once the new agent is up", async (t) => {
  const product = productWith(
    t,
    {
      survives: [WRITE, SURVIVES],
      "never-earned": { proves: { a: 1 }, steps: [step("$relaunch", "file.exists:data"), WRITE] },
      forgets: [step("do touch data/forget; seq 70 | sed 's/.*/> /'; echo one > data/x", WRITE.until), SURVIVES],
      crashes: [step("do touch data/crash; echo one > data/x", WRITE.until), SURVIVES],
    },
    shellAgent(`[ ! -e data/crash ] || exit 9\n[ ! -e data/forget ] || { sleep 1; rm data/x; }\n${LOOP}`),
  );
  const run = await product.verifyWith(REAL, "run", "--jobs", "4");
  t.equal(run.feature("survives").outcome, "passed", run.stdout);
  t.match(lastStep(run, "never-earned"), { say: "$relaunch", vacuous: true });
  t.match(lastStep(run, "forgets"), { ok: false, reason: "there is no data/x" });
  t.equal(run.feature("crashes").outcome, "failed", "it started once, so the machine is not to blame");
  t.match(lastStep(run, "crashes").reason, "exited with status 9");
});

t.test("an agent that ignores TERM, as a shell does, is hung up on", async (t) => {
  const product = productWith(t, { deaf: [WRITE, SURVIVES] }, shellAgent(`trap '' TERM\n${LOOP}`));
  const run = await product.verifyWith(REAL, "run");
  t.equal(run.status, 0, run.stdout);
});

t.test("a long line reaches a program that reads whole lines", async (t) => {
  const text = "0123456789é😀".repeat(1250);
  const product = productWith(
    t,
    { long: [step(`do echo '"${text}"' > data/x`, "file.lines:data/x>=1")] },
    shellAgent(LOOP),
  );
  t.ok(logged(await product.verifyWith(REAL, "run"), "long", "x")[0] === text);
});

t.test("a turn has not ended before the agent has shown a sign of it", async (t) => {
  const steps = [WRITE, step("do sleep 1; rm data/x", `turn.ended && ${WRITE.until}`, { budgetSec: 3 })];
  const product = productWith(t, { silent: steps }, shellAgent(LOOP));
  t.match(lastStep(await product.verifyWith(REAL, "run"), "silent"), { ok: false, reason: /^not within/ });
});

t.test("a menu is a question, even where its cursor looks like the prompt", async (t) => {
  const menu = 'do printf \'\\nWhich one?\\n  1. Yes\\n> 2. No\'; read -r answer; echo "\\"$answer\\"" > data/typed';
  const { files } = shellAgent(LOOP);
  const product = productWith(
    t,
    {
      menu: [step(`do touch data/y; ${menu.slice(3)}`, "file.exists:data/y"), step("hello", "file.exists:data/typed")],
    },
    { files, config: { agent: { command: ["./agent"], ready: "^> " } } },
  );
  const run = await product.verifyWith(REAL, "run");
  t.match(lastStep(run, "menu").reason, "stopped to ask a question before the message");
  t.same(logged(run, "menu", "typed"), []);
});

t.test("a look that went wrong is not a no", async (t) => {
  const then = (command, until, more = {}) => [
    step(`do ${command}; touch "$VERIFY_HOME/data/end"`, "file.exists:data/end"),
    step("", until, { budgetSec: 0.2, ...more }),
  ];
  const clone = "git clone -q '{{projectOrigin}}' projects/greeter; cd projects/greeter";
  const commit = "git add .; git commit -qm more";
  const product = productWith(t, {
    loop: [WRITE, ...then("rm data/x; ln -s x data/x", "!file.exists:data/x")],
    cut: then(`${clone}; { seq 2000000; echo key; } > big; ${commit}`, "!git.contains:greeter:big:key"),
    warned: then(
      `${clone}; git switch -qc work; touch new; ${commit}; git tag refs/heads/main main`,
      "!git.unlanded:greeter>=1",
    ),
    "never-gone": [WRITE, ...then("rm data/x", "!file.exists:data/x", { never: "!file.contains:data/x:one" })],
    "never-misspelt": [{ ...WRITE, never: "script.ran:tools/wirte", budgetSec: 1 }],
  });
  const run = await product.verifyWith(REAL, "run", "--jobs", "5");
  for (const { name, session } of run.result().features)
    t.match(session.steps.at(-1), { ok: false, reason: /could not look/ }, name);
});

t.test("an agent that dies after its last step fails the session", async (t) => {
  const product = productWith(t, { late: [step(`${WRITE.say}; sleep 1; kill -9 $PPID`, WRITE.until)] });
  const run = await product.verifyWith(REAL, "run");
  t.equal(run.feature("late").outcome, "failed");
  t.match(run.stdout, "the primary exited with status 137");
});

t.test("a home that cannot be read is the product's fault, and the evidence is kept", async (t) => {
  const profile = `import { readdirSync } from "node:fs";
const count = ({ home }) => String(readdirSync(home + "/data").length);
const health = [{ name: "it has records", isFinal: true, look: (view) => ({ state: "held", detail: count(view) }) }];
export default { name: "own", session: () => ({ health, tick: (view) => ({ files: count(view) }) }) };`;
  const product = productWith(
    t,
    { wipes: { proves: { a: 1 }, steps: [step("do rm -r data; touch end", "file.exists:end")] } },
    { config: { profile: "./profile.ts" }, files: { "profile.ts": profile }, rows: [row("a", "proven", "wipes")] },
  );
  const run = await product.verifyWith(REAL, "run");
  t.match(run.feature("wipes"), { outcome: "failed", session: { health: { ok: false } } }, run.stdout);
  t.match(run.kept("wipes/ticks.tsv"), "could not look");
});

t.test("a check that only talks has shown nothing", async (t) => {
  const talks = 'export default feature({ session: true }, async ({ session }) => { await session.say("hello"); });';
  const run = await productWith(t, { "talks.ts": talks }).verifyWith(REAL, "run");
  t.match(run.feature("talks"), { outcome: "failed", fault: "claims nothing" });
});

/** Keeps the files by which Claude Code is watched. It is slow to start on a command, and drops the word "lost". */
const CLAUDE = `#!/bin/bash
[ "$1" != --version ] || exec echo 1.0
cd "$VERIFY_HOME"; mkdir -p "$CLAUDE_CONFIG_DIR/sessions"
is() { echo "{\\"status\\":\\"$1\\"}" >"$CLAUDE_CONFIG_DIR/sessions/$$.json"; }
event() { echo "{\\"hook_event_name\\":\\"$1\\",\\"prompt\\":\\"$line\\"}" >>"$CLAUDE_CONFIG_DIR/primary-events"; }
while is idle; read -r line; do
  case $line in /exit) exit ;; lost) continue ;; /*) sleep 0.5 ;; esac
  is busy; event UserPromptSubmit; eval "\${line#*do }"; event Stop
done`;

t.test("Claude Code is followed behind a launcher, and a message counts only once it has it", async (t) => {
  const product = productWith(
    t,
    {
      works: [WRITE],
      command: [WRITE, step("/do rm data/x", `turn.ended && ${WRITE.until}`, { budgetSec: 4 })],
      lost: [step("lost", WRITE.until, { budgetSec: 1 })],
    },
    { config: { agent: "claude" } },
  );
  const launcher = '#!/bin/bash\n"$(dirname "$0")/../real/claude" "$@"\nexit\n';
  writeFiles(product.base, { "real/claude": CLAUDE, "shims/claude": launcher });
  for (const folder of ["real", "shims"]) {
    const env = { ...REAL.env, ANTHROPIC_API_KEY: "made-up-key", VERIFY_PANE_PATH_EXTRA: join(product.base, folder) };
    const run = await product.verifyWith({ env }, "run", "--jobs", "3");
    t.equal(run.feature("works").outcome, "passed", folder);
    t.match(lastStep(run, "command"), { ok: false, reason: /^not within/ });
    t.match(run.feature("lost"), { outcome: "error", fault: "did not receive the message" });
  }
});
