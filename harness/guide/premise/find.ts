import { lstatSync, readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { codeOf } from "../../model/refusal.ts";

export interface Found {
  files: string[];
  unreadable: string[];
  /** The folders and files that a glob spells out, and that are not there. */
  absent: string[];
}

/**
 * Every file on disk that the globs match, and the folders that could not be read. A glob library
 * passes over such a folder in silence, and "none found" would then be taken for "there are none".
 */
export function findFiles(root: string, globs: readonly string[]): Found {
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map((glob) => posix.normalize(glob));
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const files = new Set<string>();
  const unreadable = new Set<string>();
  const absent = new Set<string>();
  for (const written of wanted) {
    const isFolder = statSync(join(root, written), { throwIfNoEntry: false })?.isDirectory();
    const glob = isFolder ? posix.join(written, "**") : written;
    const fits = picomatch(glob, { dot: true, ignore });
    const depth = glob.includes("**") ? Number.POSITIVE_INFINITY : glob.split("/").length;
    const visit = (path: string, isStart: boolean): void => {
      try {
        // A link is followed only where the glob itself names it.
        if (!(isStart ? statSync : lstatSync)(join(root, path)).isDirectory()) {
          if (fits(path)) files.add(path);
        } else if (path === "" || path.split("/").length < depth) {
          for (const name of readdirSync(join(root, path))) if (name !== ".git") visit(posix.join(path, name), false);
        }
      } catch (error) {
        if (!isAbsence(error)) unreadable.add(path || ".");
        else if (isStart) absent.add(path);
      }
    };
    visit(picomatch.scan(glob, { unescape: true }).base, true);
  }
  return { files: [...files].sort(), unreadable: [...unreadable], absent: [...absent] };
}

export function isAbsence(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "");
}
