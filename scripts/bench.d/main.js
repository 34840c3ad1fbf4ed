import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import which from "which";
import { HEADER, RUNNERS, SCRIPT, VERIFY } from "./runners.js";

const { values: options } = parseArgs({
  options: {
    rounds: { type: "string", default: "5" },
    checks: { type: "string", default: "1,50,500" },
    jobs: { type: "string", default: "1,2" },
    only: { type: "string", default: "" },
  },
});
const numbers = (list) => list.split(",").filter(Boolean).map(Number);
const base = mkdtempSync(join(tmpdir(), "bench-"));
process.on("exit", () => rmSync(base, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));
// Nothing else is inherited: NODE_EXTRA_CA_CERTS alone doubles the cost of an empty Node start.
const env = {
  PATH: process.env.PATH,
  HOME: base,
  TMPDIR: base,
  LANG: "C.UTF-8",
  VERIFY_EVIDENCE_ROOT: join(base, "evidence"),
};
const EMPTY_NODE = { argv: [process.execPath, "-e", ""], cwd: base };

function write(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text, { mode: path.startsWith("bin/") ? 0o755 : 0o644 });
  }
}

function commit(cwd) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=b", "-c", "user.email=b@example.invalid", ...args], {
      cwd,
      env,
      stdio: "ignore",
    });
  git("init");
  git("add", "--all");
  git("commit", "--message=Start");
}

function time({ argv: [program, ...args], cwd }, { mustFail = false } = {}) {
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    stdio: ["ignore", "pipe", "pipe"],
  });
  if ((status !== 0) !== mustFail)
    throw new Error(`${program} exited ${status} in ${cwd}\n${stdout?.slice(-2000)}${stderr}`);
  return performance.now() - began;
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Interleaves the commands. Returns for each its median time, and its median ratio to the first within a round. */
function race(commands, rounds) {
  const times = Array.from({ length: rounds }, () => commands.map((command) => time(command)));
  return commands.map((_, index) => ({
    ms: median(times.map((round) => round[index])),
    ratio: median(times.map((round) => round[index] / round[0])),
  }));
}

function prepare(runner, count, jobs) {
  const cwd = mkdtempSync(join(base, "work-"));
  const names = Array.from({ length: count }, (_, index) => `c${index}`);
  const checks = Object.fromEntries(names.map((name) => [runner.file(name), runner.check(join(cwd, "bin/add"), name)]));
  write(cwd, { "bin/add": SCRIPT, ...checks, ...runner.more?.(names) });
  commit(cwd);
  return { cwd, argv: runner.command(Object.keys(checks), jobs) };
}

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
  const peakFile = join(base, "peak");
  const notePeak = `import fs from "node:fs"; process.on("exit", () => fs.writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)))`;
  console.log("");
  for (const command of ["verdict", "check"]) {
    const [small, large] = race(
      suites.map(({ cwd }) => ({ cwd, argv: [...VERIFY, command] })),
      5,
    );
    time({
      cwd: suites[1].cwd,
      argv: [VERIFY[0], "--import", `data:text/javascript,${encodeURIComponent(notePeak)}`, VERIFY[1], command],
    });
    const peakMb = Math.round(Number(readFileSync(peakFile, "utf8")) / 1024);
    console.log(
      `${command}: ${Math.round(small.ms)} ms at 2,500 rows; ${large.ratio.toFixed(1)} times that at 25,000, in ${peakMb} MB`,
    );
  }
}

console.log(`${cpus().length} x ${cpus()[0]?.model}, ${process.platform}, Node ${process.versions.node}`);
againstEmptyNode();
withLargeLedgers();
againstPeers();
