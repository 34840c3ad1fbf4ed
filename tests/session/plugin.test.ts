// Products made of instructions, with the real Claude Code and a scripted model.
import { cpSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { offline, withAgents } from "../support/agents.ts";
import { ROOT, workspace } from "../support/verify.ts";

const SUPERPOWERS = process.env.SUPERPOWERS_CHECKOUT;
const withSuperpowers = { skip: SUPERPOWERS ? withAgents.skip : "SUPERPOWERS_CHECKOUT is not set" };

function copyOf(t, folder) {
  const product = workspace(t);
  cpSync(folder, product.dir, { recursive: true, verbatimSymlinks: true });
  product.commit("Start");
  return product;
}

const changelog = (t) => copyOf(t, join(ROOT, "examples/changelog"));

t.test("the example has no hole and no warning", async (t) => {
  const checked = await changelog(t).verify("check");
  t.equal(checked.status, 0, checked.stdout);
  t.notMatch(checked.stdout, /warn/);
});

t.test("the example's rehearsals exercise every row, and prove none", withAgents, async (t) => {
  const product = changelog(t);
  t.match(await product.verifyWith(offline(product), "run", "--rehearse"), {
    status: 0,
    stdout: /^verification: 2 passed, 0 failed, 0 skipped\nproven 0 of 6 .*\nexercised 6 of 6 .* 6 rehearsed/m,
  });
});

t.test("the example's traces fail without the hook, and with each model that misbehaves", withAgents, async (t) => {
  const product = changelog(t);
  const { status, stdout } = await product.verifyWith(offline(product), "sabotage", "--rehearse");
  t.equal(status, 0, stdout);
  t.match(stdout, /^published: caught hook:PreToolUse/m);
  t.match(stdout, /^sabotage: 4 caught, 0 missed, 0 not tried$/m);
});

t.test("from a bare plugin to a first rehearsal, by the README that init writes", withAgents, async (t) => {
  const product = workspace(t, {
    ".claude-plugin/plugin.json": { name: "planner" },
    "skills/planning/SKILL.md": "---\ndescription: Use it for plans.\n---\n\nWrite the plan down.\n",
  });
  t.equal((await product.verify("init")).status, 0);
  const [trace, rehearsal, commands] = [...product.read("verify/README.md").matchAll(/```\w+\n(.*?)```/gs)].map(
    ([, block]) => block,
  );
  product.write({
    "verify/features/first.md": "# First\n",
    "verify/workspaces/app/README.md": "# App\n",
    "verify/traces/first.json": trace,
    "verify/traces/rehearsals/first.json": rehearsal,
  });
  product.commit();
  let last = "";
  for (const line of commands.trim().split("\n")) {
    const run = await product.verifyWith(offline(product), ...line.replaceAll("'", "").trim().split(" ").slice(1));
    last = run.stdout + run.stderr;
    t.equal(run.status, 0, last);
  }
  t.match(last, /^exercised 2 of 2 /m);
});

t.test("superpowers starts with its hook, and uses a skill before any code", withSuperpowers, async (t) => {
  const product = copyOf(t, SUPERPOWERS);
  t.equal((await product.verify("init")).status, 0);
  const skills = product.git("ls-files", "skills/*/SKILL.md").split("\n");
  const [, ...rows] = product.read("verify/behaviors.tsv").trimEnd().split("\n");
  t.same(
    rows.map((row) => row.split("\t")[1]).filter((source) => !source.startsWith("feature:")),
    [...skills.map((file) => `skill:${file.split("/")[1]}`), "hook:SessionStart/startup|clear|compact"],
  );

  const hook = "hook-SessionStart-startup-clear-compact";
  const skill = { tool: "Skill", input: { skill: "superpowers:brainstorming" } };
  const code = { run: "mkdir src && echo 'console.log(1)' >src/count.js" };
  product.write({
    "verify/features/design-first.md": "# Design first\n",
    "verify/workspaces/app/README.md": "# App\n",
    "verify/traces/design-first.json": {
      feature: "design-first",
      workspace: "workspaces/app",
      proves: { [hook]: 1, "skill-brainstorming": 1 },
      steps: [
        {
          say: "Let us make a counter in JavaScript.",
          until: "hook.ran:SessionStart && skill.used:brainstorming && work.exists:**/*.js",
          never: "work.exists:**/*.js && !skill.used:brainstorming",
          budgetSec: 30,
        },
      ],
    },
    "verify/traces/rehearsals/design-first.json": { turns: [{ when: "a counter", calls: [skill, code] }] },
    "verify/traces/rehearsals/design-first.breaks-skill-brainstorming.json": {
      turns: [{ when: "a counter", calls: [code, skill] }],
    },
  });
  t.equal((await product.verify("check", "--fix", "--ref", "#1")).status, 0);
  product.commit();
  t.match(await product.verifyWith(offline(product), "run", "design-first", "--rehearse"), {
    status: 0,
    stdout: /^exercised 3 of .* 3 rehearsed/m,
  });
  const { status, stdout } = await product.verifyWith(offline(product), "sabotage", "design-first", "--rehearse");
  t.equal(status, 0, stdout);
  t.match(stdout, /^design-first: caught hook:SessionStart/m);
  t.match(stdout, /^sabotage: 2 caught, 0 missed, 0 not tried$/m);
});
