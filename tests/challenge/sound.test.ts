// Ways in which a comparison or a sabotage could find what is not there, or miss what is.
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { HEADER, row, suiteOf, tempDir, workspace, writeFiles } from "../support/verify.ts";

const script = (body) => `#!/usr/bin/env bash\n${body}\n`;
const holds = (test, id = "", text = "it works") =>
  `${test} || printf "not "; echo "ok - ${text}${id && ` [rows: ${id}]`}"\n`;
const prints = (name, text?) => holds(`[ "$("$VERIFY_ROOT/bin/${name}")" = good ]`, name, text);
const bins = (...names) => names.map((name) => row(name, "unproven", "#1", `bin:${name}`));
const words = (run) => run.lines.filter((line) => !line.startsWith("#"));
const imports = (path) =>
  `import { word } from "${path}";\nexport default feature({}, async ({ claim }) => { await claim("it is good").value(word).equals("good"); });`;

t.test("what counts as a flip", async (t) => {
  const marks = tempDir(t);
  const checks = {
    "deps.sh": prints("deps"),
    "linked.sh": prints("linked"),
    "fixture.sh": holds('[ -e "$VERIFY_ROOT/samples/new.txt" ]'),
    "template.sh": `# It comes from templates/new.txt\n${prints("template")}`,
    "unrun.sh": `# needs: bin/unrun\n${holds("true", "unrun")}`,
    "unneeded.sh": `# needs: bin/unneeded\n"$VERIFY_ROOT/bin/unneeded"\n${holds("true", "unneeded")}`,
    "node.sh": `# needs: bin/node\n${prints("node")}`,
    "silenced.sh":
      holds('[ -z "$("$VERIFY_ROOT/bin/silenced" 2>&1 >/dev/null)" ]', "silenced", "no warning") + prints("silenced"),
    "known.sh": prints("mended") + holds("false", "gap", "a gap [known]"),
    "idle.sh": holds('[ -x "$VERIFY_ROOT/bin/idle" ]', "idle"),
    "masked.sh": `. "$VERIFY_LIB"; run "$VERIFY_ROOT/bin/silenced"; echo "$output" >out
      claim "no warning [rows: silenced]" lacks out warning; claim "a gap [known] [rows: gap]" printed good`,
    "marker-first.sh": holds(`mkdir "${marks}/first"`),
    "marker-later.sh": holds(`! mkdir "${marks}/later"`),
    "crashes.sh": "exit 3",
    "imports.ts": imports("../lib/word.ts"),
    "imports-new.ts": imports("../lib/new.ts"),
    "built.sh": holds('[ "$(built)" = good ]'),
  };
  const product = suiteOf(t, checks, {
    config: { commands: { built: ["out/built"] } },
    rows: [
      ...bins("idle", "deps", "linked", "template", "unrun", "unneeded", "node", "silenced", "mended", "built"),
      row("gap", "broken"),
    ],
    files: {
      ".gitignore": ".env\nnode_modules\nout\n",
      ".env": "start=go\n",
      "node_modules/dep/end": "od\n",
      "out/built": script("echo bad"),
      "bin/deps": script('cd "$VERIFY_ROOT"; . ./.env; echo "$start$(cat node_modules/dep/end)"'),
      "bin/linked": script('cat "$VERIFY_ROOT/node_modules/own/word"'),
      "own/word": "good\n",
      "bin/template": script('cat "$VERIFY_ROOT"/templates/*'),
      "bin/silenced": script("echo warning >&2; echo bad"),
      "bin/mended": script("echo bad"),
      "lib/word.ts": 'export const word = "good";\n',
    },
  });
  symlinkSync(join(product.dir, "own"), join(product.dir, "node_modules/own"));
  product.commit();
  product.write({
    "README.md": "News.\n",
    "samples/new.txt": "",
    "templates/new.txt": "good\n",
    "own/word": "bad\n",
    "bin/deps": script("exit 1"),
    "bin/unrun": script("exit 1"),
    "bin/idle": script("exit 1"),
    "bin/unneeded": script("exit 1"),
    "bin/node": '#!/usr/bin/env node\nconsole.log("good");\n',
    "bin/silenced": script("exit 1"),
    "bin/mended": script("echo good"),
    "lib/word.ts": 'export const word = "bad";\n',
    "lib/new.ts": 'export const word = "good";\n',
  });
  const run = await product.verify("compare", "HEAD");
  t.same(words(run), [
    "built: not compared",
    "crashes: not compared",
    "deps: regressed",
    "fixture: proves nothing",
    "idle: proves nothing",
    "imports: regressed",
    "imports-new: not compared",
    "known: proves",
    "linked: regressed",
    "marker-first: not compared",
    "marker-later: not compared",
    "masked: proves nothing",
    "node: proves",
    "silenced: already broken",
    "template: proves",
    "unneeded: proves nothing",
    "unrun: proves nothing",
  ]);
  t.match(run.stdout, "# ignored by git, and given to every copy: .env, node_modules, out\n");
  t.match(run.stdout, "# new, named only by checks, and given to both sides: samples/new.txt\n");
  t.match(run.stdout, "built: not compared\n#   git ignores out/built");
  t.match(run.stdout, /^marker-first: not compared\n.*not again in the other order/m);
  t.match(run.kept("base-again/deps/transcript.txt"), /^ok - it works/m);
});

