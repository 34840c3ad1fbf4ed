// Conditions on the agent program's own journal, with the real programs and a scripted model.
import { renameSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { offline, withAgents } from "../support/agents.ts";
import { row } from "../support/verify.ts";
import { lastStep, step } from "./fixture.ts";
import { PLAN, pluginWith, write } from "./plugin-product.ts";

t.setTimeout(600_000);
const go = (...calls) => [{ when: "^go", calls }];
const PLANNED = { steps: [step("go", "work.exists:**/*.js", { never: "work.exists:**/*.js && !skill.used:plan" })] };
const MCP = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = { initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: [{ name: "price", inputSchema: { type: "object", properties: {} } }] },
    "tools/call": { content: [{ type: "text", text: "seven" }] } }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;
const WITH_MCP = { ".mcp.json": { mcpServers: { shop: { command: process.execPath, args: ["-e", MCP] } } } };

t.test("what Claude Code did, in its order", withAgents, async (t) => {
  const everything = [
    'hook.ran:SessionStart && skill.used:plan && tool.called:Write:a "b" && work.contains:src/*.js:a "b"',
    "tool.refused:Bash:nothing is deleted && !tool.refused:Bash:unsaid && work.exists:.claude/notes.md",
    "tool.called:mcp__shop__price && subagent.started:reviewer && subagent.started && !tool.called:Edit",
  ].join(" && ");
  const review = {
    tool: "Agent",
    input: { subagent_type: "careful:reviewer", description: "d", prompt: "look it over" },
  };
  const calls = [
    PLAN,
    write("src/a.js", 'a "b"'),
    write(".claude/notes.md"),
    { run: "rm -rf src", refused: "nothing is deleted" },
    { tool: "EnterPlanMode", status: 1 },
    { tool: "mcp__shop__price", expect: "seven" },
    review,
  ];
  const others = [{ when: "look it over", calls: [{ tool: "Read", input: { file_path: "{{work}}/README.md" } }] }];
  const product = pluginWith(
    t,
    {
      all: [{ steps: [step("go", everything)] }, [...go(...calls), ...others]],
      planned: [PLANNED, go(PLAN, write("a.js"))],
      hasty: [PLANNED, go(write("a.js"), PLAN)],
      gone: [
        { steps: [step("go", "skill.used:plan", { never: "tool.called:Write && !skill.used:plan" })] },
        go(write("a"), { run: "rm a" }, PLAN),
      ],
      unrefused: [{ steps: [step("go", "work.exists:b")] }, go({ run: "true", refused: "no" })],
    },
    { agent: { mcp: ".mcp.json" }, files: WITH_MCP },
  );
  const run = await product.verifyWith(offline(product), "run", "--rehearse", "--jobs", "2");
  for (const name of ["all", "planned"])
    t.match(run.feature(name), { outcome: "passed", warnings: { length: 0 } }, run.stdout + run.stderr);
  for (const name of ["hasty", "gone"]) t.match(lastStep(run, name), { ok: false, reason: /held, and never may/ });
  t.match(lastStep(run, "unrefused").reason, /was run, and the script expects a refusal/);
  t.match(
    run.kept("all/agent.log"),
    /Z primary hook SessionStart, exit 0: true\n.* primary message: go\n.* primary call Skill: skill: careful:plan\n.*primary result, refused: .* primary\/careful:reviewer call Read/s,
  );
  t.match(
    run.feature("all").session.events.find(({ kind }) => kind === "skill"),
    { agent: "primary", text: "careful:plan" },
  );
});

