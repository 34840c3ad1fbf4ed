import { uncommittedDiff } from "../git/repository.ts";
import type { Tree } from "../git/tree.ts";
import { LIMITS } from "../model/limits.ts";
import { excerpt, oneLine } from "../model/words.ts";

/** `code.txt`: which code was driven. Untracked files are named and not shown, since one may be a forgotten secret. */
export async function describeCode(tree: Tree): Promise<string> {
  const diff = tree.commit && tree.uncommitted.length > 0 ? await uncommittedDiff(tree.root) : "";
  return [
    `root ${tree.root}`,
    `branch ${tree.branch ?? (tree.repository ? "(detached)" : "(not a git repository)")}`,
    `commit ${tree.commit ?? "(none)"}`,
    "",
    "# uncommitted paths",
    ...tree.uncommitted.map(oneLine),
    "",
    "# uncommitted diff",
    excerpt(diff, LIMITS.outputBytes),
  ].join("\n");
}
