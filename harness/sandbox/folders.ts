import { chmodSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dirSync } from "tmp-promise";
import { codeOf } from "../model/refusal.ts";

/** A new folder in `parent` that only its owner can enter. Whoever owns `parent` removes it. */
export function freshFolder(parent: string, purpose: string): string {
  return dirSync({ tmpdir: parent, template: `${purpose}-XXXXXX`, keep: true }).name;
}

/** Removes a folder of ours, also where a check took away its own write permission. */
export function removeTree(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
  } catch (error) {
    if (!["EACCES", "EPERM", "ENOTEMPTY"].includes(codeOf(error) ?? "")) throw error;
    unlockFolders(dir);
    rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
  }
}

// Only folders: a file may be a hard link to one of the user's git objects.
function unlockFolders(dir: string): void {
  chmodSync(dir, 0o700);
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (entry.isDirectory()) unlockFolders(join(dir, entry.name));
  }
}
