import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface RepoOptions {
  /** The files of the first commit, by relative path. By default, a README. */
  files?: Record<string, string>;
  /** Also make a bare repository, push `main` to it, and call it `origin`. */
  origin?: boolean;
}

/** A git repository or worktree, for a fixture or for reading what the product did to it. */
export interface Repo {
  dir: string;
  /** The bare origin, where one was asked for. */
  origin?: string;
  /** Returns what git printed, less the final newline. A failure stops the check. */
  git(...args: string[]): Promise<string>;
  /** Writes and commits the files, and returns the commit. */
  commit(files: Record<string, string>, message?: string): Promise<string>;
  head(ref?: string): Promise<string>;
}

export type GitIn = (dir: string, ...args: string[]) => Promise<string>;

export function openRepo(git: GitIn, dir: string): Repo {
  const head = (ref = "HEAD"): Promise<string> => git(dir, "rev-parse", "--verify", ref);
  return {
    dir,
    head,
    git: (...args) => git(dir, ...args),
    async commit(files, message = `Write ${Object.keys(files).join(", ")}`) {
      for (const [path, text] of Object.entries(files)) writeText(join(dir, path), text);
      await git(dir, "add", "--", ...Object.keys(files));
      await git(dir, "commit", "--quiet", "--allow-empty", "--message", message);
      return head();
    },
  };
}

export async function makeRepo(
  git: GitIn,
  dir: string,
  origin: string | undefined,
  files?: RepoOptions["files"],
): Promise<Repo> {
  mkdirSync(dir, { recursive: true });
  const repo = openRepo(git, dir);
  await repo.git("init", "--quiet", "--initial-branch=main");
  await repo.commit(files ?? { "README.md": "# Fixture\n" }, "Start");
  if (!origin) return repo;
  await repo.git("clone", "--quiet", "--bare", ".", origin);
  await repo.git("remote", "add", "--fetch", "--master", "main", "origin", origin);
  await repo.git("branch", "--quiet", "--set-upstream-to=origin/main");
  return { ...repo, origin };
}

export function writeText(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}
