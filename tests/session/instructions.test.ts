// A row for a skill or a hook needs the agent to have used it.
import t from "tap";
import { offline, withAgents } from "../support/agents.ts";
import { row } from "../support/verify.ts";
import { step } from "./fixture.ts";
import { FILES, PLAN, pluginWith, write } from "./plugin-product.ts";

const SOURCES = {
  plan: "skill:plan",
  reviewer: "subagent:reviewer",
  start: "hook:SessionStart",
  guard: "hook:PreToolUse/Bash",
  edits: "hook:PreToolUse/Edit",
  prompt: "hook:UserPromptSubmit",
};
const { hooks } = FILES["hooks/hooks.json"];
const handler = (command) => [{ type: "command", command }];
const options = {
  config: { sources: { agentFiles: true, bin: [] } },
  rows: Object.entries(SOURCES).map(([id, source]) => row(id, "unproven", "#1", source)),
  files: {
    "hooks/broken.sh": 'if true; echo "is locked" >&2; exit 2; fi\n',
    "hooks/hooks.json": {
      hooks: {
        ...hooks,
        PreToolUse: [
          ...hooks.PreToolUse,
          { matcher: "Edit", hooks: handler('bash "${CLAUDE_PLUGIN_ROOT}/hooks/broken.sh"') },
        ],
        UserPromptSubmit: [{ hooks: handler("case $(cat) in *hush*) echo no >&2; exit 2;; esac") }],
      },
    },
  },
};
const go = (...calls) => [{ when: "^go", calls }];
const proves = Object.fromEntries(Object.keys(SOURCES).map((id) => [id, 1]));

t.test("what the journal does not show earns nothing", withAgents, async (t) => {
  const read = { tool: "Read", input: { file_path: "{{work}}/README.md" } };
  const edit = {
    tool: "Edit",
    input: { file_path: "{{work}}/README.md", old_string: "shop", new_string: "x" },
    refused: ".",
  };
  const late = step("go", "skill.used:careful:plan", { never: "work.exists:late" });
  const product = pluginWith(
    t,
    {
      idle: [{ proves, steps: [step("go", "work.exists:a")] }, go(write("a"))],
      busy: [{ proves, steps: [late] }, go(PLAN, { run: "sleep 3; touch late" })],
      crashes: [{ steps: [step("go", "work.exists:a && !tool.refused:Edit:is locked")] }, go(read, edit, write("a"))],
      blocked: [{ steps: [step("hush", "hook.ran:UserPromptSubmit")] }, go()],
    },
    options,
  );
  const run = await product.verifyWith(offline(product), "run", "--rehearse");
  t.match(run.feature("idle"), { outcome: "passed" }, run.stdout + run.stderr);
  t.strictSame(run.feature("idle").claims[0].unearned, ["plan", "reviewer", "guard", "edits"]);
  t.strictSame(run.feature("busy").claims[0].unearned, ["reviewer", "edits"], run.stdout);
  t.match(run.feature("busy"), { outcome: "passed", warnings: [/work.exists:late held after the last step/] });
  t.match(run.feature("crashes"), {
    outcome: "failed",
    claims: [{ ok: true }],
    fault: /a hook crashed[\s\S]*syntax error/,
  });
  t.match(run.feature("blocked"), { outcome: "passed" });
});

t.test("check names the slips that would turn a condition off", async (t) => {
  const never = (conditions) => [{ steps: [step("go", "work.exists:a", { never: conditions })] }, go()];
  const files = {
    ...options.files,
    "traces/shop/.claude/skills/plan/SKILL.md": FILES["skills/plan/SKILL.md"],
    "traces/rehearsals/fine.break-plan.json": {},
  };
  const misspelt =
    "tool.called:write && tool.called:exec_command && skill.used:plans && subagent.started:reveiwer && hook.ran:SesionStart";
  const product = pluginWith(
    t,
    {
      misspelt: never(misspelt),
      fine: never("tool.called:mcp__x__y && skill.used:other"),
      early: never("work.exists:*.md && !skill.used:plan"),
    },
    { ...options, files },
  );
  const { stdout } = await product.verify("check");
  for (const meant of ["Write", "plan", "reviewer", "SessionStart"])
    t.match(stdout, new RegExp(`misspelt.json.*did you mean ${meant}\\?`));
  t.match(stdout, /exec_command is a tool of another agent program/);
  t.notMatch(stdout, /not ok.*fine.json/);
  t.match(stdout, /warn - traces\/fine.json: its workspace has .*SKILL.md, which may be used in place of skill:plan/);
  t.match(stdout, /warn - .*fine.break-plan.json is never played/);
  product.write({ "traces/misspelt.json": product.read("traces/fine.json") });
  t.match(
    (await product.verify("check")).stdout,
    /not ok - traces\/early.json: step 1: its never, .* already holds on a fresh home/,
  );
});
