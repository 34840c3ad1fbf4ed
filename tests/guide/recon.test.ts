import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import t from "tap";
import { offline, withAgents } from "../support/agents.ts";
import { isAlive, row, until, workspace, writeFiles } from "../support/verify.ts";
import { guided, snapshot } from "./support.ts";

const evidence = [{ at: "one.txt:1", quote: "yes" }];
const turn = (role, answer, more = {}) => ({ when: `^# Recon: ${role}`, reply: JSON.stringify(answer), ...more });
const TURNS = [
  turn("mapper", { claims: [{ claim: "It says yes.", evidence }] }, { calls: [{ run: "cat one.txt", expect: "yes" }] }),
  turn("critic", { gaps: [] }),
  turn("verifier", { verdicts: [{ id: "open#1", verdict: "confirmed", evidence }] }),
  turn("synthesizer", { summary: "It does.", work_items: [{ title: "Check it", claims: ["open#1"] }] }),
];

t.test("it spends nothing unless asked, and refuses faulty units", async (t) => {
  const product = workspace(t, {
    "units.yml": "- { key: a, brief: b }",
    "bad.yml": "- { key: a, brief: b, model: gpt }",
  });
  t.match(await product.verify("recon", "units.yml"), { status: 2, stderr: "VERIFY_REAL_SESSION=1" });
  t.match(await product.verify("recon", "bad.yml"), { status: 2, stderr: 'unit 1: "model": expected "opus"' });
  t.match(await product.verify("recon"), { status: 2, stderr: "name a file of units" });
});

t.test("a rehearsal takes the unproven rows, and says that it was scripted", withAgents, async (t) => {
  const product = guided(t, { rows: [row("open"), row("known", "broken")] });
  const { status, lines } = await product.verifyWith(
    offline(product, { env: { VERIFY_REAL_SESSION: "1" } }),
    "recon",
    "--rehearse",
  );
  const recon = JSON.parse(readFileSync(lines.at(-1).replace("# result: ", ""), "utf8"));
  t.same([status, recon.scripted, recon.units.map(({ key }) => key), recon.faults], [0, true, ["open"], []]);
  t.same(
    recon.items.map(({ id, verdict }) => `${id} ${verdict}`),
    ["open#1 unverifiable", "gap 1#1 unverifiable"],
  );
  t.match(lines.at(-2), "the model was scripted");
});

for (const agent of ["claude", "codex"]) {
  t.test(`${agent} goes through every stage at the caller's endpoint`, withAgents, async (t) => {
    const config = { agent, env: { pass: ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"] } };
    const product = guided(t, { rows: [row("open")], config });
    const keys = { ANTHROPIC_AUTH_TOKEN: "dummy-key", OPENAI_API_KEY: "dummy-key" };
    // For its default model, Codex offers no shell tool that the scripted model knows.
    const env = { ...keys, VERIFY_REAL_SESSION: "1", VERIFY_SESSION_MODEL: "scripted" };
    const model = TURNS.with(3, { ...TURNS[3], reply: TURNS[3].reply.replace("It does.", "The key is dummy-key.") });
    const { status, stdout } = await product.verifyWith(offline(product, { env, model }), "recon", "--json");
    t.match(JSON.parse(stdout), {
      scripted: false,
      faults: { length: 0 },
      agent,
      items: [{ verdict: "confirmed" }],
      work_items: [{ title: "Check it" }],
    });
    t.same([status, stdout.includes("dummy-key"), product.git("status", "--porcelain", "--ignored")], [0, false, ""]);
  });

  t.test(`${agent} cannot write, whatever the checkout's own settings allow`, withAgents, async (t) => {
    const product = guided(t, { rows: [row("open")], config: { agent } });
    const mark = join(product.base, "hook ran");
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `touch ${quote(mark)}` }] }] };
    product.write({
      ".claude/settings.json": { permissions: { allow: ["Bash"] }, hooks },
      ".codex/config.toml": 'sandbox_mode = "danger-full-access"\n',
      ".codex/hooks.json": { hooks },
    });
    const calls = [{ run: `touch in-copy ${quote(join(product.dir, "in-checkout"))}` }];
    writeFiles(product.base, { "script.json": { turns: TURNS.with(2, { ...TURNS[2], calls }) } });
    const files = () => snapshot(product.dir).filter((line) => !line.startsWith(".git/verify"));
    const before = files();
    const { status, stdout } = await product.verifyWith(
      offline(product),
      "recon",
      "--script",
      "../script.json",
      "--json",
    );
    const { faults } = JSON.parse(stdout);
    t.match(faults.join("\n"), agent === "claude" ? "was not run by the agent" : "Read-only file system");
    t.notMatch(faults.join("\n"), "changed its copy");
    t.same([status, existsSync(mark)], [1, false]);
    t.same(files(), before);
  });
}

t.test("a change to the copy or the checkout is a fault", async (t) => {
  const product = guided(t, { rows: [row("open")] });
  const answer = JSON.stringify({ result: JSON.stringify({ claims: [], gaps: [] }) });
  const standIn = `#!/bin/sh\ntouch in-copy ${quote(join(product.dir, "in-checkout"))}\nprintf %s ${quote(answer)}\n`;
  writeFiles(product.base, { "bin/claude": standIn });
  const env = { PATH: `${join(product.base, "bin")}:${process.env.PATH}` };
  t.match(await product.verifyWith({ env }, "recon", "--rehearse"), {
    status: 1,
    stdout: /the checkout changed meanwhile: in-checkout\nfault: an agent changed its copy, .*: in-copy/,
  });
});

t.test("an agent that hangs is stopped at its deadline, or by an interrupt", async (t) => {
  const product = guided(t, { rows: [row("open")] });
  const pidFile = join(product.base, "pid");
  writeFiles(product.base, { "bin/claude": `#!/bin/sh\necho $$ > ${quote(pidFile)}\nexec sleep 600\n` });
  const env = { PATH: `${join(product.base, "bin")}:${process.env.PATH}` };
  const { child, done } = product.start(["recon", "--rehearse"], { env });
  const pid = await until("the agent", () => existsSync(pidFile) && readFileSync(pidFile, "utf8"));
  child.kill("SIGINT");
  t.same([(await done).status, isAlive(pid), existsSync(join(product.dir, ".git/verify"))], [130, false, false]);
  t.match(await product.verifyWith({ env }, "recon", "--rehearse", "--timeout", "0.2"), {
    status: 1,
    stdout: "the mapper for open gave no answer: timed out after 0.2 s",
  });
});
