import type { Check, Repo } from "verify-ledger";

export interface StaleClone extends Repo {
  /** The commit that the clone is on. */
  behind: string;
  /** The origin's newer commit. */
  ahead: string;
}

/** `projects/<name>`, whose origin has one more commit, with `news.txt`, that the clone has not heard of. */
export async function cloneBehind(check: Check, name: string): Promise<StaleClone> {
  const clone = await check.repo(`projects/${name}`, { origin: true });
  return { ...clone, ...(await advanceOrigin(clone, { "news.txt": "from upstream\n" })) };
}

/** Gives the origin of a clean, current clone a commit, and leaves the clone as it was. */
export async function advanceOrigin(
  clone: Repo,
  files: Record<string, string>,
): Promise<{ behind: string; ahead: string }> {
  const behind = await clone.head();
  const ahead = await clone.commit(files);
  await clone.git("push", "--quiet", "origin", "main");
  await clone.git("reset", "--quiet", "--hard", behind);
  await clone.git("update-ref", "refs/remotes/origin/main", behind);
  return { behind, ahead };
}
