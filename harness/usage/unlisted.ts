// The files that checks depend on, and that git's list of the checkout lacks or has wrong.

import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative } from "node:path";
import type { Files } from "../git/tree.ts";
import { hashFile, hashFolder } from "../git/tree.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { evidenceRoot, isWithin } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import { readBytes } from "../suite/text.ts";

/** A linked folder with more entries than this is too slow to hash at every command, and is left to `uses`. */
const MOST_LINKED_ENTRIES = 5000;

/** What the links lead to, where git does not list it. A folder in the checkout is one that git was told to ignore. */
export function linkedFiles({ checkout }: Suite, listed: Files, targets: readonly string[]): Files {
  const files: Files = new Map();
  for (const path of targets.filter((target) => !listed.has(target))) {
    const target = join(checkout, path);
    const isApart = !isWithin(checkout, target) && !isWithin(target, checkout) && basename(target) !== "node_modules";
    if (!isFolder(target) || (isApart && isSmall(target))) addHashes(files, checkout, path);
  }
  return files;
}

/** What the config copies into every home. */
export function copiedFiles({ checkout, config }: Suite, listed: Files): Files {
  const files: Files = new Map();
  for (const name of config.home.copy) addHashes(files, checkout, relative(checkout, join(checkout, name)));
  return new Map([...files].filter(([path]) => !listed.has(path)));
}

/**
 * git can be set to overlook a mode, a line ending or an edit that keeps the size and the time, and bash overlooks none.
 * Nor does git tell a submodule that is checked out from one that is not.
 */
export function overlookedFiles({ checkout }: Suite, listed: Files): Files {
  const files: Files = new Map();
  for (const [path, hash] of listed) {
    const file = `${checkout}/${path}`;
    const stat = lstatSync(file, { throwIfNoEntry: false });
    const isScript = stat?.isFile() && (stat.mode & 0o100 || hash.startsWith("100755") || /\.(sh|bash)$/.test(path));
    const isMissing = !stat || (stat.isDirectory() && readdirSync(file).length === 0);
    const real = isScript ? hashFile(file) : isMissing ? undefined : hash;
    if (real !== hash) files.set(path, real ?? "absent");
  }
  return files;
}

/** The fixtures of a suite that is kept outside its checkout: its folders that are none of ours, and the files it names. */
export function suiteDataApart(suite: Suite, own: Files): Files {
  const { dir, checkout, configDir, featuresDir, checksDir, tracesDir, standInsDir, ledgerFile, lockFile } = suite;
  const files: Files = new Map();
  if (isWithin(checkout, dir) || dir === PACKAGE_ROOT || !existsSync(dir)) return files;
  const taken = [checkout, evidenceRoot(), tmpdir()].filter((path) => path !== dir && isWithin(dir, path));
  const ours = [featuresDir, checksDir, tracesDir, standInsDir, ledgerFile, lockFile, ...taken];
  const names = readdirSync(dir).filter(
    (name) => !ours.some((path) => isWithin(join(dir, name), path)) && !own.has(relative(configDir, join(dir, name))),
  );
  const isFixtures = (name: string): boolean => isFolder(join(dir, name)) && !name.startsWith(".");
  // Any other may be a log or a report that was left there.
  const texts = names.every(isFixtures) ? [] : [...own.keys()].map((path) => bytesOf(join(configDir, path)));
  for (const name of names.filter((one) => one !== "node_modules" && one !== ".git"))
    if (isFixtures(name) || texts.some((text) => text.includes(name)))
      addHashes(files, checkout, relative(checkout, join(dir, name)));
  return files;
}

/** Where a link leads, from the checkout. */
export function targetOf(checkout: string, link: string): string {
  try {
    return relative(checkout, realpathSync(join(checkout, link)));
  } catch {
    return link;
  }
}

function addHashes(files: Files, checkout: string, path: string): void {
  const target = join(checkout, targetOf(checkout, path));
  const hash = isFolder(target) ? undefined : hashFile(target);
  if (hash) files.set(path, hash);
  else hashFolder(target, `${path}/`, files);
}

function isFolder(path: string): boolean {
  return existsSync(`${path}/`);
}

function isSmall(root: string): boolean {
  const folders = [root];
  let entries = 0;
  try {
    for (const folder of folders) {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        if (++entries > MOST_LINKED_ENTRIES) return false;
        if (entry.isDirectory() && ![".git", "node_modules"].includes(entry.name))
          folders.push(join(folder, entry.name));
      }
    }
  } catch {
    return false;
  }
  return true;
}

function bytesOf(file: string): Buffer {
  try {
    return readBytes(file);
  } catch {
    return Buffer.alloc(0);
  }
}
