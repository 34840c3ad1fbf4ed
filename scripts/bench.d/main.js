import { cpus } from "node:os";
import { parseArgs } from "node:util";
import which from "which";
import { reuseOnFirstmate, withManyFeatures, withManyRuns } from "./history.js";
import { initOnManyFiles } from "./init.js";
import { withLargePages } from "./page.js";
import { HEADER, RUNNERS, VERIFY } from "./runners.js";
import { withTests } from "./tests.js";
import { base, EMPTY_NODE, prepare, race, time, timeWithMemory, write } from "./timing.js";

const { values: options, positionals: named } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "5" },
    checks: { type: "string", default: "1,50,500" },
    jobs: { type: "string", default: "1,2" },
    against: { type: "string" },
    only: { type: "string", default: "" },
  },
});
const numbers = (list) => list.split(",").filter(Boolean).map(Number);

function againstPeers() {
  const wanted = Object.entries(RUNNERS).filter(([name], index) => index === 0 || name.includes(options.only));
  const runners = wanted.filter(([, { needs }]) => !needs || which.sync(needs, { nothrow: true }));
  for (const [name] of wanted.filter((entry) => !runners.includes(entry)))
    console.log(`${name} is not installed, and is left out`);
  // A runner that passes a broken script is not doing the work.
  for (const [, runner] of runners) {
    const broken = prepare(runner, 1, 1);
    write(broken.cwd, { "bin/add": "#!/bin/bash\n" });
    time(broken, { mustFail: true });
  }
  console.log(
    `\n| checks | jobs | ${runners.map(([name]) => name).join(" | ")} |\n|${"---|".repeat(runners.length + 2)}`,
  );
  for (const count of numbers(options.checks)) {
    for (const jobs of numbers(options.jobs)) {
      const commands = runners.map(([, runner]) => prepare(runner, count, jobs));
      // tsx caches what it compiles, and a user's runs after the first find that cache.
      for (const command of commands.filter(({ argv }) => argv[1] === VERIFY[1])) time(command);
      const cells = race(commands, Number(options.rounds)).map(({ ms, ratio }, index) =>
        index === 0 ? `${Math.round(ms)} ms` : ratio.toFixed(2),
      );
      console.log(`| ${count} | ${jobs} | ${cells.join(" | ")} |`);
    }
  }
}

function againstEmptyNode() {
  const checkout = process.env.FIRSTMATE_CHECKOUT;
  const work = { "one shell check": prepare(RUNNERS["verify, shell"], 1, 1) };
  if (checkout) work["doctor on firstmate"] = { argv: [...VERIFY, "doctor", "--checkout", checkout], cwd: base };
  const [empty, ...results] = race([EMPTY_NODE, ...Object.values(work)], 21);
  console.log(`\nan empty Node start: ${Math.round(empty.ms)} ms`);
  for (const [index, name] of Object.keys(work).entries())
    console.log(`${name}: ${results[index].ratio.toFixed(1)} times that`);
}

function withLargeLedgers() {
  const suites = [2500, 25_000].map((count) => {
    const suite = prepare(RUNNERS["verify, shell"], 1, 1);
    const rows = Array.from(
      { length: count - 2 },
      (_, index) => `row-${index}\tdoc:bin/add\tThe behavior number ${index} holds.\tunproven\t#${index}\t\n`,
    );
    write(suite.cwd, {
      "behaviors.tsv": `${HEADER}add\tbin:add\tIt adds.\tproven\tc0\t\nc0\tfeature:c0\tIt works.\tproven\tc0\t\n${rows.join("")}`,
    });
    time(suite);
    return suite;
  });
  console.log("");
  for (const command of ["verdict", "check"]) {
    const [small, large] = race(
      suites.map(({ cwd }) => ({ cwd, argv: [...VERIFY, command] })),
      5,
    );
    const { peakMb } = timeWithMemory(suites[1].cwd, command);
    console.log(
      `${command}: ${Math.round(small.ms)} ms at 2,500 rows; ${large.ratio.toFixed(1)} times that at 25,000, in ${peakMb} MB`,
    );
  }
}

function withConfinement() {
  const count = Math.max(...numbers(options.checks));
  console.log("");
  for (const name of ["verify, shell", "verify, TypeScript"]) {
    const free = prepare(RUNNERS[name], count, 1);
    time(free);
    const [without, within] = race([free, { ...free, argv: [...free.argv, "--confine"] }], Number(options.rounds));
    const added = (without.ms * (within.ratio - 1)) / count;
    console.log(`${name}: confinement adds ${added.toFixed(1)} ms a check, over ${count} checks in one job`);
  }
}

/** What a change costs: `--against` names the dist/verify.cjs of a build without it. */
function againstAnotherBuild() {
  if (!options.against) return;
  const count = Math.max(...numbers(options.checks));
  console.log("");
  for (const name of ["verify, shell", "verify, TypeScript"]) {
    const ours = prepare(RUNNERS[name], count, 2);
    const other = { ...ours, argv: ours.argv.with(1, options.against) };
    for (const command of [other, ours]) time(command);
    const [before, after] = race([other, ours], Number(options.rounds));
    console.log(`${name}: ${after.ratio.toFixed(2)} times the other build's ${Math.round(before.ms)} ms`);
  }
}

console.log(`${cpus().length} x ${cpus()[0]?.model}, ${process.platform}, Node ${process.versions.node}`);
const PARTS = {
  start: againstEmptyNode,
  ledgers: withLargeLedgers,
  peers: againstPeers,
  confine: withConfinement,
  build: againstAnotherBuild,
  features: withManyFeatures,
  tests: withTests,
  page: withLargePages,
  runs: withManyRuns,
  firstmate: reuseOnFirstmate,
  init: initOnManyFiles,
};
const unknown = named.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`there is no part "${unknown}"; the parts are ${Object.keys(PARTS).join(", ")}`);
for (const name of named.length > 0 ? named : Object.keys(PARTS)) await PARTS[name]();
