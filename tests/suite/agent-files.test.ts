import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import t from "tap";
import { findAgentFiles, readAgentFiles, removeAgentFile } from "../../harness/suite/agent-files.ts";
import { HEADER, row, workspace } from "../support/verify.ts";

const page = (description, more = "") => `---\ndescription: ${description}\n${more}---\n\nDo it.\n`;
const group = (matcher?, command = "guard") => ({ matcher, hooks: [{ type: "command", command }] });
const MANIFEST = ".claude-plugin/plugin.json";
const MARKET = ".claude-plugin/marketplace.json";

function productOf(t, files, links = {}) {
  const product = workspace(t, files);
  for (const [link, target] of Object.entries<string>(links)) {
    mkdirSync(dirname(join(product.dir, link)), { recursive: true });
    symlinkSync(target, join(product.dir, link));
  }
  product.commit();
  return product;
}
const sourcesIn = (dir) =>
  findAgentFiles(dir)
    .map(({ source }) => source)
    .sort();

const LAYOUTS: [string, object, string[], object?][] = [
  ["nothing", { "commands/help.md": "Help.", "agents/notes.md": "Notes.", "hooks/use.js": "" }, []],
  [
    "a Claude Code project",
    {
      ".claude/skills/a/SKILL.md": page("A."),
      ".claude/skills/a/more/SKILL.md": page("A part of a."),
      ".claude/skills/folder/SKILL.md": page("B.", "name: b\n"),
      ".claude/skills/verify-ledger/SKILL.md": page("Ours."),
      ".claude/commands/web/build.md": "Build it.",
      ".claude/agents/deep/file.md": page("R.", "name: reviewer\n"),
      ".claude/agents/README.md": "About these.",
      ".claude/settings.json": { hooks: { PreToolUse: [group("Bash"), group("*"), group("Bash", "x")], Stop: [] } },
      ".claude/settings.local.json": { hooks: { Stop: [group()] } },
    },
    ["hook:PreToolUse", "hook:PreToolUse/Bash", "skill:a", "skill:b", "slash:web:build", "subagent:reviewer"],
  ],
  [
    "a Codex project",
    {
      ".agents/skills/group/a/SKILL.md": page("A."),
      ".codex/skills/b/SKILL.md": page("B."),
      ".codex/hooks.json": { hooks: { Stop: [group()] } },
      ".codex/agents/file.toml": 'name = "scout"\ndescription = "S."\n',
      ".codex/agents/role.toml": 'model = "m"\n',
      ".codex/config.toml":
        '[agents]\nmax_depth = 1\n[agents.critic]\nconfig_file = "agents/role.toml"\n' +
        '[[hooks.PreToolUse]]\nmatcher = "^Bash$"\n[[hooks.PreToolUse.hooks]]\ncommand = "x"\n',
    },
    ["hook:PreToolUse/^Bash$", "hook:Stop", "skill:a", "skill:b", "subagent:critic", "subagent:scout"],
  ],
  [
    "links, copies and a loop",
    {
      "skills/a/SKILL.md": page("A."),
      ".agents/skills/b/SKILL.md": page("B."),
      ".codex/skills/b/SKILL.md": page("B."),
    },
    ["skill:a", "skill:b"],
    { ".claude/skills": "../.agents/skills", ".agents/skills/a": "../../skills/a", ".claude/commands/loop": "." },
  ],
  [
    "a plugin that names its default hooks again",
    {
      [MANIFEST]: { name: "p", hooks: "./hooks/hooks.json" },
      "hooks/hooks.json": { hooks: { Stop: [group(), group("", "x")], SessionStart: [group("startup|clear")] } },
      "commands/go.md": "Go.",
      "commands/run/SKILL.md": page("R."),
      "commands/run/notes.md": "Notes.",
      "agents/team/file.md": page("H.", "name: helper\n"),
      "SKILL.md": page("The only one.", "name: solo\n"),
    },
    ["hook:SessionStart/startup|clear", "hook:Stop", "skill:solo", "slash:go", "slash:run", "subagent:team:helper"],
  ],
  [
    "a manifest's own paths",
    {
      [MANIFEST]: {
        skills: ["./extra", "./one"],
        commands: "./cmd/go.md",
        agents: ["./crew/a.md", "./crew/b.md"],
        hooks: ["./more.json", { Stop: [group()] }],
      },
      ".codex-plugin/plugin.json": { hooks: { hooks: { UserPromptSubmit: [group()] } } },
      "more.json": { hooks: { PostToolUse: [group("Write")] } },
      "skills/a/SKILL.md": page("A."),
      "extra/b/SKILL.md": page("B."),
      "one/SKILL.md": page("One."),
      "cmd/go.md": "Go.",
      "commands/replaced.md": "Not loaded.",
      "crew/a.md": page("A."),
      "crew/b.md": page("B.", "hooks:\n  PreToolUse:\n    - matcher: Edit\n      hooks: [{ command: x }]\n"),
    },
    [
      ...["hook:PostToolUse/Write", "hook:PreToolUse/Edit", "hook:Stop", "hook:UserPromptSubmit"],
      ...["skill:a", "skill:b", "skill:one", "slash:go", "subagent:a", "subagent:b"],
    ],
  ],
  [
    "commands by name",
    { [MANIFEST]: { commands: { about: { content: "Say hello." }, go: { source: "./x.md" } } }, "x.md": "Go." },
    ["slash:about", "slash:go"],
  ],
  [
    "marketplaces",
    {
      [MARKET]: {
        metadata: { pluginRoot: "./plugins" },
        plugins: [
          { name: "one", source: "./plugins/one" },
          { name: "two", source: "two", commands: ["./go.md"] },
          { name: "far", source: { source: "github", repo: "a/b" } },
        ],
      },
      ".agents/plugins/marketplace.json": {
        plugins: [{ name: "three", source: { source: "local", path: "./three" } }],
      },
      "plugins/one/skills/review/SKILL.md": page("One."),
      "plugins/two/skills/review/SKILL.md": page("Two."),
      "plugins/two/go.md": "Go.",
      "three/skills/c/SKILL.md": page("C."),
    },
    ["skill:c", "skill:one:review", "skill:two:review", "slash:go"],
  ],
  [
    "a monorepo",
    {
      ".gitignore": "vendor\n",
      "apps/web/.claude/skills/deploy/SKILL.md": page("D."),
      "vendor/x/.agents/skills/theirs/SKILL.md": page("T."),
      "verify/behaviors.tsv": HEADER,
      "verify/workspaces/app/.claude/skills/fixture/SKILL.md": page("F."),
    },
    ["skill:deploy"],
  ],
];

