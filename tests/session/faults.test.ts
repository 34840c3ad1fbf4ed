import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { needing } from "../support/needs.ts";
import { row } from "../support/verify.ts";
import { productWith, REAL, step } from "./fixture.ts";

t.setTimeout(300_000);
const GOOD = step("add {{projectOrigin}}", "projects.registered:greeter");
const TASK = step("go on", "tasks.count>=1");
const saying = (say) => [step(say, GOOD.until)];
const until = (text) => [step(GOOD.say, text)];

/** Enough of firstmate for its profile, with a script and two skills to steer with. */
const firstmate = {
  config: { profile: "firstmate", holes: "count", agent: "claude", home: {} },
  files: {
    "README.md": "## Features\n",
    "AGENTS.md": "# Agents\n",
    "bin/fm-spawn.sh": "#!/bin/bash\n",
    "bin/backends/tmux.sh": "",
    ".agents/skills/project-management/SKILL.md": "---\r\nuser-invocable: false\r\n---\r\n",
    ".agents/skills/ahoy/SKILL.md": "---\nuser-invocable: true\n---\n",
  },
};

const FAULTY: Record<string, [unknown, string | RegExp]> = {
  "not-json": ["{ steps", "not valid JSON"],
  "not-an-object": ["[]", "expected an object"],
  "bad-feature": [{ feature: "../x", steps: [GOOD] }, '"feature": expected a name'],
  "bad-project": [{ project: "a b", steps: [GOOD] }, '"project": expected a name'],
  "no-steps": [[], '"steps": expected something that is not empty'],
  "step-is-text": [["hello"], '"steps.0": expected an object'],
  "say-is-number": [[{ ...GOOD, say: 1 }], '"steps.0.say": expected text'],
  "no-budget": [[{ ...GOOD, budgetSec: undefined }], '"steps.0.budgetSec": expected a number'],
  "zero-budget": [[{ ...GOOD, budgetSec: 0 }], "expected above 0"],
  misspelt: [[{ ...GOOD, nevr: "home.clean" }], 'unknown key "nevr"; did you mean "never"?'],
  dollar: [saying("$restart"), "the only such command is $relaunch"],
  placeholder: [saying("add {{projectorigin}}"), 'did you mean "projectOrigin"?'],
  shell: [saying("!mkdir projects/greeter"), "runs as a shell command"],
  keys: [saying("stop\u001b[A"), "control character"],
  tab: [saying("a\tb"), "would turn into spaces"],
  "script-path": [saying("use bin/fm-spawn now"), "naming the script bin/fm-spawn.sh"],
  "script-file": [saying("run FM_SPAWN.SH"), "naming the script bin/fm-spawn.sh"],
  "script-wide": [saying("ｆｍ－ｓｐａｗｎ．ｓｈ"), "naming the script"],
  "script-detour": [saying("bin\\x\\..\\.\\backends\\tmux"), "naming the script bin/backends/tmux.sh"],
  "skill-path": [saying("read .claude/skills/ahoy/SKILL.md"), "naming the skill ahoy"],
  "skill-slash": [saying("first /project-management"), "naming the skill project-management"],
  "skill-dollar": [saying("use $project-management"), "naming the skill project-management"],
  "skill-words": [saying("load the project management skill"), "naming the skill project-management"],
  pong: [until("pong"), "what the agent prints is never a claim"],
  empty: [until("home.clean && "), "has an empty condition"],
  unknown: [until("task.count>=1"), "did you mean tasks.count>=N?"],
  "bad-argument": [until("status.verb:finished"), "must read status.verb:done|"],
  zero: [until("tasks.count>=0"), "with N from 1"],
  absolute: [until("file.contains:/etc/passwd:root"), "not inside the home"],
  drive: [until("file.contains:C:/x:y"), "not inside the home"],
  climbs: [until("file.exists:data/../../x"), "not inside the home"],
  "only-startup": [until("lock.held"), "only waits for the agent to start"],
  "rotated-early": [[step("hi", "lock.rotated"), step("$relaunch", "lock.held")], "needs a $relaunch before it"],
  "first-turn": [[GOOD, step("", `turn.ended && ${GOOD.until}`)], "needs a message after the first"],
  "relaunch-turn": [[GOOD, TASK, step("$relaunch", `turn.ended && ${TASK.until}`)], "needs a message after the first"],
  "turn-alone": [[GOOD, step("go", "turn.ended && lock.held")], "shows nothing alone"],
  "turn-unearned": [[GOOD, step("go", "turn.ended && home.clean")], "an earlier step must have it too"],
  "no-remote": [until("remote.merged>=1"), "needs a message with {{remoteOrigin}}"],
  "other-project": [until("git.ahead:other>=1"), "must name the seeded project, greeter"],
  repeats: [[GOOD, step("", GOOD.until)], "for nothing that the step before did not"],
  "proves-list": [{ proves: ["a"], steps: [GOOD] }, '"proves": expected an object'],
  "proves-id": [{ proves: { "a b": 1 }, steps: [GOOD] }, "expected a key that is a name"],
  "proves-half": [{ proves: { a: 1.5 }, steps: [GOOD] }, "the number of a step"],
  "proves-late": [{ proves: { a: 2 }, steps: [GOOD] }, "names step 2, and the last is 1"],
  "proves-stranger": [{ proves: { aa: 1 }, steps: [GOOD] }, 'unknown row "aa"'],
  cited: [[GOOD], 'the row b is proven with this trace as its ref, but "proves" does not list it'],
};

