import { readAgentFiles } from "../suite/agent-files.ts";
import { sourceOf } from "../suite/sources/kind.ts";

/** The part of a new suite's README that leads to a first session, where the product has agent files. */
export function firstSession(checkout: string, ref: string): string {
  const { files, plugins } = readAgentFiles(checkout);
  if (files.length === 0) return "";
  const { name: skill = "my-skill", owner = "" } = files.find(({ kind }) => kind === "skill") ?? {};
  const isPlugin = plugins.length > 0;
  const called = isPlugin && owner !== "" && !skill.startsWith(`${owner}:`) ? `${owner}:${skill}` : skill;
  const [name, row] = [called, sourceOf("skill", skill, "").id].map((text) => JSON.stringify(text));
  const where = isPlugin
    ? "Put a small project, as one of your users might have it, in `workspaces/app/`. The agent works in a copy of it."
    : "The agent works in a copy of this repository.";
  return `## Prove a skill or a hook

Only a session with a real agent proves a skill, hook, slash command or subagent. You need Claude Code and tmux.

1. Say what the user wants, and which end state proves it, in \`features/first.md\`.
   ${where}
2. Write what the user says, and what must then be true, in \`traces/first.json\`. Ask for what the skill is for, and do not name it.

   \`\`\`json
   {
     "feature": "first",${isPlugin ? '\n     "workspace": "workspaces/app",' : ""}
     "proves": { ${row}: 1 },
     "steps": [
       {
         "say": "Write me a plan in plan.md.",
         "until": ${JSON.stringify(`skill.used:${skill} && work.exists:plan.md`)},
         "budgetSec": 120
       }
     ]
   }
   \`\`\`

   For a hook, wait for \`hook.ran:SessionStart\`, or for \`tool.refused:Bash:<its reason>\`.
3. Script what a model would do, in \`traces/rehearsals/first.json\`.

   \`\`\`json
   {
     "turns": [
       {
         "when": "Write me a plan",
         "calls": [{ "tool": "Skill", "input": { "skill": ${name} } }, { "run": "echo Plan >plan.md" }]
       }
     ]
   }
   \`\`\`
4. Give the feature its own row, and rehearse it. That runs the real Claude Code with your script, and costs nothing.

   \`\`\`bash
   verify check --fix --ref '${ref}'
   verify run first --rehearse
   \`\`\`
5. A rehearsal is no proof. \`VERIFY_REAL_SESSION=1 verify run first\` asks a real model, and \`verify record\` keeps what it proved.

The package's \`docs/plugins.md\` has the rest, and \`examples/changelog\` is a whole suite to copy.

`;
}
