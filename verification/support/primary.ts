import { mkdtempSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Check, Runner } from "verify-ledger";
import { standInFile } from "./stand-in.ts";

/** A session of the first mate. Its commands descend from one process, and their output arrives when they end. */
export interface Primary extends Runner {
  pid: number;
  /** For `using({ under })`. */
  under: string[];
  /** Ends the session, which leaves its lock stale. The end of the check does so too. */
  stop(): Promise<unknown>;
}

/**
 * For `using({ under })`: each command gets a parent of its own that is named like an agent.
 * Without one, firstmate would adopt whatever agent runs the suite, or fail in CI.
 */
export function underPrimary(check: Check, agent = "codex"): string[] {
  // Bash would hand its process, and so its name, to a command that came last.
  return [bashNamed(check, agent).program, "-c", '"$@"; exit', agent];
}

/** One primary for many commands: a lock that one of them takes is still held for the next. */
export async function startPrimary(check: Check, agent = "codex"): Promise<Primary> {
  const { folder, program } = bashNamed(check, agent);
  const script = standInFile("primary");
  const { stop } = check.using({ quiet: true }).start(program, script, "serve", folder);
  const pidFile = join(folder, "pid");
  const pid = await check.waitFor("the stand-in primary", () => check.exists(pidFile) && Number(check.read(pidFile)));
  const under = ["bash", script, "ask", folder];
  return { ...check.using({ under }), pid, under, stop };
}

/** Kept off PATH, where the same name is the worker. */
function bashNamed(check: Check, agent: string): { folder: string; program: string } {
  const folder = mkdtempSync(join(check.userHome, ".primary-"));
  const program = join(folder, agent);
  symlinkSync(check.env.SHELL ?? "/bin/bash", program);
  check.declareStandIn("the primary agent");
  return { folder, program };
}
