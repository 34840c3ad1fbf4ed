import { join } from "node:path";
import type { CheckEvent, SandboxPaths } from "../model/check.ts";
import { readEvents } from "../model/event-file.ts";
import { ASSISTANT } from "../model/package.ts";
import { freshFolder } from "../sandbox/folders.ts";
import { unwatched } from "./file-use.ts";
import { AssertionLost } from "./stops.ts";

export interface Terminal {
  /** To be put before the command. */
  argv: string[];
  /** What went wrong, once the command has ended. */
  events(): CheckEvent[];
}

export function terminalFor(
  { dir }: SandboxPaths,
  { answers = [], input }: { answers?: unknown; input?: string },
): Terminal {
  const isPair = (pair: unknown): boolean =>
    Array.isArray(pair) && pair.length === 2 && pair.every((text) => typeof text === "string") && pair[0] !== "";
  if (!Array.isArray(answers) || !answers.every(isPair) || input !== undefined)
    throw new AssertionLost("a terminal takes answers, each a pair of texts", 'write answers: [["Delete?", "y"]]');
  const file = join(freshFolder(dir, "terminal"), "events");
  return {
    argv: [process.execPath, ASSISTANT, "terminal", file, String(answers.length), ...answers.flat()],
    events: () => unwatched(() => [...readEvents(file)]),
  };
}
