import { lstatSync } from "node:fs";
import { differences } from "../git/tree.ts";

/** When each file's content or mode last changed. Unlike a hash, that also shows an edit that was put back. */
export type Stamps = Map<string, string>;

export function takeStamps(root: string, paths: Iterable<string>): Stamps {
  const stamps: Stamps = new Map();
  for (const path of paths) {
    try {
      const stat = lstatSync(`${root}/${path}`);
      // A folder here is a submodule, whose own time changes with every file that is made in it.
      stamps.set(path, stat.isDirectory() ? "folder" : `${stat.ino} ${stat.ctimeMs} ${stat.size}`);
    } catch {
      stamps.set(path, "gone");
    }
  }
  return stamps;
}

/** The paths that have been touched since. */
export function touchedSince(root: string, before: Stamps): string[] {
  return differences(before, takeStamps(root, before.keys()));
}
