import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync } from "node:fs";
import { join } from "node:path";
import { entriesOf, git } from "./git.ts";
import { findRepository, type Repository, readStatus, type Status } from "./repository.ts";

/** `<mode> <blob id>` by relative path: the same for the same content, committed or not. */
export type Files = Map<string, string>;

/** A folder as it is now, uncommitted work included and ignored files left out. */
export interface Tree extends Status {
  root: string;
  /** Absent for a plain folder, and for one that its enclosing repository ignores. */
  repository?: Repository;
  files: Files;
}

/** A plain folder has no `.gitignore` that we could ask git about. */
const NEVER_CODE = new Set([".git", "node_modules", "__pycache__"]);
const block = Buffer.allocUnsafe(1024 * 1024);

export async function readTree(root: string): Promise<Tree> {
  const repository = await findRepository(root);
  if (!repository) return { root, uncommitted: [], files: hashFolder(root) };
  const [status, index] = await Promise.all([readStatus(root, repository), git(root, "ls-files", "-z", "-s", "-v")]);
  const files: Files = new Map();
  const uncommitted = new Set(status.uncommitted);
  for (const entry of entriesOf(index)) {
    const tab = entry.indexOf("\t");
    const [tag, mode, id] = entry.slice(0, tab).split(" ");
    const path = entry.slice(tab + 1);
    files.set(path, `${mode} ${id}`);
    // git status says nothing of a file marked assume-unchanged or skip-worktree.
    if (tag !== "H" && (hashFile(join(root, path)) ?? files.get(path)) !== files.get(path)) uncommitted.add(path);
  }
  for (const path of uncommitted) {
    const hash = hashFile(join(root, path));
    if (hash) files.set(path, hash);
    else files.delete(path);
  }
  if (files.size === 0 && repository.top !== root) return { root, uncommitted: [], files: hashFolder(root) };
  return { root, repository, ...status, uncommitted: [...uncommitted].sort(), files };
}

/** Every file below `dir`, which need not exist. */
export function hashFolder(dir: string, prefix = "", files: Files = new Map()): Files {
  for (const entry of orNothing(() => readdirSync(dir, { withFileTypes: true })) ?? []) {
    if (NEVER_CODE.has(entry.name)) continue;
    const path = join(dir, entry.name);
    if (entry.isDirectory()) hashFolder(path, `${prefix}${entry.name}/`, files);
    const hash = entry.isDirectory() ? undefined : hashFile(path);
    if (hash) files.set(prefix + entry.name, hash);
  }
  return files;
}

/** As git would name it. A folder here is a submodule or a nested repository. */
export function hashFile(path: string): string | undefined {
  return orNothing(() => {
    const stat = lstatSync(path);
    if (stat.isDirectory()) return `160000 ${fingerprint(hashFolder(path))}`;
    const hash = createHash("sha1").update(`blob ${stat.size}\0`);
    if (stat.isSymbolicLink()) return `120000 ${hash.update(readlinkSync(path, "buffer")).digest("hex")}`;
    if (!stat.isFile()) return undefined;
    const fd = openSync(path, "r");
    for (let length = readSync(fd, block); length > 0; length = readSync(fd, block))
      hash.update(block.subarray(0, length));
    closeSync(fd);
    return `${stat.mode & 0o100 ? "100755" : "100644"} ${hash.digest("hex")}`;
  });
}

export function fingerprint(files: Files): string {
  const lines = [...files].map(([path, hash]) => `${path}\0${hash}\n`).sort();
  return createHash("sha256").update(lines.join("")).digest("hex");
}

/** The paths that were added, removed or changed. */
export function differences(before: Files, after: Files): string[] {
  const paths = new Set([...before.keys(), ...after.keys()]);
  return [...paths].filter((path) => before.get(path) !== after.get(path)).sort();
}

/** What is absent or unreadable cannot have been driven. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function submodules({ files }: Tree): string[] {
  return [...files].filter(([, hash]) => hash.startsWith("160000 ")).map(([path]) => path);
}
