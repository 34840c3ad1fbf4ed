import t from "tap";
import { guessProduct } from "../../harness/adopt/guess.ts";
import { commandSections, featureList, promiseFiles } from "../../harness/adopt/pages.ts";
import { Product } from "../../harness/adopt/product.ts";
import { planFeatures } from "../../harness/adopt/test-features.ts";
import { tempDir, writeFiles } from "../support/verify.ts";

const SH = "#!/bin/bash\n";
function productOf(files) {
  const dir = tempDir(t);
  writeFiles(dir, files);
  return new Product(dir, "verify");
}

t.test("entry points, where each ecosystem keeps them", async (t) => {
  const MAIN = "package main\n";
  const cases: [object, string[]][] = [
    [{ "bin/a": SH, "libexec/a-b": SH, "helper.sh": SH }, ["bin/a", "libexec/a-b"]],
    [{ "todo.sh": SH, "install.sh": SH, "GEN-VERSION": SH, "notes.txt": "" }, ["todo.sh"]],
    [{ "package.json": { name: "@us/x", bin: "./bin/cli.js" }, "bin/cli.js": "#!/usr/bin/env node\n" }, ["x"]],
    [{ "package.json": { bin: { x: 5, y: "y.js", "a b": "z.js" } } }, ["y"]],
    [
      { "pyproject.toml": '\uFEFF[project.scripts]\r\nx = "p.cli:main"\r\ny = "other:main"\r\n', "src/p/cli.py": "" },
      ["x"],
    ],
    [{ "pyproject.toml": '[tool.poetry.scripts]\nx = "p:main"\n', "p/__init__.py": "" }, ["x"]],
    [
      {
        "setup.cfg":
          "[options.entry_points]\r\nconsole_scripts =\r\n  x = p:a\r\n  y-z = p:b\r\ngui =\r\n  g = p:c\r\n",
        "p.py": "",
      },
      ["x", "y-z"],
    ],
    [{ "setup.py": 'setup(entry_points={"console_scripts": ["x=p:a"], "more": ["g=p:c"]})', "p.py": "" }, ["x"]],
    [
      { "go.mod": "module a.invalid/x/v2\n", "main.go": MAIN, "cmd/y/y.go": MAIN, "examples/z/main.go": MAIN },
      ["y", "x"],
    ],
    [{ "go.mod": "module x\n", "gen.go": `//go:build ignore\n\n${MAIN}` }, []],
    [
      {
        "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nexclude = ["crates/c"]\n',
        "crates/a/Cargo.toml": '[package]\nname = "a"\n[[bin]]\nname = "x"\npath = "src/main.rs"\n',
        "crates/a/src/main.rs": "",
        "crates/b/Cargo.toml": '[package]\nname = "b"\n',
        "crates/b/src/bin/y.rs": "",
        "crates/c/Cargo.toml": '[package]\nname = "c"\n',
        "crates/c/src/main.rs": "",
      },
      ["x", "y"],
    ],
    [{ "x.gemspec": "", "exe/x": "#!/usr/bin/env ruby\n", "bin/setup": SH, "bin/console": SH }, ["x"]],
    [{ "Makefile.PL": "", "script/x": "#!/usr/bin/perl\n" }, ["x"]],
  ];
  for (const [files, expected] of cases) {
    const { commands, scripts } = guessProduct(productOf(files));
    t.same([...commands.map(({ name }) => name), ...scripts], expected, Object.keys(files).join(" "));
  }
});

t.test("a malformed manifest is named", async (t) => {
  const cases = {
    "package.json": '{\n"bin": }',
    "Cargo.toml": "\n[package",
    "pyproject.toml": "\na = ",
    "go.mod": "go 1",
  };
  for (const [file, text] of Object.entries(cases))
    t.throws(() => guessProduct(productOf({ [file]: text })), { message: new RegExp(`${file}:.*\nMend that file`) });
});

