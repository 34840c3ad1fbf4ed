import { entriesOf, git } from "./git.ts";

/** The files and whole folders that git ignores below `dir`, none inside another. */
export async function ignoredEntries(dir: string): Promise<string[]> {
  const listed = entriesOf(
    await git(dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
  );
  const entries: string[] = [];
  // A folder that is not ignored itself, but only all that is in it, is listed together with its content.
  for (const entry of listed.sort()) {
    const last = entries.at(-1);
    if (!last?.endsWith("/") || !entry.startsWith(last)) entries.push(entry);
  }
  return entries.map((entry) => entry.replace(/\/$/, ""));
}
