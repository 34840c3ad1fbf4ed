// What differs between the two sides in the product, as against the suite.
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { filesAt } from "../git/history.ts";
import { findRenames } from "../git/renames.ts";
import { differences, readTree } from "../git/tree.ts";
import { CONFIG_FILE, isWithin } from "../model/paths.ts";
import { splitSource } from "../model/row.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { isAmong, suiteFiles } from "../suite/code.ts";

import { findScripts } from "../suite/entry-points.ts";
import { contentOf, isProgram } from "../usage/scripts.ts";
import type { Challenge, Copies } from "./copies.ts";
import type { IgnoredFiles } from "./ignored.ts";
import type { Range } from "./range.ts";
import { type Fixtures, standsInCopy, suitePlaces } from "./stand-suite.ts";

export interface ProductChange {
  /** From the checkout, so a file of the same repository outside it starts with `..`. */
  changed: string[];
  /** Those that the base lacks. */
  added: string[];
  removed: string[];
  /** For each added file that was only renamed, more or less, its path on the base. */
  renamed: Map<string, string>;
  /** New data files that only the checks name. They are today's suite too. */
  fixtures: Fixtures;
  /** The suite's own files that differ between the sides, from the config's folder. No copy has them as they were. */
  ofSuite: string[];
  /** The checks and traces of the base that the change edits or removes, from the checkout. */
  editedChecks: string[];
  /** Not one file differs. */
  isEmpty: boolean;
  /** The change is a commit, and has a suite that is not today's. */
  hasOtherSuite: boolean;
}

export async function readProductChange(
  { suite, tree, ledger }: Challenge,
  copies: Copies,
  { base, change }: Range,
  outputs: readonly string[],
): Promise<ProductChange> {
  const { top } = copies.ignored;
  const today = (await readTree(top)).files;
  const records = [suite.ledgerFile, suite.lockFile].map((file) => relative(top, file));
  // The doctor's list leaves out our own evidence, and also the ledger and the lock.
  const working =
    top === tree.root ? new Map([...tree.files, ...[...today].filter(([path]) => records.includes(path))]) : today;
  const now = change.commit ? await filesAt(top, change.commit) : working;
  const then = await filesAt(top, base.commit);
  const places = suitePlaces(suite, top);
  const fromCheckout = (path: string): string => relative(suite.checkout, join(top, path));
  const all = differences(then, now).filter((path) => !isAmong(outputs, fromCheckout(path)));
  const differing = all.filter((path) => !isAmong(places, path));

  const promised = new Set(ledger.rows.map(({ source }) => splitSource(source).target.replace(/#.*/, "")));
  const isNewData = (path: string): boolean =>
    !then.has(path) && !isProgram(path, now.get(path) ?? "") && !promised.has(fromCheckout(path));
  const data = new Set(differing.filter(isNewData));
  const ofChecks = data.size > 0 ? [...suiteFiles(suite).keys()].map((path) => join(suite.configDir, path)) : [];
  const isCheck = (file: string): boolean => isWithin(suite.checksDir, file) || isWithin(suite.tracesDir, file);
  const named = namedIn(ofChecks.filter(isCheck), [...data]);
  const from = change.commit && named.size > 0 ? (await copies.copy(change.commit)).top : top;
  // A page that speaks of a file does not use it.
  const product = [...now.keys()].filter((path) => !isAmong(places, path) && !named.has(path) && !path.endsWith(".md"));
  const used = namedIn(
    // The config's `build` may make something of it.
    [...product.map((path) => join(from, path)), ...(suite.config.build ? [join(suite.configDir, CONFIG_FILE)] : [])],
    [...named],
  );
  const fixtures = new Set([...named].filter((path) => !used.has(path)));

  const changed = differing.filter((path) => !fixtures.has(path));
  const added = changed.filter((path) => !then.has(path));
  const ofSuite = all.filter((path) => isAmong(places, path));
  const renames = await findRenames(top, { ...base, files: then }, { ...change, files: now }, added);
  return {
    changed: changed.map(fromCheckout),
    added: added.map(fromCheckout),
    removed: changed.filter((path) => !now.has(path)).map(fromCheckout),
    renamed: new Map([...renames].map(([path, old]) => [fromCheckout(path), fromCheckout(old)])),
    editedChecks: ofSuite.filter((path) => then.has(path) && isCheck(join(top, path))).map(fromCheckout),
    fixtures: { from, paths: [...fixtures] },
    ofSuite: ofSuite.map((path) => relative(suite.configDir, join(top, path))),
    isEmpty: differing.length + ofSuite.length === 0,
    hasOtherSuite: differences(now, today).some((path) => isAmong(places, path) && now.has(path)),
  };
}

/** Of `paths`, those whose name or whose folder's name one of the files holds as a word. */
function namedIn(files: readonly string[], paths: readonly string[]): Set<string> {
  const named = new Set<string>();
  for (const file of files) {
    if (named.size === paths.length) break;
    const text = contentOf(file)?.toString() ?? "";
    const words = new Set(text.split(/[^\p{L}\p{N}_.-]+/u));
    const holds = (name: string): boolean =>
      name !== "." && (name.includes(" ") ? text.includes(name) : words.has(name));
    for (const path of paths) if (holds(basename(path)) || holds(basename(dirname(path)))) named.add(path);
  }
  return named;
}

/** Without a build, the base's form of an entry point that git ignores cannot be had. Gives each one's file, by name. */
export function ignoredEntryPoints(suite: Suite, { top, names }: IgnoredFiles): Map<string, string> {
  if (suite.config.build !== undefined) return new Map();
  const isIgnored = (path: string): boolean => isAmong(names, relative(top, resolve(suite.checkout, path)));
  const found = new Map([...findScripts(suite)].filter(([, path]) => isIgnored(path)));
  for (const [name, argv] of Object.entries(suite.config.commands)) {
    const files = argv
      .map((word) => word.replace("${VERIFY_ROOT}", "."))
      .filter((word) => /[./]/.test(word) && isWithin(top, resolve(suite.checkout, word)))
      .filter((word) => existsSync(resolve(suite.checkout, word)));
    // An ignored interpreter may run a file that git has.
    if (files.every(isIgnored) && files[0]) found.set(name, files[0]);
  }
  return found;
}

/** A suite outside the repository cannot stand in a copy, so a relative path in its check leads to the user's own tree. */
export function wayToOwnTree(suite: Suite, top: string, { file }: Feature): string | undefined {
  if (standsInCopy(suite, top) || isWithin(top, file)) return undefined;
  const ways =
    contentOf(file)
      ?.toString()
      .match(/(?:\.\.\/)+[^"'`\n]*/g) ?? [];
  return ways.find((way) => isWithin(suite.checkout, resolve(dirname(file), way)));
}
