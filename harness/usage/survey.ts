import { closeSync, openSync, readSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import type { Files } from "../git/tree.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { suiteFiles } from "../suite/code.ts";
import { findScripts } from "../suite/entry-points.ts";

/** With `-p`, `--posix` or `env -i` on this line, bash would not read BASH_ENV. */
const PLAIN_BASH = /^#! ?(?:\S*\/env +(?:-S +)?|\S*\/)bash(?: +-[eux]+)* *\r?\n/;
const SHELL_NAME = /\.(sh|bash)$/;
const head = Buffer.alloc(128);

export function surveyOf(suite: Suite, files: Files): Survey {
  const watched = new Set([...files].flatMap(([path, hash]) => (isWatched(suite.checkout, path, hash) ? path : [])));
  // What a link leads to can be sourced under the link's name.
  for (const [path, hash] of files) if (hash.startsWith("120000")) watched.delete(targetOf(suite.checkout, path));
  // A build is not observed, and any other script may be among its inputs.
  const entryPoints = suite.config.build === undefined ? undefined : new Set(findScripts(suite).values());
  for (const path of watched) if (entryPoints && !entryPoints.has(path)) watched.delete(path);
  return { checkout: files, suite: suiteFiles(suite), watched };
}

export function isExecutable(hash: string): boolean {
  return hash.startsWith("100755");
}

function isWatched(root: string, path: string, hash: string): boolean {
  if (!hash.startsWith("100") || !(isExecutable(hash) || SHELL_NAME.test(path))) return false;
  try {
    const fd = openSync(join(root, path), "r");
    const start = head.toString("latin1", 0, readSync(fd, head));
    closeSync(fd);
    return PLAIN_BASH.test(start) || (!isExecutable(hash) && !start.startsWith("#!"));
  } catch {
    return false;
  }
}

function targetOf(root: string, link: string): string {
  try {
    return relative(root, realpathSync(join(root, link)));
  } catch {
    return link;
  }
}
