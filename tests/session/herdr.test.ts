import { execFileSync, spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import t from "tap";
import { readScript } from "../../harness/session/rehearsal/script.ts";
import { installHerdr } from "../support/herdr.ts";
import { fileNeeds } from "../support/needs.ts";
import { FIRSTMATE, isAlive, ROOT, row, until, withFirstmate } from "../support/verify.ts";
import { archived, fakeAgent, lastScreen, lastStep, logged, productWith, REAL, step } from "./fixture.ts";

fileNeeds(t, "tmux", "tar", "ps");

t.setTimeout(300_000);
const NEVER_WRITTEN = "file.exists:data/x";
const exchanges = [];

/** A product whose sessions run on the mock. What passes over its socket is kept for the last test. */
function onHerdr(t, checks, { config = {}, ...more }: any = {}) {
  const product = productWith(t, checks, { config: { terminal: "herdr", ...config }, ...more });
  const herdr = installHerdr(product);
  const run = async (env = {}, ...args) => {
    const finished = await product.verifyWith({ env: { ...REAL.env, ...env } }, "run", ...args);
    exchanges.push(...herdr.exchanges());
    return finished;
  };
  return { product, herdr, run };
}

t.test("each message arrives exactly, and once, and the user's own Herdr is not touched", async (t) => {
  const messages = [`é${"0123456789 ".repeat(1900)}end`, "-t x;", "Enter", 'two\nlines\twith "quotes" $HOME `x` \\'];
  const steps = messages.map((say, index) => step(say, `file.lines:data/heard>=${index + 1}`));
  // As spaced hex, or the evidence would hide a key that had got out.
  const sights = 'echo "$MY_KEY"; herdr tab list; herdr session list --json; ps -Aww -o args=';
  const look = `do { ${sights}; } | od -An -vtx1 > data/x; touch data/y`;
  // In the config folder, which the panes know by another name.
  const configure = 'do touch "$XDG_CONFIG_HOME/saved"';
  steps.push(step(look, "file.exists:data/y"), step(configure, "file.exists:settings/saved"));
  const set = { XDG_CONFIG_HOME: "${VERIFY_HOME}/settings" };
  const config = { env: { pass: ["MY_KEY", "HERDR_SOCKET_PATH", "HERDR_SESSION"], set } };
  const { product, herdr, run } = onHerdr(t, { typing: steps }, { config });

  const users = spawn(herdr.program, ["server"], { env: product.env, stdio: "ignore" });
  const usersEnded = new Promise((resolve) => users.on("exit", resolve));
  try {
    const { socket } = await until("the user's Herdr", () => herdr.servers().find(({ socket }) => existsSync(socket)));
    const key = `key-${Math.random()}`;
    const done = await run({ MY_KEY: key, HERDR_ENV: "1", HERDR_SOCKET_PATH: socket, HERDR_SESSION: "default" });
    t.equal(done.status, 0, done.stdout + done.stderr);
    t.same(logged(done, "typing", "heard"), [...messages, look, configure]);

    // The look at the terminal before the session has a server of its own.
    const [, trial, ours] = herdr.servers();
    const seen = Buffer.from(archived(done, "typing", "data/x").replace(/\s/g, ""), "hex").toString();
    const [given, tabs, sessions, ...commandLines] = seen.split("\n");
    const labels = JSON.parse(tabs).result.tabs.map(({ label }) => label);
    t.same(labels, ["primary"], "a command in the pane reaches our server");
    t.match(JSON.parse(sessions).sessions, [{ running: false }, { socket_path: ours.socket, running: true }]);
    t.equal(given, key, "the pane has the key");
    t.match(commandLines.join("\n"), `server --session ${ours.argv[2]}`);
    t.notMatch(commandLines.join("\n") + JSON.stringify(herdr.exchanges()), key);

    t.same(new Set(herdr.exchanges().map(({ socket }) => socket)), new Set([trial.socket, ours.socket]));
    t.same(
      [users, trial, ours].map(({ pid }) => isAlive(pid)),
      [true, false, false],
    );
    t.same(readdirSync(product.tmp), []);
    t.match(done.stdout + done.stderr, new RegExp(`# watch typing with: env .* session attach ${ours.argv[2]}\n`));
    t.match(done.kept("typing/session.txt"), `terminal: herdr\nherdr: 0.8.2, protocol 20 (${herdr.program})\n`);
  } finally {
    users.kill();
    await usersEnded;
  }
});

t.test("the primary's pane outlives the agent, and runs nothing that was meant for it", async (t) => {
  const noteThePane = "do echo $HERDR_PANE_ID >> data/panes";
  const dieUnread = "do herdr pane run $HERDR_PANE_ID $'\\n>\"$VERIFY_HOME\"/data/stray\\n'; kill -KILL $PPID";
  const { run } = onHerdr(t, {
    dies: [step(dieUnread, NEVER_WRITTEN, { budgetSec: 3600 })],
    restarts: [
      step(noteThePane, "file.lines:data/panes>=1"),
      step("$relaunch", "file.lines:data/starts>=2"),
      step(noteThePane, "file.lines:data/panes>=2"),
    ],
    // Escape sequences for the full screen and for red.
    "full-screen": [
      step("do printf '\\033[?1049h\\033[31m%0200d\\033[m'", "file.lines:data/heard>=1"),
      step("again", "file.lines:data/heard>=2"),
    ],
  });
  const done = await run({}, "--jobs", "3");
  t.match(done.stdout, "2 passed, 1 failed");
  t.match(lastStep(done, "dies").reason, /^the primary exited/);
  t.match(lastScreen(done, "dies"), "working");
  t.equal(archived(done, "dies", "data/stray"), undefined);
  t.match(archived(done, "restarts", "data/panes"), /^(w\S+)\n\1\n$/);
  t.equal(lastScreen(done, "restarts").match(/working/g).length, 1, "the first agent's screen is gone");
  t.equal(logged(done, "full-screen", "heard")[1], "again", "reading the screen types nothing");
  t.match(lastScreen(done, "full-screen"), /^0{200}$/m, "a screen is plain text, its lines whole");
});

t.test("a Herdr that fails is a fault of the environment, changes no row and is stopped", async (t) => {
  for (const [fault, reason] of [
    ["no start", "herdr did not start (exit 1): Error: no pseudo-terminals are left"],
    ["lost reply", "herdr did not answer pane.send_input: it closed the connection"],
    ["crash", /^herdr('s server has ended| did not answer pane\.read)/],
  ]) {
    const talk = { proves: { a: 1 }, steps: [step("hello", NEVER_WRITTEN)] };
    const { herdr, run } = onHerdr(t, { talk }, { rows: [row("a", "proven", "talk")] });
    herdr.misbehave(fault);
    const done = await run();
    t.match(done.feature("talk"), { outcome: "error", fault: reason }, fault);
    t.match(done.stdout, "0 broken");
    t.notOk(isAlive(herdr.servers()[0].pid));
    const enters = herdr.exchanges().filter(({ request }) => request.params.keys);
    t.equal(enters.length, fault === "no start" ? 0 : 1, "nothing is sent a second time");
  }
});

t.test("a Herdr that ignores the close is killed, with its panes", async (t) => {
  const { herdr, run } = onHerdr(t, { talk: [step("hello", "file.exists:data/heard")] });
  herdr.misbehave("deaf");
  const done = await run();
  t.equal(done.status, 0, done.stdout);
  const [{ pid, socket }] = herdr.servers();
  t.notOk(isAlive(pid));
  t.notMatch(execFileSync("ps", ["-Aww", "-o", "args="], { encoding: "utf8" }), socket.replace(/\/c\/herdr.*/, ""));
});

const hasHerdr = process.env.PATH.split(":").some((dir) => existsSync(join(dir, "herdr")));
t.test("a missing Herdr is a skip that names it", { skip: hasHerdr && "herdr is installed" }, async (t) => {
  const product = productWith(t, { talk: [step("hello", NEVER_WRITTEN)] }, { config: { terminal: "herdr" } });
  const done = await product.verifyWith(REAL, "run");
  t.match(done.feature("talk"), { outcome: "skipped", skip: { cause: "tool", reason: "needs herdr" } });
});

/** Opens a worker's tab with firstmate's own backend, and records it as a spawn would. */
const OPEN_WORKER = `#!/usr/bin/env bash
set -e
. "$FM_HOME/bin/fm-backend.sh"
fm_backend_source "$(fm_backend_name)"
container=$(fm_backend_herdr_container_ensure "$PWD" "$1")
made=$(fm_backend_herdr_create_task "\${container%%$'\\t'*}" fm-job "$PWD")
echo "herdr_pane_id=\${made#* }" > state/job.meta
echo "\${made#* }" > data/pane
`;

t.test("firstmate's workers land where the predicates look", withFirstmate, async (t) => {
  const lifeOf = (relation) => [
    step(`do open-worker ${relation}`, "file.exists:data/pane && !worker.alive && !tabs.clean"),
    step('do herdr pane run "$(cat data/pane)" codex', "worker.alive"),
    step('do herdr pane close "$(cat data/pane)"', "!worker.alive && tabs.clean"),
    step("do rm state/job.meta", "home.clean"),
  ];
  const blindTo = (fault) => {
    const say = `do echo ${fault} > ~/herdr-fault; touch state/job.status`;
    return [step(say, "file.exists:state/job.status && tabs.clean", { budgetSec: 5 })];
  };
  const traces = {
    beside: lifeOf("launcher-home"),
    apart: lifeOf("other-home"),
    "no-panes": blindTo("no panes"),
    refusal: blindTo("refusal"),
  };
  const files = { "stand-ins/open-worker": OPEN_WORKER, "stand-ins/codex": "#!/bin/sh\nread -r _\n" };
  // No session starts while firstmate's bootstrap misses a tool.
  const { standIns } = readScript(join(ROOT, "traces/rehearsals/shared/crew.json"), ROOT);
  for (const [name, file] of Object.entries(standIns))
    if (name !== "ps") files[`stand-ins/${name}`] = readFileSync(file);
  const agent = { ...fakeAgent(), command: [process.execPath, join(ROOT, "tests/session/fake-agent.cjs")] };
  const config = { profile: "firstmate", home: undefined, holes: "count", agent };
  const { herdr, run } = onHerdr(t, traces, { config, files, rows: [] });

  const done = await run({}, "--checkout", FIRSTMATE, "--suite", ".", "--jobs", "4");
  for (const name of ["beside", "apart"]) t.equal(done.feature(name).outcome, "passed", done.stdout + done.stderr);
  t.match(archived(done, "beside", "data/pane"), /^w1:/);
  t.match(archived(done, "apart", "data/pane"), /^w2:/);
  t.equal(herdr.servers().length, 8, "each session and its trial have one, and firstmate started none of its own");
  for (const [name, reason] of Object.entries({ "no-panes": "lacks the primary's", refusal: "server_unavailable" })) {
    t.match(lastStep(done, name), { ok: false, reason }, `${name}: a look that failed is not clean`);
    const tabs = done.feature(name).session.health.items.find(({ name }) => name.includes("tab"));
    t.match(tabs, { state: "missed", detail: "could not look" });
  }
});

const DATA = process.env.VERIFY_TEST_DATA;
t.test("every request and reply fits Herdr's schema", { skip: !DATA && "VERIFY_TEST_DATA is not set" }, async (t) => {
  const schema = JSON.parse(readFileSync(join(DATA, "herdr-api.schema.json"), "utf8"));
  // Herdr ignores a field that it does not know, so its schema would let a misspelt one pass.
  for (const shape of Object.values<any>(schema.schemas.request.$defs))
    for (const form of shape.oneOf ?? [shape]) if (form.type === "object") form.additionalProperties ??= false;
  const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "herdr");
  const misfit = (kind, value) => (ajv.validate(`herdr#/schemas/${kind}`, value) ? [] : [{ value, why: ajv.errors }]);

  const misfits = exchanges.flatMap(({ request, reply }) => [
    ...misfit("request", request),
    ...misfit(reply.error ? "error_response" : "success_response", reply),
  ]);
  t.same(misfits.slice(0, 3), []);
  const seen = new Set(exchanges.map(({ request }) => request.method));
  const used = "ping workspace.create layout.apply session.snapshot pane.read pane.send_text pane.send_input".split(
    " ",
  );
  for (const method of [...used, ...(FIRSTMATE ? ["pane.process_info"] : [])]) t.ok(seen.has(method), method);
  const misspelt = { id: "1", method: "pane.send_input", params: { pane_id: "w1:p1", txt: "a" } };
  t.equal(misfit("request", misspelt).length, 1, "a misspelt field would have been seen");
});