t.test("what Codex did, and what it cannot tell", withAgents, async (t) => {
  const until =
    "skill.used:plan && tool.called:exec_command:touch && work.exists:*.js && tool.refused:exec_command:deleted && subagent.started";
  const calls = [
    { run: 'cat "$CODEX_HOME"/plugins/cache/verify/careful/local/skills/plan/SKILL.md >/dev/null' },
    { run: "cat {{root}}/skills/plan/SKILL.md" },
    { run: "touch a.js" },
    { run: "rm -rf a.js", refused: "nothing is deleted" },
    { tool: "price", expect: "seven" },
    { tool: "spawn_agent", input: { message: "look it over" } },
  ];
  const turns = [...go(...calls), { when: "look it over" }, { when: "subagent_notification" }];
  const product = pluginWith(
    t,
    { all: [{ steps: [step("go", until)] }, turns] },
    { agent: { name: "codex", mcp: ".mcp.json" }, files: WITH_MCP },
  );
  const run = await product.verifyWith(offline(product), "run", "--rehearse");
  t.equal(run.status, 0, run.stdout + run.stderr);
  product.write({ "traces/all.json": { feature: "all", steps: [step("go", "hook.ran:Stop")] } });
  t.match(await product.verify("doctor"), { status: 1, stdout: /hook.ran:Stop, but Codex keeps no record/ });
});

t.test("a question gets its answer, or ends the step", withAgents, async (t) => {
  const turns = [
    { when: "^go", reply: "Two tools are missing. May I install them?" },
    { when: "^Yes", calls: [write("done")] },
  ];
  const steps = [step("go", "work.exists:done", { budgetSec: 500 })];
  const answers = [{ when: "may i install", say: "Yes, do." }];
  const product = pluginWith(t, { answered: [{ steps, answers }, turns], alone: [{ steps }, turns] });
  const run = await product.verifyWith(offline(product), "run", "--rehearse");
  t.match(lastStep(run, "answered"), { ok: true, answered: ["Yes, do."] }, run.stdout + run.stderr);
  t.match(
    lastStep(run, "alone").reason,
    /^the agent asked, and the trace has no answer: "Two tools are missing. May I/,
  );
});

t.test("a saved rehearsal plays again, with the next run's paths and ids", withAgents, async (t) => {
  const calls = [
    PLAN,
    { run: 'id=t$RANDOM$RANDOM; mkdir "$id"; echo "made $id for you"', expect: "made (?<made>\\w+)" },
    { run: "touch {{work}}/{{made}}/x" },
    { run: "rm -rf x", refused: "." },
    { run: "exit 3", status: 3 },
    write("page.html", "{{braces}} name }}"),
  ];
  const product = pluginWith(t, {
    one: [{ steps: [step("go", "work.exists:t*/x && work.contains:page.html:{{ name }}")] }, go(...calls)],
  });
  const own = product.read("traces/rehearsals/one.json");
  const first = await product.verifyWith(offline(product), "run", "--rehearse", "--save-rehearsal");
  t.match(first, { status: 0, stderr: /saved a rehearsal of one as .*one.saved.json/ }, first.stdout);
  t.equal(product.read("traces/rehearsals/one.json"), own);
  t.notMatch(product.read("traces/rehearsals/one.saved.json"), product.tmp);
  renameSync(join(product.dir, "traces/rehearsals/one.saved.json"), join(product.dir, "traces/rehearsals/one.json"));
  const second = await product.verifyWith(offline(product), "run", "--rehearse");
  t.equal(second.status, 0, second.stdout + second.stderr + product.read("traces/rehearsals/one.json"));
  const doctor = await product.verifyWith(offline(product), "doctor", "one");
  t.match(doctor, {
    status: 1,
    stdout: /^not ok - one: found no login.*expect at least \d+ tokens: its last rehearsal/ms,
  });
  t.match(await product.verifyWith(offline(product), "doctor", "one", "--rehearse"), {
    status: 0,
    stdout: /one: the agent is claude \d/,
  });
});

