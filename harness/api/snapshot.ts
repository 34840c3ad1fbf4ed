import { inspect } from "node:util";
import { isSnapshotName, lookAtSnapshot, NAME_RULE, type SnapshotLook } from "../assertions/snapshot.ts";
import { show } from "./conditions.ts";
import { unwatched } from "./file-use.ts";
import { AssertionLost } from "./stops.ts";

const WHOLE = { depth: null, maxArrayLength: null, maxStringLength: null, sorted: true, compact: false };

export function requireSnapshotName(name: unknown): void {
  if (!isSnapshotName(name)) throw new AssertionLost(`${show(name)} cannot name a snapshot`, NAME_RULE);
}

/** A value that is no text is stored as Node prints it, in full. */
export function compareWithSnapshot(dir: string, name: string, value: unknown): SnapshotLook {
  return unwatched(() => lookAtSnapshot(dir, name, typeof value === "string" ? value : inspect(value, WHOLE)));
}
