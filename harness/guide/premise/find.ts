import { lstatSync, readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { codeOf } from "../../model/refusal.ts";

export interface Found {
  files: string[];
  /** What each glob matched. */
  byGlob: Map<string, string[]>;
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
  const ignore = globs.filter((glob) => glob.startsWith("!")).flatMap((glob) => readingsOf(glob.slice(1)));
  const byGlob = new Map<string, string[]>();
  const unreadable = new Set<string>();
  const absent = new Set<string>();
  for (const written of wanted) {
    const isFolder = statSync(join(root, written), { throwIfNoEntry: false })?.isDirectory();
    const walks = readingsOf(isFolder ? posix.join(written, "**") : written).map((glob) => walk(root, glob, ignore));
    byGlob.set(
      written,
      walks.flatMap(({ files }) => files),
    );
    for (const path of walks.flatMap((one) => one.unreadable)) unreadable.add(path);
    const [first] = walks;
    if (first?.absent !== undefined && walks.every((one) => one.absent !== undefined)) absent.add(first.absent);
  }
  return {
    files: [...new Set([...byGlob.values()].flat())].sort(),
    byGlob,
    unreadable: [...unreadable],
    absent: [...absent],
  };
}

/** `app/(auth)/[id]` may be a pattern, or the folders' very names. */
function readingsOf(glob: string): string[] {
  const escaping = (signs: RegExp): string => glob.replace(signs, (sign) => (sign.length > 1 ? sign : `\\${sign}`));
  return [...new Set([glob, escaping(/\\.|[()]/g), escaping(/\\.|[[\]]/g), escaping(/\\.|[()[\]]/g)])];
}

function walk(
  root: string,
  glob: string,
  ignore: string[],
): { files: string[]; unreadable: string[]; absent?: string } {
  const found: ReturnType<typeof walk> = { files: [], unreadable: [] };
  const fits = picomatch(glob, { dot: true, ignore });
  const depth = glob.includes("**") ? Number.POSITIVE_INFINITY : glob.split("/").length;
  const visit = (path: string, isStart: boolean): void => {
    try {
      // A link is followed only where the glob itself names it.
      if (!(isStart ? statSync : lstatSync)(join(root, path)).isDirectory()) {
        if (fits(path)) found.files.push(path);
      } else if (path === "" || path.split("/").length < depth) {
        for (const name of readdirSync(join(root, path))) if (name !== ".git") visit(posix.join(path, name), false);
      }
    } catch (error) {
      if (!isAbsence(error)) found.unreadable.push(path || ".");
      else if (isStart) found.absent = path;
    }
  };
  visit(picomatch.scan(glob, { unescape: true }).base, true);
  return found;
}

export function isAbsence(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "");
}