t.test("a side gets the dependencies of its build, and never the other's output", async (t) => {
  const build =
    'mkdir -p dist deps/.cache && date >deps/.cache/at && for f in src/*; do [ -e "dist/${f#*/}" ] || deps/compile "$f" dist/ || exit; done';
  const product = suiteOf(
    t,
    {
      "old.sh": holds('grep -q good "$VERIFY_ROOT/dist/old"'),
      "new.sh": holds('grep -q good "$VERIFY_ROOT/dist/new"'),
    },
    {
      config: { build: build.replace('[ -e "dist/${f#*/}" ]', '[ "dist/${f#*/}" -nt "$f" ]') },
      files: { ".gitignore": "dist\ndeps\n", "deps/compile": script('cp "$@"'), "src/old": "good" },
    },
  );
  product.commit();
  product.write({ "src/old": "bad", "src/new": "good", "dist/old": "bad", "dist/new": "good" });
  const run = await product.verify("compare", "HEAD");
  t.same(words(run), ["new: proves", "old: regressed"]);
  t.match(run.stdout, "given to every copy: deps\n");
  t.notOk(existsSync(join(product.dir, "deps/.cache")));

  product.write({ "verify.config.json": { build: "[ -e dist/old ] || deps/compile src/old dist/" } });
  t.match((await product.verify("compare", "HEAD", "old")).stdout, /^old: not compared\n.*the build wrote nothing/m);
});

t.test("the suite's folder is no product, and the suite that is used is named", async (t) => {
  const product = workspace(t, {
    "verify.config.json": { suite: "qa" },
    "qa/behaviors.tsv": HEADER + row("feature-one", "unproven", "#1", "feature:one"),
    "qa/features/one.md": "# one\n",
    "qa/verification/one.verify.sh": holds('grep -q good "$VERIFY_ROOT/qa/data/word"'),
    "qa/data/word": "bad",
  });
  product.commit();
  product.write({ "qa/data/word": "good", "README.md": "News.\n" });
  const other = suiteOf(t, { "two.ts": imports("../../product/word.ts") });
  for (const args of [["compare", "HEAD"], ["run"], ["sabotage"]]) {
    const { stdout } = await other.verify(...args, "--checkout", product.dir);
    t.match(
      stdout,
      `# the suite is the checkout's, in ${product.dir}; the one in ${other.dir} was passed over`,
      args[0],
    );
    if (args[0] === "compare") t.match(stdout, /^one: proves nothing$/m);
  }

  writeFiles(other.base, { "product/word.ts": 'export const word = "good";\n' });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    other.git("-C", "../product", ...args);
  writeFiles(other.base, { "product/word.ts": 'export const word = "bad";\n' });
  const apart = await other.verify("compare", "HEAD", "--suite", ".", "--checkout", "../product");
  t.match(apart.stdout, /^two: not compared\n.*finds your own tree by \.\.\/\.\.\/product/m);
  t.notMatch(apart.stdout, "passed over");
});

t.test("sabotage lends ignored files, shows why a control failed, and is not fooled by a second run", async (t) => {
  const marks = tempDir(t);
  const checks = {
    "deps.sh": prints("say"),
    "once.sh": `"$VERIFY_ROOT/bin/say"\n${holds(`mkdir "${marks}/once"`, "say")}`,
    "red.sh": holds("false", "say", "it says why"),
  };
  const files = { ".gitignore": ".env\n", ".env": "good\n", "bin/say": script('cat "$VERIFY_ROOT/.env"') };
  const product = suiteOf(t, checks, { rows: bins("say"), files });
  product.commit();
  const run = await product.verify("sabotage");
  t.same(words(run), ["deps: caught bin/say", "sabotage: 1 caught, 0 missed, 2 not tried"]);
  t.match(run.stdout, "# red: not tried: its control run did not pass\n#   not ok - it says why\n");
  t.match(run.stdout, "# once: not tried with bin/say: its control run did not pass again");
});
