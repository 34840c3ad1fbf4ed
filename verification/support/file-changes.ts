import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename, join } from "node:path";

/** The text of each file and the target of each link, by absolute path. */
export type Files = Map<string, string>;

/** Of a repository's own files only the branches are read. */
export function filesUnder(paths: string[], skipped: string[], files: Files = new Map()): Files {
  for (const path of paths) {
    if (skipped.includes(path)) continue;
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (entry?.isSymbolicLink()) files.set(path, `-> ${readlinkSync(path)}`);
    else if (entry?.isFile()) files.set(path, readFileSync(path, "latin1"));
    else if (entry?.isDirectory()) {
      const names = basename(path) === ".git" ? ["refs/heads"] : readdirSync(path);
      const inside = names.map((name) => join(path, name));
      filesUnder(inside, skipped, files);
    }
  }
  return files;
}

function isWithin(folder: string, path: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

export interface Changes {
  gone: string[];
  changed: string[];
  added: string[];
}

/** What differs, sorted. One of `wholes` that has gone with all that was in it is named in place of its files. */
export function changesBetween(before: Files, after: Files, wholes: string[]): Changes {
  const vanished = wholes.filter((whole) => !lstatSync(whole, { throwIfNoEntry: false }));
  const gone = [...before.keys()]
    .filter((path) => !after.has(path))
    .map((path) => vanished.find((whole) => isWithin(whole, path)) ?? path);
  return {
    gone: [...new Set(gone)].sort(),
    changed: [...after.keys()].filter((path) => before.has(path) && before.get(path) !== after.get(path)).sort(),
    added: [...after.keys()].filter((path) => !before.has(path)).sort(),
  };
}
