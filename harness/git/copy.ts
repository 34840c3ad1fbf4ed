import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { execa } from "execa";
import { copyTree } from "../model/copy-tree.ts";
import { GitFailure } from "./git.ts";
import { readTree, submodules } from "./tree.ts";

export interface CopyOptions {
  /** Copy this commit in place of the working tree. */
  commit?: string;
}

const IDENTITY = { NAME: "verify", EMAIL: "verify@example.invalid" };
const SETTINGS = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"];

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
  const inCopy = (...args: string[]): Promise<unknown> => isolatedGit(destination, args);
  mkdirSync(destination, { recursive: true });

  if (commit) {
    // The checkout is safe to read whoever owns it: its scripts are about to be run.
    const trusting = `${destination}.gitconfig`;
    writeFileSync(trusting, "[safe]\ndirectory = *\n");
    await isolatedGit(destination, ["clone", "--quiet", "--no-checkout", "--", tree.root, "."], trusting);
    // Of a shallow repository, a clone gets only what its own branches and tags lead to.
    if (existsSync(join(tree.repository?.gitDir ?? "", "shallow")) || existsSync(join(destination, ".git/shallow")))
      await isolatedGit(destination, ["fetch", "--quiet", "--update-shallow", "origin", commit], trusting);
    await inCopy("checkout", "--quiet", "-B", "main", commit);
    await inCopy("remote", "remove", "origin");
    if (options.commit) await fillSubmodules(tree.root, destination);
  } else {
    await inCopy("init", "--quiet", "--initial-branch=main");
  }
  const overlay = options.commit ? [] : commit ? [...tree.uncommitted, ...submodules(tree)] : [...tree.files.keys()];
  if (overlay.length > 0 || !commit) {
    copyFiles(tree.root, destination, overlay);
    await commitInCopy(destination, ".", "Uncommitted work");
  }
  await inCopy("clone", "--quiet", "--bare", "--single-branch", ".", origin);
  await inCopy("remote", "add", "--fetch", "--master", "main", "origin", origin);
  await inCopy("branch", "--quiet", "--set-upstream-to=origin/main");
  const root = join(destination, relative(tree.root, checkout));
  // An older commit may not have the checkout's folder yet.
  mkdirSync(root, { recursive: true });
  return root;
}

/** Commits a path of a private copy, so that a clone of the copy has it too. */
export async function commitInCopy(
  root: string,
  path: string,
  message: string,
  { onlyIfChanged = false } = {},
): Promise<void> {
  await isolatedGit(root, ["--literal-pathspecs", "add", "--all", "--force", "--", path]);
  if (onlyIfChanged && (await isolatedGit(root, ["diff", "--cached", "--name-only"])).stdout === "") return;
  await isolatedGit(root, ["commit", "--quiet", "--allow-empty", "--message", message]);
}

/** Gives each submodule that the user has checked out its files, at the commit that the copy names. */
async function fillSubmodules(source: string, copy: string): Promise<void> {
  const { stdout } = await isolatedGit(copy, ["ls-files", "-z", "--stage"]);
  for (const [, commit = "", path = ""] of stdout.matchAll(/(?:^|\0)160000 (\w+) \d\t([^\0]*)/g)) {
    const [from, to] = [join(source, path), join(copy, path)];
    if (!existsSync(join(from, ".git"))) continue;
    await isolatedGit(to, ["clone", "--quiet", "--no-checkout", "--", from, "."]);
    await isolatedGit(to, ["checkout", "--quiet", "--detach", commit]);
    await fillSubmodules(from, to);
    rmSync(join(to, ".git"), { recursive: true });
  }
}

function copyFiles(from: string, to: string, paths: readonly string[]): void {
  // All removals come first: a path may have changed from a link or a file into a folder.
  for (const path of paths)
    if (existsSync(`${join(to, dirname(path))}/`)) rmSync(join(to, path), { recursive: true, force: true });
  for (const path of paths) {
    try {
      copyTree(join(from, path), join(to, path), { links: "keep", filter: (source) => basename(source) !== ".git" });
    } catch (error) {
      // A deleted file is uncommitted work too.
      if (!["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
  }
}

/** Writes go round simple-git, which will not switch off the user's config: their hooks, templates and signing. */
function isolatedGit(cwd: string, args: string[], config = "/dev/null"): Promise<{ stdout: string }> {
  const identity = Object.entries(IDENTITY).flatMap(([key, value]) => [
    [`GIT_AUTHOR_${key}`, value],
    [`GIT_COMMITTER_${key}`, value],
  ]);
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: config,
    ...Object.fromEntries(identity),
  };
  return execa("git", [...SETTINGS, ...args], { cwd, env, extendEnv: false, stdin: "ignore" }).catch((error) => {
    throw new GitFailure(`a private copy could not be made: ${error.message}`, 1);
  });
}
