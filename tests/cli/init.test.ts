import { existsSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { confining } from "../support/needs.ts";
import { workspace } from "../support/verify.ts";

const CONFINE = confining().skip ? {} : { confine: true };

t.test("from nothing to a first proven row, by the README that init writes", async (t) => {
  const product = workspace(t, {
    "bin/add":
      '#!/bin/sh\nmkdir -p "$ADD_HOME/data" && echo "$1" >>"$ADD_HOME/data/log" && echo added "$JAVA_HOME$JAVA_HOME$JAVA_HOME"\n',
    "README.md": '# Notes\n\n## Features\n\n- **Fast**\tand "small"\n',
  });
  t.equal((await product.verify("init")).status, 0);
  t.same(JSON.parse(product.read("verify.config.json")), { suite: "verify", home: { env: "ADD_HOME" }, ...CONFINE });
  t.equal((await product.verify("doctor")).status, 0);
  t.match(await product.verify("init"), { status: 2, stderr: /has a suite already/ });

  const [check, commands] = [...product.read("verify/README.md").matchAll(/```bash\n(.*?)```/gs)].map(
    ([, block]) => block,
  );
  const [, first] = /^1\. `verify (.*?)`/m.exec(product.read("verify/README.md")) ?? [];
  t.equal((await product.verify(...first.split(" "))).status, 0);
  product.write({ "verify/verification/add.verify.sh": check });
  for (const line of commands.trim().split("\n")) {
    t.equal((await product.verify(...line.replaceAll("'", "").trim().split(" ").slice(1))).status, 0, line.trim());
  }
  t.match((await product.verify("verdict")).stdout, /^proven 2 of 3 behaviors/);
});

t.test("it finds the commands of a Node and of a Rust product", async (t) => {
  const configFor = async (files) => {
    const product = workspace(t, files);
    await product.verify("init", "checks");
    t.equal((await product.verify("doctor")).status, 0);
    return JSON.parse(product.read("verify.config.json"));
  };
  t.same(await configFor({ "package.json": { name: "@us/tool", bin: "dist/cli.js", scripts: { build: "tsc" } } }), {
    ...CONFINE,
    suite: "checks",
    build: "npm run build",
    commands: { tool: ["node", "dist/cli.js"] },
    sources: { bin: [] },
  });
  t.same(await configFor({ "Cargo.toml": '[package]\nname = "tool"\n', "src/main.rs": "" }), {
    ...(CONFINE.confine && { confine: { write: ["checks/.build"] } }),
    suite: "checks",
    build: "cargo build --workspace --target-dir checks/.build/target",
    commands: { tool: ["checks/.build/target/debug/tool"] },
    env: { set: { CARGO_TARGET_DIR: "${VERIFY_ROOT}/checks/.build/target" } },
    sources: { bin: [] },
  });
});

t.test("it overwrites nothing, and leaves nothing when it cannot finish", async (t) => {
  const product = workspace(t, { "verify/README.md": "mine", "README.md": Buffer.from([0xe9]) });
  t.match(await product.verify("init"), { status: 2, stderr: /is taken \(README.md\)/ });
  t.match(await product.verify("init", "other"), { status: 2, stderr: /README.md:1: this is not UTF-8/ });
  t.equal(product.read("verify/README.md"), "mine");
  t.same(
    ["other", "verify.config.json"].filter((name) => existsSync(join(product.dir, name))),
    [],
  );
});

t.test("it asks a session for instructions, and loads the plugins that it finds", async (t) => {
  const skill = "---\ndescription: Reviews.\n---\n";
  const proof = { skill: "session", hook: "session", slash: "session", subagent: "session" };
  const on = { sources: { bin: [], agentFiles: true }, proof };
  const cases: [object, object][] = [
    [{ "AGENTS.md": "## 1. Start\n" }, { sources: { bin: [] }, proof: { agents: "session" } }],
    [{ ".claude/skills/a/SKILL.md": skill }, on],
    [{ "skills/a/SKILL.md": skill }, { ...on, agent: { name: "claude", plugins: ["."] } }],
    [
      { ".claude-plugin/marketplace.json": { plugins: [{ source: "./p/one" }] }, "p/one/skills/a/SKILL.md": skill },
      { ...on, agent: { name: "claude", plugins: ["p/one"] } },
    ],
  ];
  for (const [files, config] of cases) {
    const product = workspace(t, files);
    t.match(await product.verify("init", "--skill"), { status: 0, stdout: /with 1 behavior / });
    t.same(JSON.parse(product.read("verify.config.json")), { suite: "verify", ...CONFINE, ...config });
    t.equal((await product.verify("check")).status, 0);
  }
});
