import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { join as shellLine } from "shlex";
import t from "tap";
import { AGENTS_BIN, offline, withAgents } from "../support/agents.ts";
import { CLI } from "../support/verify.ts";
import { guided } from "./support.ts";

async function stop(product, active, ...flags) {
  const input = JSON.stringify({ hook_event_name: "Stop", session_id: "s", stop_hook_active: active });
  return JSON.parse((await product.verifyWith({ input }, "next", "--hook", ...flags)).stdout);
}

t.test("the hook keeps its bound, and takes nothing that it cannot deliver", async (t) => {
  const product = guided(t);
  await product.verify("next", "--add", "1", "--add", "2", "--add", "3");
  const bounded = (active) => stop(product, active, "--max", "2");
  t.match([await bounded(false), await bounded(true)], [{ decision: "block", reason: /^1$/ }, { reason: /^2$/ }]);
  t.same(await bounded(true), { systemMessage: "verify next: stopping, after continuing 2 times in a row" });
  t.equal((await bounded(false)).reason, "3", "a person's message starts the count anew");
});

t.test("it lets the agent stop after a turn without progress, and when there is nothing to do", async (t) => {
  const product = guided(t);
  t.match(await stop(product, false), { decision: "block", reason: /verify run a/ });
  t.same(await stop(product, true), {
    systemMessage: "verify next: stopping: the last turn made no progress on next-best",
  });
  await product.verify("run");
  t.same(await stop(product, false), {
    systemMessage: "verify next: stopping: health is good, and no row is stale or unproven",
  });
});

t.test("a refusal never blocks the agent", async (t) => {
  const product = guided(t);
  await product.verify("next", "--add", "kept");
  const refused = async (options, flags, stderr) =>
    t.match(await product.verifyWith(options, "next", "--hook", ...flags), { status: 1, stdout: /^$/, stderr });
  await refused({ input: "{}" }, ["--mxa"], "unknown flag");
  await refused({ input: "{}" }, ["--max", "9"], "up to 8");
  await refused({ input: "hello" }, [], "expects the JSON");
  await refused({ input: '{"hook_event_name": "PreToolUse"}' }, [], "register it under Stop");
  await refused({}, [], "expects the JSON");
  await refused({ input: "{}", cwd: product.home }, [], "there is no verify.config.json");
  t.same(await product.json("next", "--list"), ["kept"]);
});

t.test("Claude Code works through the queue and the advice, and then stops", withAgents, async (t) => {
  const verify = shellLine([process.execPath, CLI]);
  const hooks = { Stop: [{ hooks: [{ type: "command", command: `${verify} next --hook` }] }] };
  const product = guided(t, { files: { ".claude/settings.json": { hooks } } });
  await product.verify("next", "--add", "Write the word plum.", "--add", "Write the word pear.");
  const model = [
    { when: "Say hello", reply: "Hello." },
    ...["plum", "pear"].map((word) => ({
      when: `Write the word ${word}`,
      calls: [{ run: `echo ${word} >> words.txt` }],
    })),
    { when: "To prove it: `verify run a`", calls: [{ run: `${verify} run` }], reply: "All proven." },
  ];
  const [program, ...under] = offline(product, { model }).under;
  const claude = [
    join(AGENTS_BIN, "claude"),
    "-p",
    "Say hello",
    "--permission-mode",
    "dontAsk",
    "--allowedTools",
    "Bash",
  ];
  const env = { ...product.env, ANTHROPIC_AUTH_TOKEN: "dummy-key", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  const running = promisify(execFile)(program, [...under, ...claude], { cwd: product.dir, env, timeout: 120_000 });
  running.child.stdin.end();
  t.equal((await running).stdout, "All proven.\n");
  t.equal(product.read("words.txt"), "plum\npear\n");
  t.match(await product.json("next", "--peek"), { prompt: "next-best", idle: true, repeats: 1 });
});
