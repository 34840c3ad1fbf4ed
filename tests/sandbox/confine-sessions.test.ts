import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { basename } from "node:path";
import t from "tap";
import { archived, productWith, REAL, step } from "../session/fixture.ts";
import { offline, withAgents } from "../support/agents.ts";
import { confining, fileNeeds } from "../support/needs.ts";
import { logbook, tempDir } from "../support/verify.ts";

fileNeeds(t, "tmux");
t.setTimeout(600_000);
const CONFINING = confining();

t.test("a real session keeps the network, and shares its private /tmp with its probes", CONFINING, async (t) => {
  const server = createServer((socket) => socket.end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.teardown(() => server.close());
  const decoy = tempDir(t);
  const mark = `/tmp/${basename(decoy)}.mark`;
  const profile = `export default { name: "own", session: async () => ({ predicates: [{ form: "marked",
    look: async (view) => {
      const { exit } = await view.run(["sh", "-c", 'touch "$DECOY/probe"; test -e "${mark}"']);
      return { holds: exit.status === 0, found: "" };
    } }] }) };`;
  const steps = [
    step(`do echo >/dev/tcp/127.0.0.1/${(server.address() as any).port} && touch data/x`, "file.exists:data/x"),
    step(`do touch "$DECOY/harm" "${mark}" || true`, "marked"),
  ];
  const config = { confine: true, profile: "./profile.ts", env: { set: { DECOY: decoy } } };
  const product = productWith(t, { talk: steps }, { config, files: { "profile.ts": profile } });
  const run = await product.verifyWith(REAL, "run");
  t.equal(run.status, 0, run.stdout + run.stderr);
  t.same(readdirSync(decoy), []);
  t.notOk(existsSync(mark));
});

t.test("a long line reaches a confined agent that reads whole lines", CONFINING, async (t) => {
  const loop = 'while printf "fake> "; read -r line; do printf %s "$line" >"$VERIFY_HOME/data/heard"; done';
  const config = { confine: true, agent: { command: ["bash", "-c", loop], ready: "^fake> ?$" } };
  const long = `${"word ".repeat(1500)}end`;
  const product = productWith(t, { talk: [step(long, "file.contains:data/heard:word")] }, { config });
  const run = await product.verifyWith(REAL, "run");
  t.equal(archived(run, "talk", "data/heard"), long);
});

for (const agent of ["claude", "codex"]) {
  const needs = { skip: CONFINING.skip || withAgents.skip };
  t.test(`a confined rehearsal reaches its scripted model, with the real ${agent}`, needs, async (t) => {
    const product = logbook(t);
    product.write({ "verify.config.json": { ...JSON.parse(product.read("verify.config.json")), agent } });
    const options = offline(product, { unprivileged: agent === "claude" });
    const run = await product.verifyWith(options, "run", "assistant", "--rehearse", "--confine");
    const expected = { outcome: "passed", grade: "rehearsal", warnings: { length: 0 }, inputs: { confined: true } };
    t.match(run.feature("assistant"), expected, run.stdout + run.stderr);
    t.equal(archived(run, "assistant", "data/log"), "1\topen\tbuy milk\n2\tdone\twater the ferns\n");
  });
}
