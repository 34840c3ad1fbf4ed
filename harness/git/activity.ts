import { git } from "./git.ts";

/** When a commit was made, in milliseconds. A rebase counts as making it anew. */
export async function committedAt(dir: string, commit: string): Promise<number> {
  // Unlike `git log`, the plumbing command is not changed by settings such as log.showSignature.
  return Number.parseInt(await git(dir, "rev-list", "--timestamp", "--max-count=1", commit, "--"), 10) * 1000;
}
