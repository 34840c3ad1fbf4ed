// Test suites write beside their own files, and the checkout is the user's. So they get a copy.
import { existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { borrowHistory } from "../git/borrow.ts";
import { ignoredEntries } from "../git/ignored.ts";
import { repositoryAbove } from "../git/repository.ts";
import { copyTree } from "../model/copy-tree.ts";
import { LIMITS } from "../model/limits.ts";
import { isWithin } from "../model/paths.ts";
import { Refusal } from "../model/refusal.ts";

/** Past either, a folder that git ignores is linked. Such a one holds dependencies, or a compiler's cache. */
const SMALL = { files: 300, bytes: 20 * 1024 * 1024 };

/** Makes the copy in `folder`, and returns its root. */
export async function makeWritableCopy(root: string, folder: string): Promise<string> {
  const top = repositoryAbove(root)?.top;
  const copyOf = (path: string): string => join(folder, basename(top ?? root) || "root", relative(top ?? root, path));
  const [ignored] = top
    ? await Promise.all([ignoredEntries(root), borrowHistory(top, copyOf(top))])
    : [["node_modules"]];
  const linked = new Set(ignored.map((path) => join(root, path)).filter((path) => existsSync(path) && isLarge(path)));
  // The temp folder may lie in the checkout.
  const isLinked = (path: string): boolean => linked.has(path) || (path !== root && isWithin(path, folder));

  const links: string[] = [];
  let files = 0;
  const filter = (path: string): boolean => {
    if (++files > LIMITS.copiedFiles)
      throw new Refusal(`the checkout has over ${LIMITS.copiedFiles} files that git does not ignore, too many to copy`);
    if (isLinked(path)) links.push(path);
    return !isLinked(path) && path !== join(root, ".git");
  };
  copyTree(root, copyOf(root), { links: "keep", keepsTimes: true, filter });
  // A package of a larger repository finds its dependencies, and its neighbours, above it.
  for (let inner = root; top && inner !== top; inner = dirname(inner)) {
    const beside = readdirSync(dirname(inner)).map((name) => join(dirname(inner), name));
    links.push(...beside.filter((path) => path !== inner && path !== join(top, ".git")));
  }
  for (const path of links) {
    mkdirSync(dirname(copyOf(path)), { recursive: true });
    symlinkSync(path, copyOf(path));
  }
  return copyOf(root);
}

function isLarge(path: string): boolean {
  const found = [path];
  let bytes = 0;
  for (const one of found) {
    const stat = lstatSync(one);
    bytes += stat.size;
    if (stat.isDirectory()) for (const name of readdirSync(one)) found.push(join(one, name));
    if (found.length > SMALL.files || bytes > SMALL.bytes) return true;
  }
  return false;
}
