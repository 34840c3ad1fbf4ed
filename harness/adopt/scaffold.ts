import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readLedger } from "../ledger/ledger.ts";
import { EMPTY_LEDGER } from "../ledger/table.ts";
import type { Suite } from "../model/suite.ts";
import type { SuiteTemplate } from "../model/template.ts";
import type { Source } from "../model/verdict.ts";
import { oneLine, plural, someOf } from "../model/words.ts";
import { findProgram, unmetNeed } from "../sandbox/needs.ts";
import { firstSession } from "./first-session.ts";
import type { Guess } from "./guess.ts";
import { guessProduct } from "./guess.ts";
import { guideFor } from "./guide.ts";
import { Product } from "./product.ts";
import { guessSources } from "./sources.ts";
import { guessSubcommands } from "./subcommands.ts";
import type { TestFeature } from "./test-features.ts";
import { planFeatures, writeFeature } from "./test-features.ts";

export const USUAL_FOLDER = "verify";
/** Owns the rows of a new suite. */
export const FIRST_REF = "docs/gaps.md#not-driven-yet";
const FIX = `\`verify check --fix --ref '${FIRST_REF}'\``;

const GAPS = `# Gaps

Each row of \`behaviors.tsv\` that is not proven points to an issue, or to a heading here.

## Not driven yet

No recorded check has earned this row. \`verify status\` says what would prove it.
`;

/** A suite made from what the checkout's files say: its rows, and a feature for each test file. */
export function guessedSuite(checkout: string, suite: string, signal: AbortSignal): SuiteTemplate {
  const product = new Product(checkout, suite);
  const guess = guessProduct(product);
  const needs = [...new Set(guess.tests.flatMap((test) => test.needs))];
  const told: string[] = [];
  let isPending = false;
  return {
    folder: suite,
    ref: FIRST_REF,
    config: () => ({ ...guess.config, ...(guess.usesBuildDir && { confine: { write: [product.buildDir] } }) }),
    write(dir) {
      for (const folder of ["features", "verification", "docs"]) mkdirSync(join(dir, folder), { recursive: true });
      writeFileSync(join(dir, "behaviors.tsv"), EMPTY_LEDGER);
      writeFileSync(join(dir, "docs/gaps.md"), GAPS);
      const session = guess.config.sources?.agentFiles ? firstSession(checkout, FIRST_REF) : "";
      const facts = {
        ref: FIRST_REF,
        session,
        needs,
        testFeatures: guess.tests.length,
        hasBuild: "build" in guess.config,
      };
      writeFileSync(join(dir, "README.md"), guideFor(facts));
      if (guess.usesBuildDir) writeFileSync(join(dir, ".gitignore"), "\n/.build\n", { flag: "a" });
    },
    async complete(load) {
      const first = await load(guess.config.sources);
      const asked = await guessSubcommands(product, guess, first, FIX, signal);
      const { sources, reasons } = guessSources(product, guess, asked, first);
      const reload = async (): Promise<Suite> => ({ ...(await load(sources)), helps: asked.helps });
      const bare = await reload();
      const { holes, lenient } = readLedger(bare);
      const rows = [...holes.withoutRow, ...lenient.withoutRow];
      const features = planFeatures(guess.tests, rows, (file) => product.text(file));
      for (const feature of features) writeFeature(bare.dir, feature);
      const unmet = unmetNeed(needs, checkout, (name) => findProgram(name) !== undefined);
      told.push(
        ...[...guess.reasons, ...asked.reasons, ...reasons, ...testReasons(features)].map(
          (reason) => `guess - ${reason}`,
        ),
        ...[...guess.warnings, ...asked.warnings, ...nothingFound(guess, rows)].map((warning) => `warn - ${warning}`),
        ...(unmet ? [`warn - tests will be skipped until you install their runner: ${unmet.reason}`] : []),
      );
      isPending = asked.pending.length > 0;
      return { loaded: await reload(), sources: isPending ? { ...sources, subcommands: asked.pending } : sources };
    },
    notes: () => [
      ...told.map(oneLine),
      ...(isPending ? [`First: ${FIX}, for the rows of the subcommands.`] : []),
      guess.tests.length > 0
        ? `Next: \`verify run\`, then \`verify record\`. ${join(suite, "README.md")} has the rest.`
        : `Next: \`verify doctor\`, then ${join(suite, "README.md")} shows how to prove a first row.`,
    ],
  };
}

function testReasons(features: readonly TestFeature[]): string[] {
  return [
    ...[...new Set(features.map(({ test }) => test.runner))].map((runner) => {
      const files = features.filter(({ test }) => test.runner === runner).map(({ test }) => test.file);
      return `${plural(files.length, "test file")} for ${runner}, each with a feature: ${someOf(files, 3)}`;
    }),
    ...features
      .filter(({ rows }) => rows.length > 0)
      .map(({ test, rows }) => `${test.file} tests ${rows.join(", ")}, by its name`),
  ];
}

function nothingFound({ commands, scripts, tests, config }: Guess, rows: readonly Source[]): string[] {
  const isForAgents = config.proof !== undefined && rows.length > 0;
  if (isForAgents) return [];
  const noCommand = `found no command${rows.length === 0 ? " and no other promise" : ""}; name your program in the config, as in "commands": { "tool": ["node", "cli.js"] }, then ${FIX}`;
  return [
    ...(commands.length + scripts.length === 0 ? [noCommand] : []),
    ...(tests.length === 0 ? ["found no tests that it can count; `verify new NAME` starts a check"] : []),
  ];
}
