// What it costs to go by stored runs: reuse, --changed and status.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, cpSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { RUNNERS, VERIFY } from "./runners.js";
import { base, env, median, prepare, race, time } from "./timing.js";

const SCRIPTS_EDITED = 10;

function runsOf(checkout) {
  const root = env.VERIFY_EVIDENCE_ROOT;
  const parent = join(
    root,
    readdirSync(root).find((name) => name.startsWith(`${basename(checkout)}-`)),
  );
  return readdirSync(parent)
    .sort()
    .map((name) => join(parent, name));
}

export function withManyFeatures() {
  const suites = [500, 1500].map((count) => prepare(RUNNERS["verify, shell"], count, 2));
  for (const suite of suites) time(suite);
  console.log("");
  for (const flag of ["--reuse", "--changed"]) {
    const [small, large] = race(
      suites.map(({ cwd }) => ({ cwd, argv: [...VERIFY, "run", flag] })),
      5,
    );
    console.log(
      `run ${flag}, nothing changed: ${Math.round(small.ms)} ms at 500 features; ${large.ratio.toFixed(1)} times that at 1,500`,
    );
  }
}

export function withManyRuns() {
  const suites = [10, 1000].map((count) => {
    const suite = prepare(RUNNERS["verify, shell"], 10, 2);
    time(suite);
    const [run] = runsOf(suite.cwd);
    for (let copy = 1; copy < count; copy++) cpSync(run, `${run}.${copy}`, { recursive: true });
    return { cwd: suite.cwd, argv: [...VERIFY, "status"] };
  });
  const [few, many] = race(suites, 11);
  console.log(`\nstatus: ${Math.round(few.ms)} ms with 10 stored runs; ${many.ratio.toFixed(2)} times that with 1,000`);
}

export function reuseOnFirstmate() {
  if (!process.env.FIRSTMATE_CHECKOUT)
    return console.log("\nFIRSTMATE_CHECKOUT is not set, so reuse on it is left out");
  const checkout = join(base, "firstmate");
  execFileSync("git", ["clone", "--quiet", process.env.FIRSTMATE_CHECKOUT, checkout], { stdio: "ignore" });
  const run = (...flags) => ({
    cwd: base,
    argv: [...VERIFY, "run", "--allow-broken", ...flags, "--checkout", checkout],
  });
  const fullMs = time(run());
  const [first] = runsOf(checkout);
  const latest = () => JSON.parse(readFileSync(join(runsOf(checkout).at(-1), "result.json"), "utf8"));
  const percent = (ms) => `${((100 * ms) / fullMs).toFixed(1)}%`;
  console.log(`\na full run on firstmate: ${Math.round(fullMs / 1000)} s`);
  console.log(`run --reuse, nothing changed: ${percent(race([run("--reuse")], 5)[0].ms)} of that`);

  // The order of the names' hashes is a draw that anyone can repeat.
  const hashOf = (text) => createHash("sha256").update(text).digest("hex");
  const sources = new Set(latest().verdict.rows.map(({ source }) => source));
  const drawn = [...sources]
    .filter((source) => source.startsWith("bin:"))
    .map((source) => `bin/${source.slice(4)}`)
    .sort((a, b) => (hashOf(a) < hashOf(b) ? -1 : 1))
    .slice(0, SCRIPTS_EDITED);
  const times = drawn.map((script) => {
    for (const dir of runsOf(checkout)) if (dir !== first) rmSync(dir, { recursive: true });
    const [file, saved] = [join(checkout, script), join(base, "saved")];
    cpSync(file, saved);
    appendFileSync(file, script.endsWith("js") ? "// a comment\n" : "# a comment\n");
    const ms = time(run("--reuse"));
    renameSync(saved, file);
    const ran = latest().features.filter(({ reused, outcome }) => !reused && outcome !== "skipped");
    console.log(`  a comment in ${script}: ${ran.length} features ran, ${percent(ms)}`);
    return ms;
  });
  console.log(
    `run --reuse, after a comment in one entry point: ${percent(median(times))}, the median of ${times.length}`,
  );
}
