// git's own detection cannot see an untracked file without writing it into the user's repository.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { textAt } from "./history.ts";
import type { Files } from "./tree.ts";

/** Without a commit it is the working tree. */
interface Version {
  commit?: string;
  files: Files;
}

/** With more pairs of a new and a removed file, only those that are the same byte for byte are found. */
const MOST_PAIRS = 400;

/** Of `paths`, each new file that keeps over half of a removed one, with that one's path. */
export async function findRenames(
  dir: string,
  base: Version,
  change: Version,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const added = paths.filter((path) => change.files.has(path) && !base.files.has(path));
  const removed = [...base.files.keys()].filter((path) => !change.files.has(path));
  const byContent = new Map(removed.map((path) => [base.files.get(path), path]));
  const isFew = added.length > 0 && added.length * removed.length <= MOST_PAIRS;
  const texts = new Map<string, Set<string>>();
  for (const path of isFew ? removed : []) texts.set(path, await phrasesOf(dir, base, path));

  const renames = new Map<string, string>();
  for (const path of added) {
    const text = texts.size > 0 ? await phrasesOf(dir, change, path) : new Set<string>();
    const [likest] = [...texts]
      .map(([old, before]) => ({ old, share: keptShare(before, text) }))
      .filter(({ share }) => share > 0.5)
      .sort((a, b) => b.share - a.share);
    const old = byContent.get(change.files.get(path)) ?? likest?.old;
    if (old !== undefined) renames.set(path, old);
  }
  return renames;
}

/** Each two words that follow one another. Short scripts would be alike by their `#!` line alone. */
async function phrasesOf(dir: string, { commit }: Version, path: string): Promise<Set<string>> {
  const text = await (commit ? textAt(dir, commit, path) : readFile(join(dir, path), "utf8").catch(() => undefined));
  const words = text?.replace(/^#!.*\n/, "").match(/[\p{L}\p{N}_]+/gu) ?? [];
  return new Set(words.map((word, at) => `${words[at - 1]} ${word}`));
}

function keptShare(before: ReadonlySet<string>, after: ReadonlySet<string>): number {
  return [...before].filter((phrase) => after.has(phrase)).length / Math.max(before.size, 1);
}
