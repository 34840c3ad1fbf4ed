// Carries files that git does not bring from the user's tree into a private copy.
import type { Stats } from "node:fs";
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../model/paths.ts";
import { realPathOf } from "../usage/starts.ts";

export interface Entry {
  /** From the root of the walk. */
  path: string;
  stat: Stats;
}

/** Older than any source, so that a build tool takes nothing that was carried for up to date. */
const LONG_AGO = new Date("2000-01-01T00:00:00Z");

/** `path` and all below it, each folder before its content. No link is followed, and what cannot be read is passed over. */
export function* walk(root: string, path: string, skips: (path: string) => boolean): Generator<Entry> {
  if (skips(path)) return;
  let entry: Entry;
  let names: string[];
  try {
    entry = { path, stat: lstatSync(join(root, path)) };
    names = entry.stat.isDirectory() ? readdirSync(join(root, path)) : [];
  } catch {
    return;
  }
  yield entry;
  for (const name of names) yield* walk(root, join(path, name), skips);
}

/** What the copy already has stays. A link into `from` comes to lead into `to`. */
export function carry(from: string, to: string, entries: Iterable<Entry>, { isAged }: { isAged: boolean }): void {
  const folders = new Map<string, boolean>([[".", true]]);
  // At another commit a folder may be a file, or a link through which we would write outside the copy.
  const makeFolder = (path: string): boolean => {
    if (!folders.has(path) && makeFolder(dirname(path))) {
      const there = lstatSync(join(to, path), { throwIfNoEntry: false });
      if (!there) mkdirSync(join(to, path));
      folders.set(path, there?.isDirectory() ?? true);
    }
    return folders.get(path) ?? false;
  };
  for (const { path, stat } of entries) {
    const [source, copy] = [join(from, path), join(to, path)];
    if (!makeFolder(stat.isDirectory() ? path : dirname(path)) || lstatSync(copy, { throwIfNoEntry: false })) continue;
    if (stat.isSymbolicLink()) symlinkSync(aimOf(source, from), copy);
    else if (stat.isFile() && copyReadable(source, copy) && isAged) utimesSync(copy, LONG_AGO, LONG_AGO);
  }
}

function aimOf(link: string, root: string): string {
  const written = resolve(dirname(link), readlinkSync(link));
  const target = isWithin(root, written) ? written : (realPathOf(written) ?? written);
  return isWithin(root, target) ? relative(dirname(link), target) || "." : target;
}

/** A file that the user cannot read is none that their product needs. */
function copyReadable(source: string, copy: string): boolean {
  try {
    copyFileSync(source, copy, constants.COPYFILE_FICLONE);
    return true;
  } catch (error) {
    if (["EACCES", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "")) return false;
    throw error;
  }
}
