import { mergeBase, resolveCommit } from "../git/history.ts";
import type { Tree } from "../git/tree.ts";
import { Refusal } from "../model/refusal.ts";

/** The two sides of a comparison. Each label is what the user called it. */
export interface Range {
  base: { label: string; commit: string };
  /** Without a commit it is the working tree. */
  change: { label: string; commit?: string };
}

/** Reads `BASE`, `A..B` or `A...B`. As for `git diff`, three dots start from the merge base, and an end that is left out is HEAD. */
export async function readRange({ root, commit }: Tree, written: string): Promise<Range> {
  if (!commit)
    throw new Refusal(`${root} is not tracked in a git repository with a commit, so it has no base to compare with`);
  const [from = "", dots, to, ...rest] = written.split(/(\.{2,})/);
  if (dots === undefined)
    return { base: { label: from, commit: await mergeBase(root, from) }, change: { label: "the working tree" } };
  if (rest.length > 0 || dots.length > 3 || written === dots)
    throw new Refusal(`${JSON.stringify(written)} is no range of commits; give BASE, A..B or A...B`);
  const [a, b] = [from || "HEAD", to || "HEAD"];
  return {
    base: { label: a, commit: await (dots === "..." ? mergeBase(root, a, b) : resolveCommit(root, a)) },
    change: { label: b, commit: await resolveCommit(root, b) },
  };
}

/** An argument that means the same in another clone, and after the branches have moved. */
export function spellRange({ base, change }: Range): string {
  return [base.commit, change.commit].flatMap((commit) => commit?.slice(0, 12) ?? []).join("..");
}
