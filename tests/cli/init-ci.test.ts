import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import t from "tap";
import which from "which";
import { parse } from "yaml";
import { CLI, logbook, suiteOf, tempDir, workspace, writeFiles } from "../support/verify.ts";

const WORKFLOW = ".github/workflows/verify.yml";
const ARCHIVE = /^verify-ledger-.*\.tgz$/;

function lint(t, text) {
  if (!which.sync("actionlint", { nothrow: true })) return t.pass("lint", { skip: "actionlint is not on PATH" });
  t.has(spawnSync("actionlint", ["-"], { input: text, encoding: "utf8" }), { status: 0, stdout: "" });
}

/**
 * Plays the job as a runner would, in a fresh clone at `sha`. The actions are stood in for, with `cache` for the cache's
 * folder, and so is sudo. npm is real, and needs the caller's own settings to reach its registry.
 */
function play(t, product, cache, { sha, base = "" }) {
  const runner = tempDir(t);
  const [work, temp, summary, pathFile] = ["work", "temp", "summary", "path"].map((name) => join(runner, name));
  writeFiles(runner, { "bin/sudo": `#!/bin/sh\necho "$*" >>"${runner}/sudo"\n`, sudo: "", summary: "", path: "" });
  mkdirSync(temp);
  execFileSync("git", ["clone", "--quiet", product.dir, work]);
  execFileSync("git", ["checkout", "--quiet", "--detach", sha], { cwd: work });
  const steps = {};
  const context = {
    github: { sha, event_name: base ? "pull_request" : "push", event: { pull_request: { base: { sha: base } } } },
    runner: { temp },
    steps,
    cancelled: () => false,
  };
  const evaluate = (text) => new Function(...Object.keys(context), `return ${text}`)(...Object.values(context));
  const fill = (text) => String(text).replace(/\$\{\{(.*?)\}\}/g, (_, inner) => evaluate(inner));
  const fillAll = (given = {}) => Object.fromEntries(Object.entries(given).map(([key, text]) => [key, fill(text)]));
  const job = { failed: [] as string[], log: "", artifact: [] as string[] };

  for (const step of parse(readFileSync(join(work, WORKFLOW), "utf8")).jobs.verify.steps) {
    const condition = String(step.if ?? true).replace(/^\$\{\{|\}\}$/g, "");
    const isDue = (job.failed.length === 0 || condition.includes("cancelled()")) && evaluate(condition);
    steps[step.id] = { outcome: isDue ? "ran" : "skipped" };
    if (!isDue) continue;
    const { path, key } = fillAll(step.with);
    if (step.uses?.includes("cache/save") && existsSync(path)) cpSync(path, join(cache, key));
    if (step.uses?.includes("cache/restore") && existsSync(join(cache, key))) cpSync(join(cache, key), path);
    if (step.uses?.includes("upload-artifact") && existsSync(path)) job.artifact = readdirSync(path).sort();
    if (!step.run) continue;
    // Every hosted runner has the same folders, which here differ but for the home.
    const added = readFileSync(pathFile, "utf8").split("\n").filter(Boolean);
    const { status, stdout, stderr } = spawnSync("bash", ["-e", "-c", step.run], {
      cwd: work,
      encoding: "utf8",
      env: {
        ...(step.run.includes("npm ") ? { ...process.env, npm_config_prefer_offline: "true" } : { HOME: runner }),
        PATH: [...added, join(runner, "bin"), process.env.PATH].join(delimiter),
        VERIFY_EVIDENCE_ROOT: join(runner, "evidence"),
        GITHUB_ACTIONS: "true",
        GITHUB_WORKSPACE: work,
        GITHUB_STEP_SUMMARY: summary,
        GITHUB_PATH: pathFile,
        RUNNER_TEMP: temp,
        ...fillAll(step.env),
      },
    });
    job.log += stdout + stderr;
    if (status !== 0) job.failed.push(step.name);
  }
  t.equal(execFileSync("git", ["status", "--porcelain"], { cwd: work, encoding: "utf8" }), "");
  return { ...job, summary: readFileSync(summary, "utf8") };
}

