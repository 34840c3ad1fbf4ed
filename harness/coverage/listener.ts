// Hears what cover.sh notes while one check runs.
import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync, readFileSync, readSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../model/package.ts";
import { HOOK_FILE, HOOK_LINK } from "../usage/hook.ts";

export interface CommandNote {
  /** `stopped`: the command in `text` ended the measurement of its process. `old`: bash has the version in `text`. */
  kind: "ran" | "stopped" | "old";
  /** As bash has it, which may be a relative path. */
  file: string;
  /** For such a path, and for a `source`: the folder that the process is in, and the one in which it started. */
  folders: string[];
  line: number;
  isInSubshell: boolean;
  /** The start of the command, as bash prints it. */
  text: string;
  /** The text may be that of an earlier command. */
  mayBeStale: boolean;
  /** The function that it is in, if that was called since the text was first given. */
  called: string;
}

/** A pipe holds some hundred notes, which takes bash longer than this to write. To wake for each note costs more. */
const POLL_MS = 20;
const MOST_NOTES = 500_000;
const COVER_FILE = join(PACKAGE_ROOT, "harness/coverage/cover.sh");
const chunk = Buffer.allocUnsafe(64 * 1024);

/** Call it once the check's hook is installed. The function that it returns gives undefined when notes were lost. */
export function listenToCommands(dir: string): () => CommandNote[] | undefined {
  const [hook, pipe] = [join(dir, HOOK_LINK), join(dir, "commands")];
  rmSync(hook);
  writeFileSync(hook, readFileSync(COVER_FILE, "utf8") + readFileSync(HOOK_FILE, "utf8"));
  execFileSync("mkfifo", [pipe]);
  const descriptor = openSync(pipe, constants.O_RDWR | constants.O_NONBLOCK);
  const records = new Set<string>();
  let pending = "";
  const read = (): void => {
    for (
      let length = readWaiting(descriptor);
      length > 0;
      length = length < chunk.length / 2 ? 0 : readWaiting(descriptor)
    ) {
      const pieces = (pending + chunk.toString("latin1", 0, length)).split("\0");
      pending = pieces.pop() ?? "";
      // A slice would keep its whole chunk alive; a copy does not.
      for (const piece of pieces)
        if (records.size < MOST_NOTES && !records.has(piece))
          records.add(Buffer.from(piece, "latin1").toString("latin1"));
    }
  };
  const timer = setInterval(read, POLL_MS).unref();
  return () => {
    clearInterval(timer);
    read();
    rmSync(pipe, { force: true });
    closeSync(descriptor);
    return records.size < MOST_NOTES ? [...records].map(parseNote) : undefined;
  };
}

function readWaiting(descriptor: number): number {
  try {
    return readSync(descriptor, chunk);
  } catch {
    return 0;
  }
}

function parseNote(record: string): CommandNote {
  const [head = "", line, depth, file = "", now = "", first = "", ...rest] = Buffer.from(record, "latin1")
    .toString()
    .split("\u001f");
  const [kind, called = ""] = head.split(" ");
  const text = rest.join("\u001f");
  return {
    kind: kind === "stopped" || kind === "old" ? kind : "ran",
    file,
    folders: [now, first].filter(Boolean),
    line: Number(line),
    isInSubshell: depth !== "0",
    text,
    // A failure that is handed up through several callers gives the same `return` each time.
    mayBeStale: kind === "ranrr" && !/^return\b/.test(text),
    called,
  };
}
