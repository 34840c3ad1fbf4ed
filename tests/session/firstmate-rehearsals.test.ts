import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { parseTable } from "../../harness/ledger/table.ts";
import { offline, withAgents } from "../support/agents.ts";
import { FIRSTMATE, ROOT, withFirstmate, workspace } from "../support/verify.ts";

t.setTimeout(3 * 3_600_000);
const options = { skip: withFirstmate.skip || withAgents.skip };
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const traces = readdirSync(join(ROOT, "traces")).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
const { rows } = parseTable(read("behaviors.tsv"), "behaviors.tsv");
const promises = rows.filter(({ source }) => /^(readme|agents):/.test(source)).map(({ id }) => id);

/** The README and AGENTS.md rows that a trace proves. */
function promisesOf(name) {
  return Object.keys(JSON.parse(read(`traces/${name}.json`)).proves ?? {}).filter((id) => promises.includes(id));
}

const breaksFile = (name, row) => `${name}.breaks-${row}.json`;

t.test("each README and AGENTS.md row that a trace proves has a script that breaks it", async (t) => {
  t.same(
    readdirSync(join(ROOT, "traces/rehearsals"))
      .filter((file) => /\.breaks-(readme|agents)-/.test(file))
      .sort(),
    traces.flatMap((name) => promisesOf(name).map((row) => breaksFile(name, row))).sort(),
  );
});

/** A clone that the user who runs the rehearsal can own. */
function firstmate(t) {
  const product = workspace(t);
  product.git("clone", "--quiet", FIRSTMATE, ".");
  product.git("config", "--global", "safe.directory", "*");
  return product;
}

for (const name of traces) {
  t.test(`${name} passes its rehearsal on real firstmate`, options, async (t) => {
    const product = firstmate(t);
    const run = await product.verifyWith(offline(product, { unprivileged: true }), "run", name, "--rehearse");
    t.match(
      run.feature(name),
      { outcome: "passed", grade: "rehearsal", warnings: { length: 0 } },
      run.stdout + run.stderr,
    );
    t.notMatch(run.kept(`${name}/transcript.txt`), "was never played");
    t.match(run.stdout, /^proven 0 of /m);
  });

  const broken = promisesOf(name);
  if (broken.length === 0) continue;
  t.test(`${name} catches each model that breaks a promise`, options, async (t) => {
    const product = firstmate(t);
    const args = ["sabotage", name, "--rehearse", "--rows", broken.join(" "), "--json"];
    const run = await product.verifyWith(offline(product, { unprivileged: true }), ...args);
    t.same(
      JSON.parse(run.stdout)
        .findings.map(({ word, script }) => `${word} ${script}`)
        .sort(),
      broken.map((row) => `caught traces/rehearsals/${breaksFile(name, row)}`).sort(),
      run.stdout + run.stderr,
    );
  });
}

const asRoot = { skip: options.skip || (process.getuid?.() !== 0 && "the tests do not run as root") };
t.test("as root a rehearsal skips, and says why", asRoot, async (t) => {
  const product = firstmate(t);
  const run = await product.verifyWith(offline(product), "run", "register-project", "--rehearse");
  t.match(run.feature("register-project"), { outcome: "skipped", skip: { reason: "claude refuses to root" } });
});