t.test("test files, and their runners", async (t) => {
  const { tests, warnings } = guessProduct(
    productOf({
      "test/a.bats": "",
      "test/fixtures/not.bats": "",
      "t/t0001-b.sh": "test_description=b\ntest_done\n",
      "t/test-lib.sh": "test_done () {\n}\n",
      "t/c.t": "use Test::More;\n",
      "t/d.t": "#!/bin/sh\ntest_description=d\n. ./sharness.sh\ntest_done\n",
      "tests/test_e.py": "",
      "tests/conftest.py": "",
      "test/f.js": 'require("node:test").test("f", () => {})',
      "test/helper.js": "",
      "g.test.js": "",
      "go.mod": "module x\n",
      "h_test.go": "func TestH(t *testing.T) {}\n",
      "main_test.go": "func TestMain(m *testing.M) {}\n",
    }),
  );
  t.same(Object.fromEntries(tests.map(({ file, runner }) => [file, runner])), {
    "test/a.bats": "bats",
    "t/t0001-b.sh": "git's test library",
    "t/c.t": "perl",
    "t/d.t": "sharness",
    "tests/test_e.py": "pytest",
    "test/f.js": "node:test",
    "h_test.go": "gotestsum",
  });
  t.match(warnings, [/left out 1 JavaScript test file/]);
});

t.test("a row is named only where the file has its name", async (t) => {
  const sources = [
    "bin:x",
    "bin:libexec/x-get",
    "bin:libexec/x---get",
    "sub:x/add",
    "sub:x/add-all",
    "sub:x/ls",
    "sub:y/ls",
    "doc:U.md#del",
    "readme:fast",
  ];
  const rows = sources.map((source) => ({ id: source, source }));
  const cases: [file: string, name: string, rows: string[], code?: string][] = [
    ["t/--get.bats", "t-get", ["bin:libexec/x---get"]],
    ["t/get.bats", "get", ["bin:libexec/x-get"]],
    ["t/x.bats", "x", ["bin:x"]],
    ["t/t1800-del.sh", "t1800-del", ["doc:U.md#del"]],
    ["t/addlist.bats", "addlist", []],
    ["t/ls.bats", "ls", []],
    ["t/fast.bats", "fast", []],
    ["t/README.bats", "t-README", []],
    ["t/test_cli_add_all.py", "test_cli_add_all", ["sub:x/add-all"], 'invoke(cli, ["add-all"])'],
    ["t/test_add.py", "test_add", [], 'main.add("add.db")'],
    ["t/add_test.py", "add_test", [], 'db["add"].add()'],
    ["x_test.go", "x_test", [], 'import "a.invalid/x"'],
  ];
  const tests = cases.map(([file, , , code]) => ({
    file,
    runner: "",
    needs: [],
    lines: [],
    loadsCode: code !== undefined,
  }));
  const planned = planFeatures(tests, rows, (file) => cases.find(([one]) => one === file)?.[3] ?? "");
  t.same(
    planned.map(({ test, name, rows }) => [test.file, name, rows]),
    cases.map((one) => one.slice(0, 3)),
  );
});

t.test("promises in pages and folders", async (t) => {
  const product = productOf({
    "README.md": "# X\n## Planned features\n- a\n## :tada: Key features\n- b\n## Commands\n### x get\n### x put\n",
    "USAGE.md": "## Actions\n### `add`\n### `del`\n## Options\n### -a\n### -b\n",
    ...Object.fromEntries(["a.md", "b.md", "README.md"].map((name) => [`rules/${name}`, ""])),
  });
  t.equal(featureList(product), "README.md#Key features");
  t.same(commandSections(product, new Set(["x", "x-get", "x-put"])), ["USAGE.md#Actions"]);
  t.same(commandSections(product, new Set(["x", "add", "del"])), ["README.md#Commands"]);
  t.same(promiseFiles(product), ["rules/*.md", "!rules/README.md"]);
});
