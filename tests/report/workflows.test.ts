import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import t from "tap";
import which from "which";
import { parse } from "yaml";
import { CLI, logbook, ROOT, workspace, writeFiles } from "../support/verify.ts";

const manual = readFileSync(join(ROOT, "docs/ci.md"), "utf8");
const [github, gitlab] = [...manual.matchAll(/^```yaml\n(.*?)^```$/gms)].map(([, text]) => text);
const withActionlint = { skip: which.sync("actionlint", { nothrow: true }) ? false : "actionlint is not on PATH" };

t.test("the workflows pass actionlint", withActionlint, async (t) => {
  const folder = join(ROOT, ".github/workflows");
  const lint = (input) => spawnSync("actionlint", ["-"], { input, encoding: "utf8" });
  for (const text of [github, ...readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"))])
    t.has(lint(text), { status: 0, stdout: "" });
  t.equal(lint(github.replace("matrix.shard", "matrix.typo")).status, 1);
});

/** Runs a job's script in a fresh copy of the product, where `npx --no-install verify` is this build. */
function job(t, product, script, env, artifacts: string[]) {
  const machine = workspace(t);
  cpSync(product.dir, machine.dir, { recursive: true });
  for (const file of artifacts) cpSync(file, join(machine.dir, file.split("/").at(-1) ?? ""));
  writeFiles(machine.home, { npx: '#!/bin/sh\nshift 2\nexec node "$CLI" "$@"\n' });
  const { status, stdout, stderr } = spawnSync("bash", ["-e", "-c", script], {
    cwd: machine.dir,
    env: { ...machine.env, ...env, CLI, PATH: machine.home + delimiter + process.env.PATH },
    encoding: "utf8",
  });
  t.has({ status, stderr }, { status: 0, stderr: "" });
  return { dir: machine.dir, stdout };
}

t.test("the manual's pipelines give the example's verdict", async (t) => {
  const product = logbook(t);
  const whole = await product.verify("run", "--archive", "../baseline.tgz");
  const stepOf = (name) => parse(github).jobs[name].steps.find(({ run }) => run?.includes("verify")).run;
  const pipelines = [
    { shard: stepOf("shard"), verdict: stepOf("verdict"), cached: [join(product.base, "baseline.tgz")] },
    { shard: parse(gitlab).shard.script, verdict: parse(gitlab).verdict.script, cached: [] },
  ];
  for (const { shard, verdict, cached } of pipelines) {
    const archives = ["1", "2", "3"].map((index) => {
      const env = { SHARD: index, CI_NODE_INDEX: index, CI_NODE_TOTAL: "3" };
      return join(job(t, product, shard, env, cached).dir, `shard-${index}.tgz`);
    });
    const { dir, stdout } = job(t, product, verdict, {}, [...cached, ...archives]);
    t.match(stdout, whole.lines.slice(-4, -1).join("\n"));
    t.notMatch(stdout, "warn - ");
    t.ok(existsSync(join(dir, "junit.xml")) && existsSync(join(dir, "evidence.tgz")));
  }
});
