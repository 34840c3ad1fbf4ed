import type { Stats } from "node:fs";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "./refusal.ts";

export interface CopyRules {
  /** With "follow" the copy holds no link at all, so no write to it can lead out of it. */
  links: "follow" | "keep";
  /** So that make does not take every file for new. */
  keepsTimes?: boolean;
  filter?(source: string): boolean;
}

/**
 * Copies a file or a folder; what `cpSync` does with links and unreadable folders depends on the Node. Pipes, sockets and
 * devices are left out, and so is a followed link that leads nowhere or back to a folder above it.
 */
export function copyTree(from: string, to: string, { links, keepsTimes, filter }: CopyRules): void {
  const identity = ({ dev, ino }: Stats): string => `${dev}:${ino}`;
  // The copy may lie inside what is copied.
  const made = new Set<string>();
  const copy = (source: string, target: string, above: readonly string[]): void => {
    if (filter && !filter(source)) return;
    const own = fs.lstatSync(source);
    const stat = own.isSymbolicLink() && links === "follow" ? behindLink(source) : own;
    if (!stat || above.includes(identity(stat)) || made.has(identity(stat))) return;
    if (above.length === 0) fs.mkdirSync(dirname(target), { recursive: true });
    const present = fs.lstatSync(target, { throwIfNoEntry: false });
    if (present && identity(present) === identity(stat)) throw new Error(`cannot copy ${source} onto itself`);
    // A link that stands at the target would be written through.
    if (present && !present.isDirectory()) fs.unlinkSync(target);

    if (stat.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), target);
    else if (stat.isFile()) fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
    else if (stat.isDirectory()) {
      const names = fs.readdirSync(source);
      fs.mkdirSync(target, { recursive: true });
      made.add(identity(fs.statSync(target)));
      for (const name of names) copy(join(source, name), join(target, name), [...above, identity(stat)]);
      if (!present?.isDirectory()) fs.chmodSync(target, stat.mode);
    }
    if (keepsTimes && stat.isFile()) fs.utimesSync(target, stat.atime, stat.mtime);
  };
  copy(from, to, []);
}

function behindLink(link: string): Stats | undefined {
  try {
    return fs.statSync(link);
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}
