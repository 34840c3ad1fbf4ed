// A temp folder to work in, and the ways to time a command there.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { SCRIPT, VERIFY } from "./runners.js";

export const base = mkdtempSync(join(tmpdir(), "bench-"));
process.on("exit", () => rmSync(base, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));
// Nothing else is inherited: NODE_EXTRA_CA_CERTS alone doubles the cost of an empty Node start.
export const env = {
  PATH: process.env.PATH,
  HOME: base,
  TMPDIR: base,
  LANG: "C.UTF-8",
  VERIFY_EVIDENCE_ROOT: join(base, "evidence"),
};
export const EMPTY_NODE = { argv: [process.execPath, "-e", ""], cwd: base };

export function write(dir, files) {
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

export function time({ argv: [program, ...args], cwd }, { mustFail = false } = {}) {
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

/** Runs a command of verify, and also gives the most memory that its process held. */
export function timeWithMemory(cwd, command) {
  const file = join(base, "peak");
  const note = `import fs from "node:fs"; process.on("exit", () => fs.writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS)))`;
  const argv = [VERIFY[0], "--import", `data:text/javascript,${encodeURIComponent(note)}`, VERIFY[1], command];
  return { ms: time({ cwd, argv }), peakMb: Math.round(Number(readFileSync(file, "utf8")) / 1024) };
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Interleaves the commands. Returns for each its median time, and its median ratio to the first within a round. */
export function race(commands, rounds) {
  const times = Array.from({ length: rounds }, () => commands.map((command) => time(command)));
  return commands.map((_, index) => ({
    ms: median(times.map((round) => round[index])),
    ratio: median(times.map((round) => round[index] / round[0])),
  }));
}

export function prepare(runner, count, jobs) {
  const cwd = mkdtempSync(join(base, "work-"));
  const names = Array.from({ length: count }, (_, index) => `c${index}`);
  const checks = Object.fromEntries(names.map((name) => [runner.file(name), runner.check(join(cwd, "bin/add"), name)]));
  write(cwd, { "bin/add": SCRIPT, ...checks, ...runner.more?.(names) });
  commit(cwd);
  return { cwd, argv: runner.command(Object.keys(checks), jobs) };
}
