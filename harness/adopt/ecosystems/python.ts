import { homedir } from "node:os";
import { quote } from "shlex";
import { globSync } from "tinyglobby";
import type { Product } from "../product.ts";
import { fieldsOf } from "../product.ts";
import type { Command, Found, TestFile } from "./ecosystem.ts";
import { asOperand, inRoot, REPORT, toolchainEnv, withSet } from "./ecosystem.ts";

/** `package.module:function`, and perhaps a list of extras. */
const ENTRY = /^([\w.]+)\s*:\s*([\w.]+)\s*(?:\[.*\])?$/;

interface Script {
  name: string;
  entry: string;
  from: string;
}

export function python(product: Product): Found {
  const scripts = declaredScripts(product);
  const testFiles = product.matching(/(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/);
  if (scripts.length + testFiles.length === 0) return {};
  const venv = [".venv", "venv"].find((folder) => product.has(`${folder}/bin/python`));
  const program = venv ? `${venv}/bin/python` : "python3";

  const [commands, warnings, folders] = [[] as Command[], [] as string[], new Set<string>()];
  for (const { name, entry, from } of scripts) {
    const [, module, call] = ENTRY.exec(entry.trim()) ?? [];
    const folder = module === undefined ? undefined : folderOf(product, module);
    if (folder === undefined) {
      warnings.push(
        `left out the command ${name} of ${from}: ${JSON.stringify(entry)} is no function of this checkout`,
      );
      continue;
    }
    folders.add(folder);
    const code = `import sys, importlib; sys.argv[0] = ${JSON.stringify(name)}; sys.exit(importlib.import_module("${module}").${call}())`;
    commands.push({ name, argv: [program, "-c", code], from });
  }
  if (folders.size === 0) folders.add(product.matching(/^src\/.*\.py$/).length > 0 ? "src" : ".");

  const tests = testFiles.map(
    (file): TestFile => ({
      file,
      runner: "pytest",
      needs: venv ? [`${venv}/bin/pytest`] : ["python3", "pytest"],
      lines: [`tests --junit ${REPORT} ${program} -m pytest --junitxml=${REPORT} ${quote(asOperand(file))}`],
      loadsCode: true,
    }),
  );
  const toolchain = toolchainEnv(process.env.PYTHONUSERBASE || hasUserSite() ? { PYTHONUSERBASE: ".local" } : {}, [
    "PYENV_ROOT",
    "PYENV_VERSION",
  ]);
  // The search path comes before site-packages, so an installed copy cannot run in the checkout's place.
  const own = { PYTHONPATH: [...folders].map(inRoot).join(":"), PYTHONDONTWRITEBYTECODE: "1" };
  return { commands, tests, warnings, env: withSet(toolchain, own) };
}

/** Where `pip install --user` puts packages. */
function hasUserSite(): boolean {
  return (
    globSync(".local/lib/python*/site-packages", { cwd: homedir(), onlyDirectories: true, expandDirectories: false })
      .length > 0
  );
}

function declaredScripts(product: Product): Script[] {
  const manifest = product.manifest("pyproject.toml");
  const tables = {
    ...fieldsOf(manifest, "tool", "poetry", "scripts"),
    ...fieldsOf(manifest, "project", "scripts"),
  };
  const inIni = /^[ \t]*console_scripts[ \t]*=(.*(?:\n(?:[ \t].*)?)*)/m.exec(product.text("setup.cfg"))?.[1] ?? "";
  // setup.py is a program, which init does not run. So only what it spells out is found.
  const inCode = /console_scripts["']?\]?\s*[:=]?(.{0,2000})/s.exec(product.text("setup.py"))?.[1] ?? "";
  const pairs = (text: string, from: string): Script[] =>
    [...text.replace(/^\s*[#;].*/gm, "").matchAll(/(?<![\w.-])([\w.-]+)[ \t]*=[ \t]*([\w.]+[ \t]*:[ \t]*[\w.]+)/g)].map(
      ([, name = "", entry = ""]) => ({ name, entry, from }),
    );
  return [
    ...Object.entries(tables).map(([name, entry]) => ({
      name,
      entry: typeof entry === "string" ? entry : JSON.stringify(entry),
      from: "pyproject.toml",
    })),
    ...pairs(inIni, "setup.cfg"),
    ...pairs(inCode.split(/[\]}]/, 1)[0] ?? "", "setup.py"),
  ];
}

/** The folder from which a module is imported: the one nearest the root that has it. */
function folderOf(product: Product, module: string): string | undefined {
  const path = module.replaceAll(".", "/");
  const folders = [`${path}.py`, `${path}/__init__.py`].flatMap((ending) =>
    product.files
      .filter((file) => file === ending || file.endsWith(`/${ending}`))
      .map((file) => file.slice(0, -ending.length).replace(/\/$/, "") || "."),
  );
  return folders.sort((a, b) => a.length - b.length)[0];
}
