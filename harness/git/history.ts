import { entriesOf, GitFailure, git } from "./git.ts";
import { findRepository } from "./repository.ts";
import { differences, type Files, type Tree } from "./tree.ts";

/** The commit that `ref` names, if this clone has it. */
export async function findCommit(dir: string, ref: string): Promise<string | undefined> {
  if (!(await findRepository(dir))) throw new GitFailure(`${dir} is not in a git repository, so it has no ${ref}`, 1);
  if (ref === "" || ref.startsWith("-")) return undefined;
  return git(dir, "rev-parse", "--verify", `${ref}^{commit}`).then(
    (answer) => answer.trim(),
    () => undefined,
  );
}

export async function resolveCommit(dir: string, ref: string): Promise<string> {
  const commit = await findCommit(dir, ref);
  if (commit) return commit;
  const way = (await shallowHint(dir)) ?? "name a branch, tag or commit that it has, or fetch it first";
  throw new GitFailure(`${dir} has no commit ${JSON.stringify(ref)}; ${way}`, 1);
}

/** Where `head` parted from `ref`. */
export async function mergeBase(dir: string, ref: string, head = "HEAD"): Promise<string> {
  const base = await commonAncestor(dir, await resolveCommit(dir, ref), await resolveCommit(dir, head));
  if (base) return base;
  const way = (await shallowHint(dir)) ?? "name a ref that this branch started from";
  throw new GitFailure(`${head} and ${ref} share no history in ${dir}; ${way}`, 1);
}

/** Whether `commit` is `head` or one of its ancestors. In a shallow clone a no may be wrong: see `shallowHint`. */
export async function contains(dir: string, head: string, commit: string): Promise<boolean> {
  return (await commonAncestor(dir, head, commit)) === commit;
}

/** What to tell the user of a shallow clone. Nothing is ever fetched for them. */
export async function shallowHint(dir: string): Promise<string | undefined> {
  const isShallow = (await git(dir, "rev-parse", "--is-shallow-repository")).trim() === "true";
  return isShallow ? "this clone is shallow, so deepen it with `git fetch --unshallow` and try again" : undefined;
}

/** The remote-tracking branches by short name, such as `origin/main`, each with its commit. */
export async function remoteBranches(dir: string): Promise<Map<string, string>> {
  const listing = await git(dir, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/remotes/");
  return new Map(listing.split("\n").flatMap((line) => (line ? [line.split(" ") as [string, string]] : [])));
}

/** The files below `dir` in a commit, as `readTree` gives those of the working tree. */
export async function filesAt(dir: string, commit: string): Promise<Files> {
  const entries = entriesOf(await git(dir, "ls-tree", "-r", "-z", commit));
  return new Map(
    entries.map((entry) => {
      const tab = entry.indexOf("\t");
      const [mode, , id] = entry.slice(0, tab).split(" ");
      return [entry.slice(tab + 1), `${mode} ${id}`];
    }),
  );
}

/** The paths that differ between a commit and a tree as it is now, uncommitted work included. */
export async function changedBetween(commit: string, tree: Pick<Tree, "root" | "files">): Promise<string[]> {
  return differences(await filesAt(tree.root, commit), tree.files);
}

async function commonAncestor(dir: string, one: string, other: string): Promise<string | undefined> {
  try {
    return (await git(dir, "merge-base", one, other)).trim();
  } catch (error) {
    if (error instanceof GitFailure && error.status === 1) return undefined;
    throw error;
  }
}

/** The content of a file in a commit, by its path below `dir`. */
export function textAt(dir: string, commit: string, path: string): Promise<string | undefined> {
  return git(dir, "cat-file", "blob", `${commit}:./${path}`).catch(() => undefined);
}

export async function trackedFiles(dir: string): Promise<Set<string>> {
  return new Set(entriesOf(await git(dir, "ls-files", "-z")));
}
