import { closeSync, openSync, readSync } from "node:fs";
import { join, relative } from "node:path";
import type { Files } from "../git/tree.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { isAmong, suiteFiles } from "../suite/code.ts";
import { findScripts } from "../suite/entry-points.ts";
import { copiedFiles, linkedFiles, overlookedFiles, suiteDataApart, targetOf } from "./unlisted.ts";

/** With `-p`, `--posix` or `env -i` on this line, bash would not read BASH_ENV. */
const PLAIN_BASH = /^#! ?(?:\S*\/env +(?:-S +)?|\S*\/)bash(?: +-[eux]+)* *\r?\n/;
const SHELL_NAME = /\.(sh|bash)$/;
const head = Buffer.alloc(128);

export function surveyOf(suite: Suite, files: Files): Survey {
  const watched = new Set([...files].flatMap(([path, hash]) => (isWatched(suite.checkout, path, hash) ? path : [])));
  // What a link leads to can be sourced under the link's name.
  const links = [...files].filter(([, hash]) => isLink(hash)).map(([path]) => targetOf(suite.checkout, path));
  for (const path of watched) if (isAmong(links, path)) watched.delete(path);
  // A build is not observed, and any other script may be among its inputs.
  const entryPoints = new Set(findScripts(suite).values());
  const isBuilt = suite.config.build !== undefined;
  for (const path of watched) if (isBuilt && !entryPoints.has(path)) watched.delete(path);

  const own = suiteFiles(suite);
  const ownLinks = [...own]
    .filter(([, hash]) => isLink(hash))
    .map(([path]) => targetOf(suite.checkout, relative(suite.checkout, join(suite.configDir, path))));
  const beyond = new Map([
    ...suiteDataApart(suite, own),
    ...copiedFiles(suite, files),
    ...linkedFiles(suite, files, [...links, ...ownLinks, ...(isBuilt ? [] : entryPoints)]),
    ...overlookedFiles(suite, files),
  ]);
  return { checkout: files, suite: own, beyond, watched };
}

export function isLink(hash: string): boolean {
  return hash.startsWith("120000");
}

/** Whether bash, started on this file, reads BASH_ENV. */
export function isPlainBash(file: string): boolean {
  return PLAIN_BASH.test(startOf(file) ?? "");
}

export function isExecutable(hash: string): boolean {
  return hash.startsWith("100755");
}

function isWatched(root: string, path: string, hash: string): boolean {
  if (!hash.startsWith("100") || !(isExecutable(hash) || SHELL_NAME.test(path))) return false;
  const start = startOf(join(root, path));
  return start !== undefined && (PLAIN_BASH.test(start) || (!isExecutable(hash) && !start.startsWith("#!")));
}

export function startOf(file: string): string | undefined {
  try {
    const fd = openSync(file, "r");
    const start = head.toString("latin1", 0, readSync(fd, head));
    closeSync(fd);
    return start;
  } catch {
    return undefined;
  }
}
