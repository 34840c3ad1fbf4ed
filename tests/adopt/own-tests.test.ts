import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import t from "tap";
import { needing } from "../support/needs.ts";
import { until, workspace } from "../support/verify.ts";

const sourcesOf = (product, kind) =>
  product
    .read("verify/behaviors.tsv")
    .split("\n")
    .map((line) => line.split("\t")[1])
    .filter((source) => source?.startsWith(kind));

const gitStyle = (command) =>
  `#!/bin/bash\ntest_description=x\ntest_done() { echo 1..1; }\n${command} >/dev/null && echo "ok 1 - it works"\ntest_done\n`;

t.test("its own tests earn the rows of their names, and a person accepts the others", async (t) => {
  const product = workspace(t, {
    "notes.sh": `#!/bin/bash\n[ "$1" != --help ] || printf 'Usage: notes.sh COMMAND\\n\\nCommands:\\n  add    Adds one\\n  list   Lists all\\n  drop   Drops one\\n'\n`,
    "README.md": "# Notes\n",
    "AGENTS.md": "Be brief.\n",
    "tests/t01-add.sh": gitStyle('touch "$HOME/ran" ran; ../notes.sh add && ../notes.sh list'),
  });
  product.commit();
  const init = await product.verify("init");
  t.match(init.stdout, /^guess - the help of notes.sh lists 3 subcommands/m);
  t.notMatch(init.stdout, /^warn - (?!its checks will not be confined)/m);
  t.same(readdirSync(`${product.dir}/tests`), ["t01-add.sh"], "no test ran");
  t.same(sourcesOf(product, "sub:").sort(), ["sub:notes.sh/add", "sub:notes.sh/drop", "sub:notes.sh/list"]);
  t.equal((await product.verify("run")).status, 0);
  t.match((await product.verify("record")).stdout, /^proven 2 of 5 /m);

  const [, ids] =
    /^# t01-add was seen to use, and does not name: (.*)$/m.exec((await product.verify("status")).stdout) ?? [];
  t.match(ids, /^notes \S*list$/);
  const check = "verify/verification/t01-add.verify.sh";
  product.write({ [check]: product.read(check).replace("# proves:", `# proves: ${ids}`) });
  t.notMatch((await product.verify("status")).stdout, /seen to use/, "an outdated result suggests nothing");
  await product.verify("run", "--reuse");
  t.notMatch((await product.verify("status")).stdout, /seen to use/);
  t.match((await product.verify("record")).stdout, /^proven 4 of 5 /m);
});

t.test("a Python command runs the checkout's code, and leaves nothing there", needing("python3"), async (t) => {
  const cli = (name) =>
    `import argparse\ndef main():\n    p = argparse.ArgumentParser()\n    s = p.add_subparsers()\n    s.add_parser("${name}", help="Does it")\n    s.add_parser("other", help="Too")\n    p.parse_args()\n`;
  const product = workspace(t, {
    "pyproject.toml": '[project.scripts]\ntool = "tool:main"\n',
    "src/tool.py": cli("own"),
  });
  const site = execFileSync("python3", ["-m", "site", "--user-site"], { env: product.env, encoding: "utf8" }).trim();
  product.write({ [`../home/${site.slice(product.home.length)}/tool.py`]: cli("installed") });
  product.commit();
  t.match((await product.verify("init")).stdout, "PYTHONUSERBASE=${VERIFY_CALLER_HOME}/.local");
  t.same(sourcesOf(product, "sub:").sort(), ["sub:tool/other", "sub:tool/own"]);
  t.same(readdirSync(`${product.dir}/src`), ["tool.py"]);

  await product.verify("new", "site");
  product.write({
    "verify/verification/site.verify.sh": `. "$VERIFY_LIB"\nrun python3 -m site --user-site\nclaim "it is the caller's" printed "${site}"\n`,
  });
  t.equal((await product.verify("run")).status, 0);
});

t.test("it runs no build, and says what to run for the subcommands", async (t) => {
  const product = workspace(t, {
    "package.json": { name: "tool", bin: "dist/cli.js", scripts: { build: "touch built" } },
    "src/cli.ts": 'program.command("add")',
  });
  t.match((await product.verify("init")).stdout, /^warn - tool seems to have subcommands.*verify check --fix/m);
  t.same(JSON.parse(product.read("verify.config.json")).sources.subcommands, ["tool"]);
  t.notOk(readdirSync(product.dir).includes("built"));
});

t.test("it says so when it finds nothing", async (t) => {
  t.match(
    (await workspace(t).verify("init")).stdout,
    /found no command and no other promise; name your program.*found no tests/s,
  );
});

t.test("an interrupt while it asks for help leaves nothing", async (t) => {
  const product = workspace(t, { "bin/slow": '#!/bin/bash\n# It has no help.\ntouch "$TMPDIR/asked"; sleep 60\n' });
  const { child, done } = product.start(["init"]);
  await until("the question", () =>
    readdirSync(product.tmp, { recursive: true }).some((path) => `${path}`.endsWith("asked")),
  );
  child.kill("SIGINT");
  t.not((await done).status, 0);
  t.same(readdirSync(product.dir), ["bin"]);
});

const REAL = [
  { variable: "RBENV_CHECKOUT", needs: ["bats"], kind: "bin:libexec/", least: 24, feature: "whence" },
  { variable: "TODO_CHECKOUT", needs: [], kind: "sub:todo.sh/", least: 24, feature: "t1800-del" },
  {
    variable: "SQLITE_UTILS_CHECKOUT",
    needs: ["pytest"],
    kind: "sub:sqlite-utils/",
    least: 48,
    feature: "test_cli_bulk",
  },
];
for (const { variable, needs, kind, least, feature } of REAL) {
  const checkout = process.env[variable];
  t.test(
    `${variable}: a row for each command, and one proven by its own tests`,
    checkout ? needing(...needs) : { skip: `${variable} is not set` },
    async (t) => {
      const product = workspace(t);
      product.git("clone", "--quiet", checkout, ".");
      t.equal((await product.verify("init")).status, 0);
      t.ok(sourcesOf(product, kind).length >= least);
      const run = await product.verify("run", feature);
      t.equal(run.status, 0, run.stderr);
      t.match((await product.verify("record")).stdout, /^proven 2 of /m);
      t.equal(product.git("status", "--short", "--ignored"), "?? verify.config.json\n?? verify/");
    },
  );
}
