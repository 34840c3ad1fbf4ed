import { writeFileSync } from "node:fs";
import writeAtomically from "write-file-atomic";

interface Options {
  mode?: number;
  fsync?: boolean;
  /** Throws to leave the old file in place. */
  lastCheck?(): void;
}

/**
 * Renames a new file into place, and keeps the old one's mode and any link to it. Left to itself, the library takes a
 * write that a full disk cut short for a whole one.
 */
export function writeWhole(file: string, text: string, { lastCheck, ...options }: Options = {}): void {
  const tmpfileCreated = (draft: string): void => {
    writeFileSync(draft, text);
    lastCheck?.();
  };
  writeAtomically.sync(file, "", { ...options, tmpfileCreated });
}
