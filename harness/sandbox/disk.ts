import { existsSync, statfsSync } from "node:fs";

const LEAST_FREE_BYTES = 64 * 1024;

export function isFull(dir: string): boolean {
  if (!existsSync(dir)) return false;
  const { blocks, bavail, bfree, bsize, files, ffree } = statfsSync(dir);
  const free = process.getuid?.() === 0 ? bfree : bavail;
  return (blocks > 0 && free * bsize < LEAST_FREE_BYTES) || (files > 0 && ffree === 0);
}
