// Reads what guard.sh and the library noted while a check ran.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { PACKAGE_ROOT } from "../model/package.ts";
import { readBytes } from "../suite/text.ts";
import type { CheckScripts } from "./check-scripts.ts";
import type { ShellScript } from "./shell-script.ts";

export const GUARD_FILE: string = join(PACKAGE_ROOT, "harness/assertions/guard.sh");
const OURS = /\/harness\/(api\/\.\.\/)?(api\/(lib|conditions|assisted)|assertions\/guard)\.sh$/;

/** A line from which something was called. */
export interface Frame {
  file: string;
  script?: ShellScript;
  line: number;
  callee: string;
}

export interface Note {
  kind: string;
  fields: string[];
  errexit: boolean;
  pipefail: boolean;
  isInSubshell: boolean;
  /** The innermost first, and none of the library's own. */
  frames: Frame[];
}

export function readNotes(dir: string, scripts: CheckScripts): Note[] {
  const file = join(dir, "notes");
  const records = existsSync(file) ? readBytes(file).toString().split("\0").slice(0, -1) : [];
  return records.map((record) => {
    const [options = "", depth, cwd = "", functions = "", sources = "", lines = "", kind = "", ...fields] =
      record.split("\u001f");
    const [callees, files, numbers] = [functions, sources, lines].map((list) => list.split("\u001e"));
    const frames = (callees ?? []).flatMap((callee, at): Frame[] => {
      const [source, line] = [files?.[at + 1], Number(numbers?.[at])];
      if (!source || !line || OURS.test(source)) return [];
      const path = resolve(cwd, source);
      return [{ file: path, script: scripts.of(path), line, callee }];
    });
    return {
      kind,
      fields,
      frames,
      errexit: options.includes("e"),
      pipefail: options.endsWith("P"),
      isInSubshell: depth !== "0",
    };
  });
}
