import { basename } from "node:path";
import { join as shellLine } from "shlex";
import type { ConfigFile } from "../model/config.ts";
import { Refusal } from "../model/refusal.ts";
import { NAME } from "../model/row.ts";
import { plural, someOf } from "../model/words.ts";
import { readAgentFiles } from "../suite/agent-files.ts";
import { agentFileKinds } from "../suite/sources/agent-files.ts";
import type { Command, Found, TestFile } from "./ecosystems/ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/table.ts";
import { homeVariable } from "./home-variable.ts";
import type { Product } from "./product.ts";
import { guessScripts } from "./scripts.ts";

const MOST_TEST_FILES = 500;

/** What a product's own files say of it. Nothing was run to learn it. */
export interface Guess {
  config: ConfigFile;
  commands: Command[];
  scripts: string[];
  tests: TestFile[];
  usesBuildDir: boolean;
  /** A sentence for each guess. */
  reasons: string[];
  warnings: string[];
}

export function guessProduct(product: Product): Guess {
  const found = ECOSYSTEMS.map((ecosystem) => unlessMalformed(() => ecosystem(product)));
  const declared = found.flatMap((one) => one.commands ?? []);
  const commands = firstOfEach(
    declared.filter(({ name }) => NAME.test(name)),
    ({ name }) => name,
  );
  const started = commands.flatMap(({ script }) => script ?? []);
  const scripts = guessScripts(product, [...started, ...found.flatMap((one) => one.chores ?? [])], commands.length > 0);
  const tests = firstOfEach(
    // A line break in a name would end a line of its check.
    found.flatMap((one) => one.tests ?? []).filter(({ file }) => !/\p{Cc}/u.test(file)),
    ({ file }) => file,
  );
  const build = found.flatMap((one) => one.build ?? []).join(" && ");
  const pass = [...new Set(found.flatMap((one) => one.env?.pass ?? []))];
  const set = Object.fromEntries(found.flatMap((one) => Object.entries(one.env?.set ?? {})));
  const variable = homeVariable(
    product.root,
    [...scripts.paths, ...started],
    [basename(product.root), ...scripts.paths.map((path) => basename(path)), ...commands.map(({ name }) => name)],
  );
  const { sources: ofAgents, ...agent } = instructions(product);
  const isUsualBin = scripts.globs.join() === "bin/**";
  const sources = { ...(isUsualBin ? {} : { bin: scripts.globs }), ...ofAgents };
  const env = { ...(pass.length > 0 && { pass }), ...(Object.keys(set).length > 0 && { set }) };

  return {
    config: {
      ...(build && { build }),
      ...(commands.length > 0 && { commands: Object.fromEntries(commands.map(({ name, argv }) => [name, argv])) }),
      ...(variable && { home: { env: variable } }),
      ...(Object.keys(env).length > 0 && { env }),
      ...(Object.keys(sources).length > 0 && { sources }),
      ...agent,
    },
    commands,
    scripts: scripts.paths,
    tests: tests.slice(0, MOST_TEST_FILES),
    usesBuildDir: found.some((one) => one.usesBuildDir),
    reasons: [
      ...commands.map(({ name, argv, from }) => `the command ${name}, from ${from}: ${shellLine(argv)}`),
      ...(scripts.paths.length > 0 ? [`${plural(scripts.paths.length, "script")}: ${someOf(scripts.paths)}`] : []),
      ...(build ? [`the build, which init has not run and \`verify run\` will: ${build}`] : []),
      ...Object.entries(set).map(([name, value]) => `checks get ${name}=${value}`),
      ...(pass.length > 0 ? [`checks get your own ${pass.join(", ")}`] : []),
      ...(variable ? [`the product finds its home through ${variable}`] : []),
      ...(ofAgents
        ? ["its skills, hooks, slash commands and subagents are promises, which only a session proves"]
        : []),
    ],
    warnings: [
      ...found.flatMap((one) => one.warnings ?? []),
      ...declared
        .filter(({ name }) => !NAME.test(name))
        .map(({ name, from }) => `left out the command ${JSON.stringify(name)} of ${from}, whose name no row can have`),
      ...(tests.length > MOST_TEST_FILES
        ? [`only the first ${MOST_TEST_FILES} of ${tests.length} test files get a feature; \`verify new\` adds others`]
        : []),
    ],
  };
}

/** A ledger without the commands of that manifest would look whole, so init stops. */
function unlessMalformed(read: () => Found): Found {
  try {
    return read();
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${error.message}\nMend that file, then run init again.`) : error;
  }
}

function firstOfEach<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}

/** Only a session shows that an agent follows instructions: a drive could do no more than read them. */
function instructions(product: Product): ConfigFile {
  const { files, plugins } = readAgentFiles(product.root);
  const kinds = [
    ...(product.has("AGENTS.md") ? ["agents"] : []),
    ...(files.length > 0 ? agentFileKinds.map(({ name }) => name) : []),
  ];
  return {
    ...(files.length > 0 ? { sources: { agentFiles: true } } : {}),
    ...(plugins.length > 0 ? { agent: { name: "claude", plugins } } : {}),
    ...(kinds.length > 0 ? { proof: Object.fromEntries(kinds.map((kind) => [kind, "session"])) } : {}),
  };
}
