import { join, relative } from "node:path";
import type { Files } from "../git/tree.ts";
import { hashFolder } from "../git/tree.ts";
import type { Suite } from "../model/suite.ts";
import { ignoredBy, readCheckout } from "../suite/code.ts";
import { filesMatching, hashesOf } from "../usage/changed-files.ts";
import { surveyOf } from "../usage/survey.ts";

/** All that `--watch` looks at, each file with its hash: the inputs of any feature, and the ledger. */
export async function watchedFiles(suite: Suite, outputs: readonly string[]): Promise<Files> {
  const { checkout, configDir, ledgerFile, lockFile, featuresDir, features } = suite;
  const survey = surveyOf(suite, (await readCheckout(suite, outputs)).files);
  const isIgnored = ignoredBy(suite);
  const own = [...survey.suite].map(([path, hash]) => [relative(checkout, join(configDir, path)), hash] as const);
  return new Map([
    ...[...survey.checkout].filter(([path]) => !isIgnored(path)),
    ...own,
    ...survey.beyond,
    ...hashFolder(featuresDir, `${relative(checkout, featuresDir)}/`),
    ...hashesOf(
      checkout,
      [ledgerFile, lockFile].map((file) => relative(checkout, file)),
    ),
    ...features.flatMap(({ uses = [] }) => [...filesMatching(suite, uses, outputs)]),
  ]);
}
