import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { fileNeeds } from "../support/needs.ts";
import { isAlive, row, until, writeFiles } from "../support/verify.ts";
import { archived, fakeAgent, lastScreen, lastStep, logged, productWith, REAL, step } from "./fixture.ts";

fileNeeds(t, "tmux", "tar");

t.setTimeout(300_000);
const NEVER_WRITTEN = "file.exists:data/x";

t.test("each message arrives exactly, and once, and no other tmux is touched", async (t) => {
  const messages = [`é${"0123456789 ".repeat(1900)}end`, "-t x;", "Enter", "two\nlines\twith #{pane_id} $HOME `x` \\"];
  const steps = messages.map((say, index) => step(say, `file.lines:data/heard>=${index + 1}`));
  const product = productWith(t, { typing: steps });
  const socket = join(product.base, "decoy");
  const decoy = (...args) => execFileSync("tmux", ["-S", socket, "-f", "/dev/null", ...args], { encoding: "utf8" });
  decoy("new-session", "-d", "-s", "verify", "cat", "-");

  const env = { ...REAL.env, TMUX: `${socket},1,0`, TMUX_PANE: "%0", CLAUDECODE: "1" };
  const run = await product.verifyWith({ env }, "run");
  const after = [decoy("list-windows", "-a", "-F", "#S"), decoy("capture-pane", "-p").trim()];
  decoy("kill-server");
  t.equal(run.status, 0, run.stdout);
  t.same(logged(run, "typing", "heard"), messages);
  t.same(after, ["verify\n", ""]);
});

t.test("an agent that cannot start is a fault of the environment, and changes no row", async (t) => {
  for (const [mode, shown] of [
    ["dialog", "Do you trust this folder?"],
    ["crash", "cannot start here"],
  ]) {
    const trace = { proves: { a: 1 }, steps: [step("yes", NEVER_WRITTEN)] };
    const product = productWith(
      t,
      { start: trace },
      { config: { agent: fakeAgent(mode) }, rows: [row("a", "proven", "start")] },
    );
    const run = await product.verifyWith(REAL, "run");
    t.match(run.feature("start"), { outcome: "error", fault: /at its start, and nothing was typed/ }, mode);
    t.match(run.feature("start").fault, shown);
    t.match(lastScreen(run, "start"), shown);
    t.same(logged(run, "start", "typed-into-dialog"), []);
    t.match(run.stdout, "0 broken");
  }
});

t.test("an agent that dies or asks fails its step without waiting out the budget", async (t) => {
  const patient = { budgetSec: 3600 };
  const product = productWith(t, {
    dies: [step("leave", NEVER_WRITTEN, patient)],
    asks: [step("ask me", NEVER_WRITTEN, patient)],
    "asks-between": [step("ask me", "file.exists:data/heard"), step("yes", NEVER_WRITTEN, patient)],
  });
  const run = await product.verifyWith(REAL, "run", "--jobs", "3");
  t.match(run.stdout, "0 passed, 3 failed");
  t.match(lastStep(run, "dies").reason, /^the primary exited with status 7: /);
  t.match(lastStep(run, "asks").reason, /^the primary stopped to ask a question: /);
  t.match(lastScreen(run, "asks"), "Go on? [y/n]");
  t.match(lastStep(run, "asks-between").reason, "before the message, which was not typed");
  t.same(logged(run, "asks-between", "typed-into-dialog"), []);
});

t.test(
  "the pane has the tools, the config's commands run the clone, and the close stops what it started",
  async (t) => {
    const say =
      'do setsid sleep 300 >/dev/null & echo $! > data/pid; { one; two; three; where; ls -d "$VERIFY_ROOT"/.tools; } > data/x; touch data/y';
    const config = { commands: { where: ["./where"] }, build: "echo built > made" };
    const files = { where: '#!/bin/sh\necho "$0"; cat "$(dirname "$0")/made"\n', ".gitignore": "made\n" };
    const product = productWith(
      t,
      { tools: [step(say, "file.exists:data/y")] },
      { config, files, rows: [row("where", "unproven", "#1", "bin:where")] },
    );
    product.commit();
    const script = (word) => `#!/bin/sh\necho ${word}\n`;
    writeFiles(product.base, { "t/one": script(1), "t/node_modules/.bin/two": script(2), "extra/three": script(3) });
    const env = {
      ...REAL.env,
      VERIFY_TOOLS_DIR: join(product.base, "t"),
      VERIFY_PANE_PATH_EXTRA: join(product.base, "extra"),
    };

    const run = await product.verifyWith({ env }, "run");
    t.equal(run.status, 0, run.stdout + run.stderr);
    t.match(archived(run, "tools", "data/x"), /^1\n2\n3\n.*\/code\/my product\/where\nbuilt\n.*\/\.tools\n$/);
    t.notOk(isAlive(archived(run, "tools", "data/pid")));
    t.same(readdirSync(product.tmp), []);
    t.ok(existsSync(join(product.base, "t/one")), "the tools were linked, and outlive the clone");
  },
);

t.test("an interrupt ends the session, keeps its evidence and leaves nothing", async (t) => {
  const product = productWith(t, {
    slow: [step('do echo $PPID > "$HOME/../../../agent"', NEVER_WRITTEN, { budgetSec: 3600 })],
  });
  const { child, done } = product.start(["run"], REAL);
  await until("the message", () => existsSync(join(product.tmp, "agent")));
  child.kill("SIGINT");
  const run = await done;
  t.equal(run.status, 130);
  t.match(run.feature("slow"), { outcome: "error", fault: "interrupted" });
  t.notOk(isAlive(logged(run, "slow", "starts")[0]));
  t.same(readdirSync(product.tmp), ["agent"]);
});

t.test("--timeout bounds a trace whatever its budgets", async (t) => {
  const checks = { slow: [step("hello", NEVER_WRITTEN, { budgetSec: 20 })] };
  const product = productWith(t, checks, { config: { timeoutSec: 1 } });
  const run = await product.verifyWith(REAL, "run", "--timeout", "1");
  t.match(lastStep(run, "slow"), { ok: false, reason: "timed out after 1 s" });
});

t.test("a missing agent program is a skip that names it", async (t) => {
  const config = { agent: { command: ["no-such-agent"], ready: ">" } };
  const product = productWith(t, { talk: [step("hello", NEVER_WRITTEN)] }, { config });
  const run = await product.verifyWith(REAL, "run");
  t.match(run.feature("talk"), { outcome: "skipped", skip: { cause: "tool", reason: "needs no-such-agent" } });
  const capped = await product.verifyWith(REAL, "run", "--max-tokens", "10");
  t.match(capped, { status: 2, stderr: "--max-tokens cannot be kept" });
});
