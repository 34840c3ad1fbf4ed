// What the config asks of confinement, whether this machine can give it, and what it refused.
import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { excerpt, oneLine } from "../model/words.ts";
import { wallsOf } from "./bubblewrap.ts";
import { expand, inheritedVariables } from "./environment.ts";
import { findProgram } from "./needs.ts";

export const WAY_OUT = "To run checks unconfined, give --no-confine";
export const REFUSED_WRITE = "confinement refused a write";
const MISSING = "bwrap is not on PATH; install the package bubblewrap, as with `apt-get install bubblewrap`";
const TRIAL_MS = 20_000;
const MOST_REFUSALS = 3;

export function findBubblewrap(): string {
  const program = findProgram("bwrap");
  if (!program) throw new Refusal(`checks cannot be confined: ${MISSING}. ${WAY_OUT}`);
  return program;
}

/** Asks by trying, since many systems have the program and forbid what it needs. It writes nothing. */
export async function whyNoConfinement(network = false): Promise<string | undefined> {
  if (process.platform !== "linux") return "that needs bubblewrap, which only Linux has";
  const program = findProgram("bwrap");
  if (!program) return MISSING;
  const walls = wallsOf({ program, reports: "", tmp: "/tmp", fromTmp: new Map(), fromRun: [], write: [], network });
  const args = [...walls, "--chdir", "/", "--json-status-fd", "1", "--", "/bin/sh", "-c", ":"];
  const options = { env: { PATH: process.env.PATH }, timeout: TRIAL_MS, killSignal: "SIGKILL" } as const;
  return new Promise((answer) =>
    execFile(program, args, options, (error, report, complaint) => {
      if (!error && report.includes('"exit-code"')) return answer(undefined);
      const cause = oneLine(excerpt(complaint.trim(), 500)) || "it gave no reason";
      answer(`${program} does not work here (${cause}); the system or the container must allow it to make namespaces`);
    }),
  );
}

/** The config's `confine.write`. These are the same for every check, so no folder of a check can be named. */
export function writablePaths({ config, checkout }: Suite): string[] {
  const given = Object.entries({ ...inheritedVariables(config), VERIFY_ROOT: checkout });
  // An empty variable would open the folder above the one that was meant.
  const known = Object.fromEntries(given.filter(([, value]) => value !== ""));
  return (typeof config.confine === "object" ? (config.confine.write ?? []) : []).map((written) => {
    const refuse = (why: string): never => {
      throw new Refusal(`confine.write: ${JSON.stringify(written)} ${why}`);
    };
    if (/^~|\$\w/.test(written) || expand(written, known).includes("${"))
      refuse(`may use only \${VERIFY_ROOT} and, as \${NAME}, a variable of env.pass that is set`);
    const path = resolve(checkout, expand(written, known));
    return path === "/" ? refuse("would leave nothing confined") : path;
  });
}

/** The system tells only the writer, so a refused write is known by the error that the writer printed. */
export function refusedWrites(printed: string): string[] {
  const lines = new Set<string>();
  for (const { index } of printed.matchAll(/read-only file system/gi)) {
    const [line = ""] = printed.slice(printed.lastIndexOf("\n", index) + 1).split("\n", 1);
    // In a transcript, what is not indented is the check's own claim or command.
    if (line.startsWith(" ")) lines.add(excerpt(line.replace(/^[ |]+(found: (exit \d+: )?)?/, ""), 500));
    if (lines.size === MOST_REFUSALS) break;
  }
  return [...lines].map((line) => `${REFUSED_WRITE} (the config's confine.write can allow it): ${line}`);
}
