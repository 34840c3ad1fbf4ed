import { diffLines } from "diff";
import { LIMITS } from "../model/limits.ts";
import type { ScriptCommand, ScriptCommands } from "./script-commands.ts";

/** The commands on lines that are new or changed. Indentation is no change. Without `before`, the script is new. */
export function changedCommands(before: string | undefined, { script, counted }: ScriptCommands): ScriptCommand[] {
  const options = { ignoreWhitespace: true, timeout: LIMITS.parseSec * 1000 };
  const parts = before === undefined ? undefined : diffLines(before, script.text, options);
  // Two texts that take that long to align have little in common.
  if (!parts) return counted;
  const isChanged = [false];
  for (const { added, removed, count } of parts) for (let at = 0; at < count && !removed; at++) isChanged.push(added);
  return counted.filter(({ from, to }) => isChanged.slice(from, to + 1).includes(true));
}
