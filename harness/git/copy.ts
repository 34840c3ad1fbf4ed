import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { readTree, type Tree } from "./tree.ts";

export interface CopyOptions {
  /** Copy this commit in place of the working tree. */
  commit?: string;
}

/** The checkout is safe to read whoever owns it: its scripts are about to be run. */
const SETTINGS = `[user]
name = verify
email = verify@example.invalid
[safe]
directory = *
[gc]
auto = 0
[maintenance]
auto = false
`;

/**
 * Makes a private copy of a checkout at `destination`: a standalone repository on `main`, with
 * uncommitted work committed and a bare origin beside it. The checkout is only read. Returns the
 * copy's root, which is below `destination` when the checkout is a folder inside a repository.
 */
export async function makePrivateCopy(
  checkout: string,
  destination: string,
  options: CopyOptions = {},
): Promise<string> {
  const own = await readTree(checkout);
  const tree =
    own.repository && own.commit && own.repository.top !== checkout ? await readTree(own.repository.top) : own;
  const commit = options.commit ?? tree.commit;
  const origin = `${destination}.origin.git`;
  const settings = `${destination}.gitconfig`;
  const inCopy = (...args: string[]): Promise<unknown> => isolatedGit(destination, args, settings);
  mkdirSync(destination, { recursive: true });
  writeFileSync(settings, SETTINGS);

  if (commit) {
    await inCopy("clone", "--quiet", "--no-checkout", "--", tree.root, ".");
    await inCopy("checkout", "--quiet", "-B", "main", commit);
    await inCopy("remote", "remove", "origin");
  } else {
    await inCopy("init", "--quiet", "--initial-branch=main");
  }
  const overlay = options.commit ? [] : commit ? [...tree.uncommitted, ...submodules(tree)] : [...tree.files.keys()];
  if (overlay.length > 0 || !commit) {
    copyFiles(tree.root, destination, overlay);
    await inCopy("add", "--all", "--force");
    await inCopy("commit", "--quiet", "--allow-empty", "--message=Uncommitted work");
  }
  await inCopy("clone", "--quiet", "--bare", "--single-branch", ".", origin);
  await inCopy("remote", "add", "--fetch", "--master", "main", "origin", origin);
  await inCopy("branch", "--quiet", "--set-upstream-to=origin/main");
  return join(destination, relative(tree.root, checkout));
}

function submodules({ files }: Tree): string[] {
  return [...files].filter(([, hash]) => hash.startsWith("160000 ")).map(([path]) => path);
}

function copyFiles(from: string, to: string, paths: readonly string[]): void {
  // All removals come first: a path may have changed from a link or a file into a folder.
  for (const path of paths)
    if (existsSync(`${join(to, dirname(path))}/`)) rmSync(join(to, path), { recursive: true, force: true });
  for (const path of paths) {
    const options = {
      recursive: true,
      verbatimSymlinks: true,
      filter: (source: string) => basename(source) !== ".git",
    };
    try {
      cpSync(join(from, path), join(to, path), options);
    } catch (error) {
      // A deleted file is uncommitted work too.
      if (!["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
  }
}

/** Writes go round simple-git, which will not switch off the user's config: their hooks, templates and signing. */
function isolatedGit(cwd: string, args: string[], settings: string): Promise<unknown> {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: settings };
  return promisify(execFile)("git", args, { cwd, env, maxBuffer: 2 ** 28 });
}