t.test("sabotage takes a hook away, and plays a model that breaks a promise", withAgents, async (t) => {
  const guard = [step("go", "tool.refused:Bash && work.exists:README.md")];
  const idle = [step("go", "work.exists:a")];
  const product = pluginWith(
    t,
    {
      guard: [{ proves: { guard: 1 }, steps: guard }, go({ run: "rm -rf README.md", refused: "." })],
      idle: [{ proves: { start: 1, plan: 1 }, steps: idle }, go(write("a"))],
      plan: [{ proves: { plan: 1 }, ...PLANNED }, go(PLAN, write("a.js"))],
    },
    {
      config: { sources: { agentFiles: true } },
      rows: [
        row("guard", "unproven", "#1", "hook:PreToolUse/Bash"),
        row("start", "unproven", "#1", "hook:SessionStart"),
        row("plan", "unproven", "#1", "skill:plan"),
      ],
      files: { "traces/rehearsals/plan.breaks-plan.json": { turns: go(write("a.js")) } },
    },
  );
  product.commit();
  const run = await product.verifyWith(offline(product), "sabotage", "--rehearse");
  t.same(
    run.lines.filter((line) => !line.startsWith("#")),
    [
      "guard: caught hook:PreToolUse/Bash",
      "idle: missed hook:SessionStart",
      "plan: caught traces/rehearsals/plan.breaks-plan.json",
      "sabotage: 2 caught, 1 missed, 1 not tried",
    ],
    run.stdout + run.stderr,
  );
});

t.test("a real session loses its skill and its section", withAgents, async (t) => {
  const look = 'test -e "$VERIFY_ROOT/skills/plan/SKILL.md" && grep -q Tidy "$VERIFY_ROOT/AGENTS.md" && touch a; true';
  const product = pluginWith(
    t,
    { one: [{ proves: { plan: 1, tidy: 1, kind: 1 }, steps: [step("go", "work.exists:a", { budgetSec: 6 })] }, []] },
    {
      config: { sources: { agentFiles: true }, env: { pass: ["ANTHROPIC_BASE_URL"] } },
      rows: [
        row("plan", "unproven", "#1", "skill:plan"),
        row("tidy", "unproven", "#1", "agents:1-order"),
        row("kind", "unproven", "#1", "agents:2-manners"),
      ],
      files: { "AGENTS.md": "## 1. Order\n\n### Desk\n\nTidy up.\n\n## 2. Manners\n\nBe kind.\n" },
    },
  );
  product.commit();
  const model = [{ when: "^go", repeat: true, calls: [{ run: look }] }];
  const env = { VERIFY_REAL_SESSION: "1", ANTHROPIC_AUTH_TOKEN: "made-up-key-1234567890" };
  const run = await product.verifyWith(offline(product, { env, model }), "sabotage", "one");
  t.match(
    run.lines.filter((line) => !line.startsWith("#")).join("\n"),
    /^one: caught skill:plan\none: caught agents:1-order\none: missed agents:2-manners$/m,
    run.stderr,
  );
});

t.test("a plugin that does not load is named", withAgents, async (t) => {
  const files = { ".claude-plugin/plugin.json": '{ "name": 7 }' };
  const product = pluginWith(t, { one: [{ steps: [step("go", "work.exists:a")] }, go(write("a"))] }, { files });
  const run = await product.verifyWith(offline(product), "run", "--rehearse");
  t.match(run.feature("one").warnings, [/the agent program says: .*plugin/i], run.stdout);
});

for (const [name, status] of [
  ["claude", 429],
  ["claude", 529],
  ["codex", 429],
  ["codex", 503],
] as const) {
  t.test(`a model that answers ${name} with ${status} is an error, and breaks no row`, withAgents, async (t) => {
    const config = { env: { pass: ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"] } };
    const trace = { proves: { a: 1 }, steps: [step("go", "work.exists:a", { budgetSec: 5 })] };
    const product = pluginWith(t, { one: [trace, []] }, { agent: { name, plugins: [] }, config });
    const env = {
      VERIFY_REAL_SESSION: "1",
      ANTHROPIC_AUTH_TOKEN: "made-up-key-1234567890",
      OPENAI_API_KEY: "made-up-key-1234567890",
    };
    const run = await product.verifyWith(offline(product, { env, model: status }), "run");
    t.match(run.feature("one"), { outcome: "error", fault: /model/ }, run.stdout + run.stderr);
    t.equal(run.result().verdict.counts.broken, 0);
  });
}
