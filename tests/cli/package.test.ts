import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { globSync } from "tinyglobby";
import { FIRSTMATE, ROOT, tempDir, withFirstmate, writeFiles } from "../support/verify.ts";

const base = tempDir(t);
// npm needs the caller's own settings to reach its registry.
const env = { ...process.env, VERIFY_CHECKOUT: "", VERIFY_EVIDENCE_ROOT: join(base, "evidence") };
const sh = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

/** The working tree as a repository of its own, so that packing builds there and not under the other tests. */
const source = join(base, "source");
for (const path of sh(
  ROOT,
  "git",
  "-c",
  "safe.directory=*",
  "ls-files",
  "-z",
  "--cached",
  "--others",
  "--exclude-standard",
).split("\0")) {
  if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(source, path));
}
sh(source, "git", "init", "--quiet");
sh(source, "git", "add", "--all");
sh(
  source,
  "git",
  "-c",
  "user.name=Test",
  "-c",
  "user.email=test@example.invalid",
  "commit",
  "--quiet",
  "--message=All",
);

function install(name, spec) {
  const dir = join(base, name);
  mkdirSync(dir);
  writeFiles(dir, { "package.json": {} });
  sh(dir, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", spec);
  const verify = (...args) =>
    spawnSync(join(dir, "node_modules/.bin/verify"), args, { cwd: dir, env, encoding: "utf8" });
  return { dir, verify };
}

const EXAMPLE = ["--suite", "node_modules/verify-ledger/examples/logbook"];
const PASSES = { status: 0, stdout: /^verification: 3 passed, 0 failed, 1 skipped\nproven 11 of /m };

t.test("a fresh clone installs what it needs, and runs the example", async (t) => {
  t.match(
    spawnSync("scripts/verify", ["run", "--suite", "examples/logbook"], { cwd: source, env, encoding: "utf8" }),
    PASSES,
  );
  t.equal(sh(source, "git", "status", "--porcelain"), "");
});

t.test("installed from npm pack", async (t) => {
  sh(source, "npm", "pack", "--pack-destination", base);
  const { dir, verify } = install(
    "from pack",
    join(base, readdirSync(base).find((name) => name.endsWith(".tgz")) ?? ""),
  );
  t.match(verify("run", ...EXAMPLE), PASSES);
  t.match(verify("run", "--suite", "node_modules/verify-ledger/examples/shelf"), { status: 0 });
  t.match(verify("check", "--suite", "node_modules/verify-ledger/examples/changelog"), { status: 0 });
  const installed = join(dir, "node_modules/verify-ledger");
  const { files, bin, types } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  for (const listed of [...files, bin.verify, types, "dist/program-*.js.map"])
    t.not(globSync(listed, { cwd: installed }).length, 0, `${listed} is there`);
  t.match(
    readFileSync(join(installed, "THIRD-PARTY-NOTICES"), "utf8"),
    /\ncommander [\d.]+ \(MIT\)\n[^=]*Permission is hereby granted/,
  );
  t.match(verify("mark", "add", "broken", "--ref", "#1", ...EXAMPLE), {
    status: 2,
    stderr: /inside an installed package.*verify init/,
  });

  const check = (rows) => `import { feature } from "verify-ledger";
    export default feature({ needs: ["git"] }, async ({ bin, claim }) => { await claim("a", ${rows}).refused(bin("add"), /text/); });`;
  writeFiles(dir, { "good.mts": check('["add"]'), "bad.mts": check('"add"') });
  const tsc = [
    join(source, "node_modules/typescript/bin/tsc"),
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "good.mts",
    "bad.mts",
  ];
  const errors = spawnSync(process.execPath, tsc, { cwd: dir, encoding: "utf8" }).stdout.trimEnd().split("\n");
  t.match(
    errors,
    { length: 1, 0: /^bad.mts.*'string' is not assignable to .*'string\[\]'/ },
    "a user's check gets types",
  );

  t.test("it drives firstmate with the bundled suite", withFirstmate, async (t) => {
    t.match(verify("run", "wake-queue", "captain-decision", "--checkout", FIRSTMATE), {
      status: 0,
      stdout: /^verification: 2 passed/m,
    });
  });
});

t.test("installed from a git URL", async (t) => {
  t.match(install("from git", `git+file://${source}`).verify("run", ...EXAMPLE), PASSES);
});
