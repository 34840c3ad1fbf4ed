import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { offline, withAgents } from "../support/agents.ts";
import { logbook, writeFiles } from "../support/verify.ts";
import { archived, lastScreen, lastStep, productWith, REAL, step } from "./fixture.ts";

t.setTimeout(600_000);
const WRITE = step("please write", "file.exists:data/x");
const touch = { run: 'touch "$VERIFY_HOME/data/x"' };
const rehearsal = (name, turns) => ({ [`traces/rehearsals/${name}.json`]: { turns } });

function everythingIn(dir) {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" }).map((name) => join(dir, name));
  return paths.map((path) => (statSync(path).isFile() ? readFileSync(path, "latin1") : "")).join("\n");
}

for (const agent of ["claude", "codex"]) {
  t.test(`the example's rehearsal passes with the real ${agent}, and proves nothing`, withAgents, async (t) => {
    const product = logbook(t);
    product.write({ "verify.config.json": { ...JSON.parse(product.read("verify.config.json")), agent } });
    const run = await product.verifyWith(offline(product, REAL), "run", "assistant", "--rehearse");
    const feature = run.feature("assistant");
    t.match(feature, { outcome: "passed", grade: "rehearsal", warnings: { length: 0 } }, run.stdout + run.stderr);
    t.match(feature.session, { agent: { name: agent, version: /^\d+\.\d+/ }, endpoint: "scripted" });
    t.ok(feature.session.tokens.input > 1000 && feature.session.tokens.output > 0);
    t.equal(archived(run, "assistant", "data/log"), "1\topen\tbuy milk\n2\tdone\twater the ferns\n");
    t.match(run.stdout, /^proven 0 of .*\nexercised 3 of \d+ behaviors; 0 driven; 3 rehearsed/m);
  });

  t.test(`awkward messages reach the model of ${agent} exactly, also after a restart`, withAgents, async (t) => {
    const long = Array.from({ length: 12 }, (_, line) => `${line} é${" word".repeat(50)}`).join("\n");
    const messages = [`${long}\n\nend`, "-t x;", "Enter", "1. ends in a backslash \\", "look at @agent.cjs"];
    const steps = messages.map((say, index) => step(say, `file.lines:data/count>=${index + 1}`));
    steps.splice(2, 0, step("$relaunch", "file.lines:data/count>=2"));
    const save = `printf '%s\\0' {{all}} >>"$VERIFY_HOME/data/heard"; echo . >>"$VERIFY_HOME/data/count"`;
    const starts = "0 é|-t|Enter|1\\. |look";
    const files = rehearsal("exact", [{ when: `(?<![^])(?<all>(${starts}).*)`, repeat: true, calls: [{ run: save }] }]);
    const product = productWith(t, { exact: steps }, { config: { agent }, files });
    const run = await product.verifyWith(offline(product), "run", "--rehearse");
    t.equal(run.status, 0, run.stdout + run.stderr);
    t.same(archived(run, "exact", "data/heard")?.split("\0").slice(0, -1), messages);
  });

  t.test(`${agent} gets the user's login and nothing else, and the evidence never does`, withAgents, async (t) => {
    const [access, refresh] = ["made-up-access-7f3k9q2m5x8z1c4v6b", "made-up-refresh-a1s2d3f4g5h6j7k8"];
    const config = { agent, env: { pass: ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"] } };
    const product = productWith(t, { login: { proves: { a: 1 }, steps: [WRITE] } }, { config });
    writeFiles(product.home, {
      ".claude/.credentials.json": {
        claudeAiOauth: {
          accessToken: access,
          refreshToken: refresh,
          expiresAt: Date.now() + 3e6,
          scopes: ["user:inference"],
        },
        mcpOAuth: { other: "personal-mark" },
      },
      ".codex/auth.json": { OPENAI_API_KEY: access },
      ".claude/CLAUDE.md": "personal-mark",
      ".codex/AGENTS.md": "personal-mark",
    });
    writeFiles(product.tmp, { "CLAUDE.md": "personal-mark", ".claude/rules/mine.md": "personal-mark" });
    const before = everythingIn(product.home);
    const leak = `cd "$VERIFY_HOME/data"; own=$CLAUDE_CONFIG_DIR$CODEX_HOME
      cat "$own"/.credentials.json "$own"/auth.json >login 2>/dev/null
      grep -rl 'personal-mar[k]' "$own" >personal; ps -ww -eo args | grep -c 'made-up-acces[s]' >arguments; touch x`;
    const model = [{ when: "please write", calls: [{ run: leak }], reply: "Written." }];
    const env = { ...REAL.env, VERIFY_SESSION_MODEL: "sonnet" };

    const run = await product.verifyWith(offline(product, { env, model }), "run");
    t.match(run.feature("login"), { outcome: "passed", grade: "session", session: { model: "sonnet" } }, run.stdout);
    t.not(run.feature("login").session.endpoint, "default", "another endpoint is on record");
    t.match(archived(run, "login", "data/login"), `"${"*".repeat(access.length)}"`);
    t.same([archived(run, "login", "data/personal"), archived(run, "login", "data/arguments")], ["", "0\n"]);
    t.notMatch(everythingIn(run.evidence) + run.stdout, /made-up-|personal-mark/);
    t.equal(everythingIn(product.home), before);
  });

  t.test(`a model that fails ${agent} is a fault of the environment`, withAgents, async (t) => {
    const config = { agent, env: { pass: ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"] } };
    const product = productWith(t, { refused: [WRITE] }, { config });
    const alone = await product.verifyWith(offline(product, REAL), "run");
    t.match(alone.feature("refused"), { outcome: "error", fault: `found no login for ${agent}` });
    const env = {
      ...REAL.env,
      ANTHROPIC_API_KEY: "made-up-key-0123456789abcdefghij",
      OPENAI_API_KEY: "made-up-key",
      VERIFY_SESSION_MODEL: "sonnet",
    };
    const run = await product.verifyWith(offline(product, { env, model: [] }), "run");
    t.match(run.feature("refused"), { outcome: "error", fault: /^the model could not be used/ }, run.stdout);
  });
}

t.test("a rehearsal that leaves its script fails and says why; a runaway is stopped", withAgents, async (t) => {
  const patient = [{ ...WRITE, budgetSec: 120 }];
  const files = {
    ...rehearsal("unexpected", [{ name: "greeting", when: "hello" }]),
    ...rehearsal("late", [{ when: "please write", calls: [touch, { run: "sleep 1; echo oops; exit 4" }] }]),
    ...rehearsal("runaway", [{ when: "please write", calls: Array(500).fill({ run: "true" }) }]),
  };
  const product = productWith(
    t,
    { unexpected: patient, late: patient, runaway: patient },
    { config: { agent: "claude" }, files },
  );
  const run = await product.verifyWith(offline(product), "run", "--rehearse", "--max-tokens", "120000");
  t.equal(run.feature("unexpected").outcome, "failed");
  t.match(
    lastStep(run, "unexpected").reason,
    "no turn expects this message:\nplease write\nturns still open: greeting",
  );
  t.match(
    run.feature("late"),
    { outcome: "failed", fault: /exited 4, and the script expects 0:.*oops/s },
    "even after its last step",
  );
  t.match(run.feature("runaway"), { outcome: "error", fault: /^stopped at \d+ tokens, over --max-tokens 120000/ });
});

t.test("a step that runs out of time after a worker's model failed blames the environment", withAgents, async (t) => {
  const steps = [step("please delegate", "file.exists:data/y"), { ...WRITE, say: "", budgetSec: 1 }];
  const config = { agent: "claude", env: { pass: ["ANTHROPIC_BASE_URL"] } };
  const product = productWith(t, { delegates: steps }, { config });
  const worker = `tmux new-window -d 'claude --permission-mode dontAsk unscripted'
    until [ -s "$CLAUDE_CONFIG_DIR/failed-turns" ]; do sleep 0.1; done; touch "$VERIFY_HOME/data/y"`;
  const env = { ...REAL.env, ANTHROPIC_AUTH_TOKEN: "made-up-key" };
  const run = await product.verifyWith(
    offline(product, { env, model: [{ when: "delegate", calls: [{ run: worker }] }] }),
    "run",
  );
  t.match(run.feature("delegates"), { outcome: "error", fault: /^a worker could not use the model/ }, run.stdout);
});

t.test("nothing is typed into a dialog of Claude Code's, at its start or later", withAgents, async (t) => {
  const turns = rehearsal("asks", [{ when: "please write", calls: [touch] }]);
  const servers = { ".mcp.json": { mcpServers: { other: { command: "cat" } } } };
  const atStart = productWith(t, { asks: [WRITE] }, { config: { agent: "claude" }, files: { ...turns, ...servers } });
  const first = await atStart.verifyWith(offline(atStart), "run", "--rehearse");
  t.match(
    first.feature("asks"),
    { outcome: "error", fault: /stopped to ask a question at its start.*MCP server/s },
    first.stdout,
  );
  t.equal(first.kept("asks/captain.log"), "");

  const files = {
    ...turns,
    ".claude/settings.json": { permissions: { ask: ["Bash"] } },
    "profile.ts": 'export default { name: "own", session: () => ({ bypassPermissions: true }) };',
  };
  const later = productWith(t, { asks: [WRITE] }, { config: { agent: "claude", profile: "./profile.ts" }, files });
  const second = await later.verifyWith(offline(later, { unprivileged: true }), "run", "--rehearse");
  t.match(lastStep(second, "asks"), { ok: false, reason: /^the primary stopped to ask a question/ }, second.stdout);
  t.match(lastScreen(second, "asks"), "Do you want to proceed?");
});
