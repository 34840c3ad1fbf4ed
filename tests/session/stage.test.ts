// What a trace brings into its session, and journals that are not as they should be.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { happeningsIn } from "../../harness/session/agents/claude-events.ts";
import { EventBook } from "../../harness/session/agents/event-book.ts";
import { followJsonLines } from "../../harness/session/agents/json-lines.ts";
import { needing } from "../support/needs.ts";
import { row, tempDir } from "../support/verify.ts";
import { productWith, REAL, step } from "./fixture.ts";

const steps = [step("hello", "work.exists:a")];

t.test("what cannot work is refused before the agent starts", async (t) => {
  const files = {
    "traces/fails.sh": "echo no database; exit 3\n",
    "traces/makes.sh": "touch a\n",
    "bin/add": "#!/bin/bash\n",
    "w/b": "",
  };
  for (const [trace, agent, words] of [
    [{ workspace: "nowhere" }, undefined, /one.json: "workspace": there is no folder nowhere/],
    [{ setup: "none.sh" }, undefined, /one.json: "setup": there is no file none.sh/],
    [{ setup: "traces/fails.sh" }, undefined, /one.json: the setup traces\/fails.sh ended with exit 3\s+no database/],
    [{ setup: "traces/makes.sh", workspace: "w" }, undefined, /already holds on a fresh home/],
    [{ answers: [{ when: "how", say: "Run bin/add" }] }, undefined, /answer 1: say steers/],
    [{ answers: [{ when: "(", say: "Yes" }] }, undefined, /answer 1: when is no pattern/],
    [{ steps: [step("hello", "skill.used:plan")] }, undefined, /only claude and codex keep a journal/],
    [{}, { name: "claude", plugins: ["none"] }, /agent.plugins: there is no folder none/],
    [{}, { name: "claude", mcp: ".mcp.json" }, /agent.mcp: .*\.mcp\.json/],
  ] as const) {
    const rows = [row("add", "unproven", "#1", "bin:add")];
    const product = productWith(t, { one: { steps, ...trace } }, { files, rows, config: agent ? { agent } : {} });
    t.match(await product.verifyWith(REAL, "run"), { status: 2, stderr: words });
  }
});

t.test("a never on the home, for a file that the agent would write where it works, is warned of", async (t) => {
  const never = (text) => ({ steps: [step("hello", "work.exists:a", { never: text })] });
  const product = productWith(t, { one: never("file.exists:app.js"), two: never("file.exists:data/x") });
  const { status, lines } = await product.verify("check");
  t.match(
    [status, lines.filter((line) => line.includes("only in the home"))],
    [0, [/one.json.*write work.exists:app.js/]],
  );
  t.equal(lines.filter((line) => line.includes("only in the home")).length, 1);
});

t.test("a setup earns no row, and is an input of its session", needing("tmux", "ps"), async (t) => {
  const product = productWith(
    t,
    {
      one: {
        workspace: "traces/shop",
        setup: "traces/seed.sh",
        proves: { add: 1 },
        steps: [step("milk", "work.contains:*.txt:milk && !file.exists:*.js")],
      },
    },
    {
      config: { agent: { command: ["tools/agent"], ready: "^> $" } },
      rows: [row("add", "unproven", "#1", "bin:add")],
      files: {
        "tools/agent": `#!/usr/bin/env bash\nwhile read -rp '> ' line; do git log -1 >/dev/null && echo "$line" >>"$(cat name)"; done\n`,
        "bin/add": "#!/usr/bin/env bash\necho notes.txt >name\n",
        "traces/shop/README.md": "",
        "traces/seed.sh": '"$VERIFY_ROOT/bin/add"\n',
      },
    },
  );
  const run = await product.verifyWith(REAL, "run");
  t.match(
    run.feature("one"),
    { outcome: "passed", claims: [{ unearned: ["add"] }], session: { setup: "traces/seed.sh" } },
    run.stdout,
  );
  product.write({ "traces/shop/README.md": "changed" });
  t.match((await product.verify("status")).stdout, /traces\/shop\/README.md/);
});

t.test("a line that is cut short or huge stops nothing, and an unknown form is a doubt", async (t) => {
  const file = join(tempDir(t), "journal");
  const book = new EventBook(() => "primary");
  const read = followJsonLines(
    () => [file],
    (line) => {
      for (const happening of happeningsIn(line)) book.add(file, undefined, happening);
    },
  );
  const line = (type, content) => `${JSON.stringify({ type, message: { content } })}\n`;
  writeFileSync(file, `${line("human", "hello")}7\nnull\n${line("user", 7)}`);
  read();
  t.match(book.doubt(true, false), /form/);
  const huge = line("user", [{ type: "tool_result", content: "x".repeat(50e6) }]);
  appendFileSync(file, `${line("user", "cut").slice(0, 20)}\n${line("user", "hello")}${huge.slice(0, 1000)}`);
  read();
  t.match([book.doubt(true, false), book.doubt(true, true)], [undefined, /form/]);
  appendFileSync(file, huge.slice(1000) + line("assistant", "Done."));
  read();
  t.same([book.all().map(({ kind }) => kind), book.doubt(true, true)], [["message", "result", "reply"], undefined]);
});
