// A snapshot as a check sees it. The check only reads one; under `--update` the harness does the writing.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { CheckEvent } from "../model/check.ts";
import { LIMITS, overLimit } from "../model/limits.ts";
import { readText } from "../suite/text.ts";
import { shortDiff } from "./diff.ts";
import { type Masks, maskPaths, storedLines } from "./stored-text.ts";

/** What the harness leaves in a check's folder, as `SETTINGS_FILE`. */
export interface SnapshotSettings {
  folder: string;
  /** The folder as messages name it. */
  shown: string;
  masks: Masks;
  isUpdate: boolean;
}

export interface SnapshotLook {
  event: Extract<CheckEvent, { type: "snapshot" }>;
  /** Absent when the stored text is the same. */
  miss?: { expected: string; found: string };
  isMissing: boolean;
  isUpdate: boolean;
}

export const SETTINGS_FILE = "snapshots.json";
export const NAME_RULE = "use up to 100 letters, digits, dots, hyphens and underscores, with a letter or digit first";

export function isSnapshotName(name: unknown): name is string {
  return typeof name === "string" && /^[A-Za-z0-9][\w.-]{0,99}$/.test(name);
}

/** Throws when the text or the stored file cannot be compared. `dir` is the check's folder. */
export function lookAtSnapshot(dir: string, name: string, found: string): SnapshotLook {
  if (Buffer.byteLength(found) > LIMITS.snapshotBytes)
    throw new Error(`the text is no snapshot: ${overLimit(LIMITS.snapshotBytes)}`);
  const { folder, shown, masks, isUpdate }: SnapshotSettings = JSON.parse(
    readFileSync(join(dir, SETTINGS_FILE), "utf8"),
  );
  const file = join(folder, `${name}.txt`);
  const text = storedLines(maskPaths(found, masks)).join("\n");
  const stored = existsSync(file) ? storedLines(readText(file).replace(/\r\n?/g, "\n")).join("\n") : undefined;
  const event = { type: "snapshot", name, text, differs: stored !== text } as const;
  const look = { event, isMissing: stored === undefined, isUpdate };
  if (stored === text) return look;
  const expected = `the text of ${shown}/${name}.txt`;
  if (stored === undefined)
    return { ...look, miss: { expected, found: "no such snapshot; `verify run --update` writes it" } };
  return { ...look, miss: { expected: `${expected}, which --update rewrites`, found: shortDiff(stored, text) } };
}