t.test("the workflow works as it is written, in a repository with no package.json", async (t) => {
  const product = logbook(t);
  const init = await product.verify("init", "--ci", "github");
  t.match(init, { status: 0, stdout: `wrote ${WORKFLOW}\n` });
  t.match(
    product.git("status", "--porcelain", "-uall"),
    /^\?\? .github\/verify-ledger-.*tgz\n\?\? .github\/workflows\/verify.yml$/,
  );
  const text = product.read(WORKFLOW);
  lint(t, text);
  t.same(parse(text).permissions, { contents: "read" });
  t.notMatch(text, /https?:|secrets\.|bubblewrap/);

  const cache = tempDir(t);
  const base = product.commit();
  const push = play(t, product, cache, { sha: base });
  t.has(push, { failed: { length: 0 }, artifact: ["run.tgz"] }, push.failed.length > 0 ? push.log : "a push");

  product.git("checkout", "--quiet", "-b", "topic");
  product.write({
    "bin/search": product.read("bin/search").replace("\n", '\nif [ -n "${NEVER-}" ]; then exit 7; fi\nexit 0\n'),
  });
  product.commit();
  product.git("checkout", "--quiet", "main");
  product.git("merge", "--quiet", "--no-ff", "--no-edit", "topic");
  const pull = play(t, product, cache, { sha: product.git("rev-parse", "HEAD"), base });
  t.same(pull.failed, ["Run the checks", "Compare with the base"]);
  t.same(pull.artifact, ["comment.md", "comparison.tgz", "run.tgz"]);
  t.match(pull.log, /^# --reuse: 2 of 4 features taken over/m);
  t.match(pull.log, /^::error file=\S*search.verify.\w+,line=\d+,title=search regressed::/m);
  t.match(pull.summary, /## ❌ 1 regression.*- `bin\/search:2` `exit 7`.*on the base 0 ran and 3 reused/s);
});

t.test("it fits the suite and the repository, and overwrites nothing", async (t) => {
  const checks = { "one.sh": '# needs: tmux jq rare-tool bin/x\necho "ok - one"' };
  const confined = suiteOf(t, checks, { config: { confine: true } });
  const { stdout } = await confined.verify("init", "--ci", "github");
  t.match(stdout, "warn - the workflow does not install rare-tool;");
  const text = confined.read(WORKFLOW);
  t.match(text, /--no-upgrade bubblewrap tmux\n.*apparmor_restrict_unprivileged_userns=0/s);
  lint(t, text);
  t.match(await confined.verify("init", "--ci", "github"), { status: 2, stderr: /overwrites nothing/ });
  t.equal(confined.read(WORKFLOW), text);

  for (const [resolved, isPacked] of [
    ["git+https://example.invalid/verify.git#abc", false],
    ["file:../../verify-ledger-0.1.0.tgz", true],
  ] as const) {
    const lock = { packages: { "node_modules/verify-ledger": { resolved } } };
    const product = workspace(t, { "package-lock.json": lock, "my: tool/bin/say": "#!/bin/sh\necho hello\n" });
    product.commit();
    const cwd = join(product.dir, "my: tool");
    t.match(await product.verifyWith({ cwd }, "init", "--ci", "gitlab"), {
      status: 2,
      stderr: /did you mean "github"/,
    });
    t.same(readdirSync(cwd), ["bin"]);
    t.match(await product.verifyWith({ cwd }, "init", "--ci", "github"), {
      status: 0,
      stdout: /wrote verify.config.json/,
    });
    const file = join(product.dir, ".github/workflows/verify-my-tool.yml");
    const { steps } = parse(readFileSync(file, "utf8")).jobs.verify;
    lint(t, readFileSync(file, "utf8"));
    t.match(steps.find(({ name }) => name === "Install the dependencies").run, /^npm ci$/m);
    t.equal(
      readdirSync(dirname(dirname(file))).some((name) => ARCHIVE.test(name)),
      isPacked,
    );

    const { run, "working-directory": folder } = steps.find(({ id }) => id === "checks");
    writeFiles(product.home, { verify: `#!/bin/sh\nexec node "${CLI}" "$@"\n` });
    const env = { ...product.env, PATH: product.home + delimiter + process.env.PATH };
    const played = spawnSync("bash", ["-e", "-c", run], { cwd: join(product.dir, folder), env, encoding: "utf8" });
    t.match(played, { status: 0, stdout: /^::warning::The suite has no feature yet/ });
  }
});
