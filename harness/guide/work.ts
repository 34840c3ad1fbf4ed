import { existsSync, realpathSync } from "node:fs";
import { relative } from "node:path";
import { fingerprint, readTree } from "../git/tree.ts";
import { evidenceRoot } from "../model/paths.ts";

/** The files as they are now. Unlike a run's code it includes the ledger, since that has to be committed too. */
export interface Work {
  branch?: string;
  commit?: string;
  /** The content of each uncommitted path, as a hash. */
  changed: Record<string, string>;
  /** Of every file. */
  digest: string;
}

export async function readWork(checkout: string): Promise<Work> {
  const { branch, commit, uncommitted, files } = await readTree(checkout);
  const evidence = existsSync(evidenceRoot()) ? `${relative(checkout, realpathSync(evidenceRoot()))}/` : undefined;
  const isWork = (path: string): boolean => evidence === undefined || !path.startsWith(evidence);
  return {
    branch,
    commit,
    changed: Object.fromEntries(uncommitted.filter(isWork).map((path) => [path, files.get(path) ?? "deleted"])),
    digest: fingerprint(new Map([...files].filter(([path]) => isWork(path)))),
  };
}

export function placeOf({ branch, commit }: Work): string {
  if (!commit) return branch ? `${branch}, before its first commit` : "a plain folder";
  return `${branch ?? "a detached HEAD"} at ${commit.slice(0, 7)}`;
}
