// A plugin with a skill, a subagent, a silent hook and a guarding one, and a user's project to try it in.
import { row } from "../support/verify.ts";
import { productWith } from "./fixture.ts";

const hook = (command, matcher?) => [{ matcher, hooks: [{ type: "command", command }] }];
const GUARD = `case $(cat) in *"rm -rf"*) echo "nothing is deleted here" >&2; exit 2;; *unsaid*) exit 0;; esac`;

export const FILES = {
  ".claude-plugin/plugin.json": { name: "careful" },
  "skills/plan/SKILL.md": "---\nname: plan\ndescription: Plans first.\n---\nWrite a plan.\n",
  "agents/reviewer.md": "---\nname: reviewer\ndescription: Reviews.\ntools: Read\n---\nReview.\n",
  "hooks/hooks.json": { hooks: { SessionStart: hook("true"), PreToolUse: hook(GUARD, "Bash") } },
  "traces/shop/README.md": "# shop\n",
};

export const write = (path, content = "x") => ({ tool: "Write", input: { file_path: `{{work}}/${path}`, content } });
export const PLAN = { tool: "Skill", input: { skill: "careful:plan" } };

/** Each session is [its trace, its script's turns]. */
export function pluginWith(
  t,
  sessions,
  { agent = {}, config = {}, files = {}, rows = [row("a"), row("b")] }: any = {},
) {
  const entries = Object.entries<any>(sessions);
  const traces = Object.fromEntries(entries.map(([name, [trace]]) => [name, { workspace: "traces/shop", ...trace }]));
  const scripts = Object.fromEntries(entries.map(([name, [, turns]]) => [`traces/rehearsals/${name}.json`, { turns }]));
  return productWith(t, traces, {
    config: { agent: { name: "claude", plugins: ["."], ...agent }, ...config },
    files: { ...FILES, ...scripts, ...files },
    rows,
  });
}
