// Runs the real command, in folders that are awkward on purpose.
import { execFileSync, spawn } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import processOnSpawn from "process-on-spawn";

// tap would put its loaders into every Node process that a test starts, and those are to run as a user's do.
processOnSpawn.removeAllListeners();
delete process.env.NODE_OPTIONS;

export const ROOT = realpathSync(fileURLToPath(new URL("../..", import.meta.url)));
export const CLI = join(ROOT, "dist/verify.cjs");
export const FIRSTMATE = process.env.FIRSTMATE_CHECKOUT;
/** Options for a test that needs a real firstmate. */
export const withFirstmate = { skip: FIRSTMATE ? false : "FIRSTMATE_CHECKOUT is not set" };
export const HEADER = "id\tsource\tbehavior\tstatus\tref\tevidence\n";

/** A folder with a space and a non-ASCII letter in its name, removed when the test ends. */
export function tempDir(t) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "vé t-")));
  t.teardown(() => execFileSync("sh", ["-c", 'chmod -R u+rwX "$1"; rm -rf "$1"', "-", dir]));
  return dir;
}

/** Writes files by relative path. Text that starts with `#!` is made executable. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries<any>(files)) {
    const text = typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content);
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text, { mode: String(text).startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** A product folder, with a HOME, a temp folder (behind a symlink) and an evidence root of its own. */
export function workspace(t, files = {}) {
  const base = tempDir(t);
  const [dir, home, tmp, evidenceRoot] = ["my product", "home", "tmp", "evidence"].map((name) => join(base, name));
  for (const folder of [dir, home, tmp]) mkdirSync(folder);
  symlinkSync(tmp, join(base, "link"));
  writeFiles(dir, files);
  const env: Record<string, string | undefined> = {
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    HOME: home,
    TMPDIR: `${join(base, "link")}/`,
    VERIFY_EVIDENCE_ROOT: evidenceRoot,
  };

  /** Starts `verify` with an open standard input, as a careless caller would. */
  const start = (args, options: { cwd?: string; env?: object; input?: string; under?: string[] } = {}) => {
    const [program, ...rest] = [...(options.under ?? []), process.execPath, CLI, ...args];
    const child = spawn(program, rest, { cwd: options.cwd ?? dir, env: { ...env, ...options.env } });
    if (options.input !== undefined) child.stdin.end(options.input);
    let [stdout, stderr] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
    const done = new Promise<any>((resolve) =>
      child.on("close", (status) => {
        const evidence = /^# evidence: (.*)$/m.exec(stdout)?.[1];
        const kept = (path) => readFileSync(join(evidence ?? "no evidence", path), "utf8");
        const result = () => JSON.parse(kept("result.json"));
        const feature = (name) => result().features.find((candidate) => candidate.name === name);
        resolve({ status, stdout, stderr, lines: stdout.trimEnd().split("\n"), evidence, kept, result, feature });
      }),
    );
    return { child, done, output: () => stdout };
  };

  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const git = (...args) =>
    execFileSync("git", [...identity, ...args], { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  return {
    base,
    dir,
    home,
    tmp,
    evidenceRoot,
    env,
    start,
    git,
    /** Resolves to { status, stdout, stderr, lines, evidence, kept(path), result(), feature(name) }. */
    verify: (...args) => start(args).done,
    verifyWith: (options, ...args) => start(args, options).done,
    write: (more) => writeFiles(dir, more),
    read: (path) => readFileSync(join(dir, path), "utf8"),
    /** Commits everything, in a new repository if there is none, and returns the commit. */
    commit(message = "Change") {
      git("init", "--quiet", "--initial-branch=main");
      git("add", "--all");
      git("commit", "--quiet", "--allow-empty", "--message", message);
      return git("rev-parse", "HEAD");
    },
  };
}

/** A committed copy of the example. */
export function logbook(t) {
  const product = workspace(t);
  cpSync(join(ROOT, "examples/logbook"), product.dir, { recursive: true });
  product.commit("Start");
  return product;
}

/** One line of a ledger. Its source is the config file, which is always there. */
export function row(id, status = "unproven", ref = "#1", source = "doc:verify.config.json") {
  return `${id}\t${source}\tThe behavior ${id} holds.\t${status}\t${ref}\t\n`;
}

/**
 * A plain folder with a suite at its root. `checks` are by file name, such as "a.sh" or "b.ts"; each gets a feature file
 * and an unproven row `feature-<name>`. A TypeScript check may leave out its import.
 */
export function suiteOf(t, checks, { rows = [], config = {}, files = {} }: any = {}) {
  const all = { "verify.config.json": config, "behaviors.tsv": HEADER + rows.join("") };
  for (const [file, source] of Object.entries<string>(checks)) {
    const [, name, ending] = /^(.*)\.(sh|ts)$/.exec(file) ?? [];
    all[`verification/${name}.verify.${ending}`] =
      ending === "ts" ? `import { feature } from "verify-ledger";\n${source}\n` : `${source}\n`;
    all[`features/${name}.md`] = `# ${name}\n`;
    all["behaviors.tsv"] += row(`feature-${name}`, "unproven", "#1", `feature:${name}`);
  }
  return workspace(t, { ...all, ...files });
}

export async function until(what, probe, seconds = 60) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(25)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`waited in vain for ${what}`);
}

/** A zombie still answers signals, so this asks for the state. */
export function isAlive(pid) {
  const id = String(pid).trim();
  try {
    const state = existsSync("/proc/self/stat")
      ? readFileSync(`/proc/${id}/stat`, "utf8").replace(/^.*\) /s, "")
      : execFileSync("ps", ["-o", "stat=", "-p", id], { encoding: "utf8" });
    return !state.trim().startsWith("Z");
  } catch {
    return false;
  }
}
