import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { entriesOf, git } from "./git.ts";

export interface Repository {
  top: string;
  /** The worktree's own git directory. */
  gitDir: string;
  linked: boolean;
}

export interface Status {
  commit?: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  /** Changed, deleted and untracked files, relative to the folder that was asked about. */
  uncommitted: string[];
}

/** The repository that holds `dir`, if there is one. Every command asks, so it is read from disk and not from git. */
export async function findRepository(dir: string): Promise<Repository | undefined> {
  return repositoryAbove(dir);
}

export function repositoryAbove(dir: string): Repository | undefined {
  const dotGit = join(dir, ".git");
  const pointer =
    statSync(dotGit, { throwIfNoEntry: false })?.isFile() && /^gitdir: (.*)/.exec(readFileSync(dotGit, "utf8"))?.[1];
  const gitDir = pointer ? resolve(dir, pointer) : dotGit;
  if (existsSync(join(gitDir, "HEAD"))) return { top: dir, gitDir, linked: existsSync(join(gitDir, "commondir")) };
  return dirname(dir) === dir ? undefined : repositoryAbove(dirname(dir));
}

/** Where the path is in each kind of `--porcelain=v2` entry. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

export async function readStatus(dir: string, { top }: Repository): Promise<Status> {
  const listing = await git(
    dir,
    "status",
    "--porcelain=v2",
    "--branch",
    "-z",
    "-uall",
    "--no-renames",
    "--ignore-submodules=none",
    "--",
    ".",
  );
  const status: Status = { uncommitted: [] };
  for (const entry of entriesOf(listing)) {
    const fields = entry.split(" ");
    const skipped = FIELDS_BEFORE_PATH[fields[0] ?? ""];
    if (skipped !== undefined) status.uncommitted.push(relative(dir, join(top, fields.slice(skipped).join(" "))));
    else if (fields[1] === "branch.oid" && fields[2] !== "(initial)") status.commit = fields[2];
    else if (fields[1] === "branch.head" && fields[2] !== "(detached)") status.branch = fields[2];
  }
  return { ...status, uncommitted: [...new Set(status.uncommitted)].sort() };
}

export function uncommittedDiff(dir: string): Promise<string> {
  // Unlike `git diff`, the plumbing command never refreshes the index.
  return git(dir, "diff-index", "--patch", "--no-ext-diff", "--no-textconv", "--no-color", "HEAD", "--", ".");
}