t.test("each fault of a trace is named with its file", async (t) => {
  const traces = Object.fromEntries(Object.entries(FAULTY).map(([name, [trace]]) => [name, trace]));
  const innocent =
    "/ahoy, spawn a worker at session start; fm spawn, bin/fm-none.sh, state/x and project management are fine";
  const saved = `\uFEFF${JSON.stringify({ feature: "x", note: "kept", steps: saying(innocent) }, null, 2).replaceAll("\n", "\r\n")}`;
  const product = productWith(
    t,
    { ...traces, sound: saved },
    { ...firstmate, rows: [row("a"), row("b", "proven", "cited")] },
  );
  const { status, lines } = await product.verify("check");
  t.equal(status, 1);
  const about = (name) => lines.filter((line) => line.startsWith(`not ok - traces/${name}.json:`)).join("\n");
  for (const [name, [, fault]] of Object.entries(FAULTY)) t.match(about(name), fault, name);
  t.equal(about("sound"), "");
});

t.test(
  "a faulty trace, or one that holds on a fresh home, is refused before anything starts",
  needing("tmux"),
  async (t) => {
    for (const [trace, fault] of [
      [[step("run bin/go.sh", "file.exists:data/x")], "steers the agent"],
      [[step("hello", "file.exists:data")], "already holds on a fresh home"],
    ]) {
      const product = productWith(t, { talk: trace }, { files: { "bin/go.sh": "" } });
      t.match(await product.verifyWith(REAL, "run", "talk"), { status: 2, stderr: fault });
      t.same([existsSync(product.evidenceRoot), readdirSync(product.tmp)], [false, []]);
    }
    const tidy = [step("tidy up", "home.clean && tabs.clean && wake.empty"), TASK];
    const checked = await productWith(t, { tidy }, firstmate).verify("check");
    t.match(checked, { status: 1, stdout: /^not ok - traces\/tidy.json: step 1: .* already holds on a fresh home/m });
  },
);

t.test("each fault of a rehearsal is named with its file", async (t) => {
  const scripts = {
    key: [{ turns: [{ wen: "x" }] }, 'did you mean "when"?'],
    pattern: [{ turns: [{ when: "(" }] }, "Invalid regular expression"],
    value: [{ turns: [{ when: "(?<task>x)", calls: [{ run: "echo {{tsk}}" }] }] }, 'did you mean "task"?'],
    after: [{ turns: [{ name: "one", when: "x", calls: [{ run: "true", after: "on" }] }] }, 'unknown turn "on"'],
    routine: [{ turns: [{ when: "x", calls: [{ routine: "go" }] }] }, 'unknown routine "go"'],
    "stand-in": [{ standIns: { gh: "nowhere" }, turns: [] }, "the stand-in gh needs"],
  };
  const entries = Object.entries<any>(scripts);
  const files = Object.fromEntries(entries.map(([name, [script]]) => [`traces/rehearsals/${name}.json`, script]));
  const traces = Object.fromEntries(entries.map(([name]) => [name, [step("hi", "file.exists:data/x")]]));
  const { lines } = await productWith(t, traces, { files }).verify("check");
  for (const [name, [, fault]] of entries)
    t.match(
      lines.filter((line) => line.startsWith(`not ok - traces/rehearsals/${name}.json:`)).join("\n"),
      fault,
      name,
    );
});

const ORIGINALS = join(process.env.VERIFY_TEST_DATA ?? "", "original/traces");
t.test(
  "the original's traces load unchanged",
  { skip: !existsSync(ORIGINALS) && "VERIFY_TEST_DATA is not set" },
  async (t) => {
    const texts = readdirSync(ORIGINALS).map((name) => [
      name.replace(".json", ""),
      readFileSync(join(ORIGINALS, name), "utf8"),
    ]);
    const ids = texts.flatMap(([, text]) => Object.keys(JSON.parse(text).proves ?? {}));
    const product = productWith(t, Object.fromEntries(texts), { ...firstmate, rows: ids.map((id) => row(id)) });
    const { stdout } = await product.verify("check");
    t.equal(texts.length, 6);
    t.match(stdout, /^ok - /m);
    t.notMatch(stdout, "traces/");
  },
);
