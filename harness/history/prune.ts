import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isOwnFolder, runsFolder } from "../evidence/folder.ts";
import { sealedFolders } from "./runs.ts";

const DAY_MS = 24 * 3600 * 1000;
const RUN_NAME = /^\d{8}T\d{6}Z-\w+-(\d+)(?:\.\d+)?$/;

/** The run folders of a checkout that both limits let go. A run that may still be going is never among them. */
export function oldRuns(
  checkout: string,
  { olderThan = 0, keepLast = 0 }: { olderThan?: number; keepLast?: number },
): string[] {
  const parent = runsFolder(checkout);
  const sealed = sealedFolders(checkout).map(({ dir }) => dir);
  const [kept, ended] = [new Set(sealed.slice(0, keepLast)), new Set(sealed)];
  return (isOwnFolder(parent) ? readdirSync(parent) : []).flatMap((name) => {
    const dir = join(parent, name);
    const pid = Number(RUN_NAME.exec(name)?.[1]);
    const isOver = pid > 0 && (ended.has(dir) || !isAlive(pid));
    return isOver && !kept.has(dir) && statSync(dir).mtimeMs <= Date.now() - olderThan * DAY_MS ? dir : [];
  });
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