for (const [name, files, sources, links] of LAYOUTS) {
  t.test(`the rows of ${name}, each of which can be taken away alone`, async (t) => {
    const product = productOf(t, files, links);
    t.same(sourcesIn(product.dir), sources);
    t.same(readAgentFiles(product.dir).warnings, []);
    t.equal(removeAgentFile(product.dir, "skill:absent"), false);
    for (const source of sources) {
      t.ok(removeAgentFile(product.dir, source));
      // A subagent takes its own hook along, and a name that is no longer shared loses its prefix.
      const left = sources
        .filter((other) => other !== source && !(source === "subagent:b" && other === "hook:PreToolUse/Edit"))
        .map((other) => (source.endsWith(":review") ? other.replace(/:\w+:review/, ":review") : other));
      // Without its SKILL.md, the other pages of a command's folder are commands.
      t.same(sourcesIn(product.dir), source === "slash:run" ? [...left, "slash:run:notes"].sort() : left, source);
      t.same(readAgentFiles(product.dir).warnings, []);
      product.git("checkout", "--quiet", ".");
    }
  });
}

const PAGES: [string, string | Buffer, string, RegExp?][] = [
  ["folded", page(">\n  Plans first,\n  then builds.\n"), "Plans first, then builds."],
  ["saved on Windows", `\uFEFF${page('"Café: open."')}`.replaceAll("\n", "\r\n"), "Café: open."],
  ["with a colon", page("Use when: asked"), "Use when: asked", /SKILL.md:2: not valid YAML: .*put quotes/],
  ["never closed", "---\ndescription: Open.\n", "Open.", /SKILL.md:1: its front matter is never closed/],
  ["in Latin-1", Buffer.from(page("Café"), "latin1"), "Caf\uFFFD", /SKILL.md:2: this is not UTF-8/],
  ["without front matter", "# Plans things\n", "Plans things", /has no description/],
  ["empty", "", "The skill a does what it says.", /has no description/],
  ["nested without end", page("[".repeat(500)), "[".repeat(500), /nested past the limit/],
];

