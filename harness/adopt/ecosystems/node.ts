import { basename, normalize } from "node:path";
import { quote } from "shlex";
import { plural } from "../../model/words.ts";
import type { Product } from "../product.ts";
import { fieldsOf, textsOf } from "../product.ts";
import type { Command, Found, TestFile } from "./ecosystem.ts";
import { asOperand, REPORT, toolchainEnv } from "./ecosystem.ts";

const NAMED_AS_TEST = /(?:[._-](?:test|spec)|(?:^|\/)test(?:-[^/]*)?)\.[cm]?[jt]sx?$/;
const IN_TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__)\/.*\.[cm]?[jt]s$/;
const CALLS_A_TEST = /\b(?:test|it|describe|suite)(?:\.\w+)?\(\s*["'`]/;

/** By the package that a product depends on: what follows `tests`, up to the file. */
const RUNNERS: Record<string, string> = {
  vitest: `--junit ${REPORT} node_modules/.bin/vitest run --reporter=junit --outputFile=${REPORT}`,
  "jest-junit": `--junit ${REPORT} env JEST_JUNIT_OUTPUT_FILE=${REPORT} node_modules/.bin/jest --reporters=jest-junit --runTestsByPath`,
  mocha: "node_modules/.bin/mocha --reporter tap",
  ava: "node_modules/.bin/ava --tap",
  tap: "node_modules/.bin/tap --reporter=tap --disable-coverage",
  tape: "node_modules/.bin/tape",
};

export function node(product: Product): Found {
  const manifest = product.manifest("package.json");
  const packages = Object.keys({ ...fieldsOf(manifest.dependencies), ...fieldsOf(manifest.devDependencies) });
  const hasBuild = Boolean(fieldsOf(manifest.scripts).build);
  const [name = product.root] = textsOf(manifest.name);
  const bins = typeof manifest.bin === "string" ? { [basename(name)]: manifest.bin } : fieldsOf(manifest.bin);
  const commands = Object.entries(bins).flatMap(([name, path]) =>
    textsOf(path).map((written) => commandOf(product, name, normalize(written), hasBuild)),
  );
  const candidates = product.files
    .filter((file) => NAMED_AS_TEST.test(file) || IN_TEST_FOLDER.test(file))
    .filter((file) => !file.endsWith(".d.ts") && (NAMED_AS_TEST.test(file) || CALLS_A_TEST.test(product.text(file))));
  const tests = candidates.flatMap((file) => testOf(product, file, packages) ?? []);
  if (commands.length + candidates.length === 0) return {};

  const left = candidates.length - tests.length;
  const isInstalled = packages.length === 0 || product.has("node_modules");
  return {
    commands,
    build: hasBuild && commands.length > 0 ? "npm run build" : undefined,
    env: toolchainEnv({ VOLTA_HOME: ".volta" }),
    tests,
    warnings: [
      ...(isInstalled ? [] : ["there is no node_modules; run `npm install` before `verify run`"]),
      ...(left > 0
        ? [
            `left out ${plural(left, "JavaScript test file")} with no known runner that reports TAP or JUnit; Jest needs jest-junit`,
          ]
        : []),
    ],
  };
}

function commandOf(product: Product, name: string, script: string, hasBuild: boolean): Command {
  const isNode = /\bnode\b/.test(product.interpreter(script) ?? "node");
  // A word with neither a dot nor a slash would not be taken for a file.
  const path = isNode && /[./]/.test(script) ? script : `./${script}`;
  return { name, argv: isNode ? ["node", path] : [path], from: "package.json", script, isBuilt: hasBuild };
}

function testOf(product: Product, file: string, packages: readonly string[]): TestFile | undefined {
  const common = { file, loadsCode: true };
  const word = quote(asOperand(file));
  if (/["']node:test["']/.test(product.text(file))) {
    const loader = /\.[cm]?ts$/.test(file) && packages.includes("tsx") ? " --import tsx" : "";
    const lines = [`tests node${loader} --test --test-reporter=tap ${word}`];
    return { ...common, runner: "node:test", needs: ["node"], lines };
  }
  const [known, command] = Object.entries(RUNNERS).find(([name]) => packages.includes(name)) ?? [];
  const runner = known?.replace("-junit", "");
  if (!runner) return undefined;
  return { ...common, runner, needs: ["node", `node_modules/.bin/${runner}`], lines: [`tests ${command} ${word}`] };
}