for (const [name, text, description, warning] of PAGES) {
  t.test(`a skill that is ${name}`, async (t) => {
    const { files, warnings } = readAgentFiles(workspace(t, { "skills/a/SKILL.md": text }).dir);
    t.match(files, [{ source: "skill:a", file: "skills/a/SKILL.md" }]);
    t.equal(files[0].description, description);
    t.match(warnings.join("\n"), warning ?? /^$/);
  });
}

t.test("a hook is worded by its description, or else by what it runs", async (t) => {
  const describe = (file) => findAgentFiles(workspace(t, { "hooks/hooks.json": file }).dir)[0].description;
  t.equal(describe({ description: "Guards.", hooks: { Stop: [group()] } }), "Guards.");
  t.equal(
    describe({ description: "All of them.", hooks: { Stop: [group(), group("", "log")] } }),
    "The hook on Stop does its job: guard, log",
  );
});

t.test("what a manifest gets wrong is named, and nothing outside the checkout is read or removed", async (t) => {
  const product = productOf(
    t,
    {
      [MANIFEST]: { skills: "./gone", agents: [7], hooks: { Stop: [{ command: "x" }] } },
      "../home/a/SKILL.md": "Mine.",
      ".claude/agents/a.md": page("A."),
    },
    { "skills/a": "../../home/a" },
  );
  t.match(readAgentFiles(product.dir).warnings, [
    /a.md: its front matter has no name/,
    /skills\/a lies outside the checkout/,
    /plugin.json: "skills": there is no .\/gone in the checkout/,
    /"hooks.Stop.0": expected an object with a list "hooks"/,
    /"agents.0": expected a path/,
  ]);
  t.equal(removeAgentFile(product.dir, "skill:a"), false);
  t.ok(existsSync(join(product.home, "a/SKILL.md")));
  product.write({ "hooks/hooks.json": "{\n]" });
  t.throws(() => readAgentFiles(product.dir), /hooks.json:2: not valid JSON/);
});

t.test("the ledger is held to them both ways, once the config names the source", async (t) => {
  const product = workspace(t, {
    "verify.config.json": {},
    "behaviors.tsv": HEADER + row("a", "unproven", "#1", "skill:a"),
    "skills/a/SKILL.md": page("A."),
    "skills/b/SKILL.md": page("Use when: asked"),
  });
  const off = await product.verify("check");
  t.equal(off.status, 0);
  t.notMatch(off.stdout, /skill/);

  product.write({ "verify.config.json": { sources: { agentFiles: true } } });
  t.match(await product.verify("check"), { status: 1, stdout: /skill:b has no row/ });
  const fixed = await product.verify("check", "--fix", "--ref", "#1");
  t.equal(fixed.status, 0);
  t.equal(fixed.stdout.match(/warn - .*SKILL.md:2: not valid YAML/g).length, 1);
  t.match(product.read("behaviors.tsv"), "skill-b\tskill:b\tUse when: asked\tunproven");

  rmSync(join(product.dir, "skills/a"), { recursive: true });
  t.match(await product.verify("check"), { status: 1, stdout: /row a: skill:a is no skill of this checkout/ });
});
