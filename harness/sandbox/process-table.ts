import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { ProcessInfo } from "./process-info.ts";
import { fromPs, pidsFromPs } from "./ps.ts";

export type { ProcessInfo };

const HAS_PROC = existsSync("/proc/self/stat");

/** The ids in use now. Leaving them out of a later look makes that look cheap. */
export function currentPids(): Set<string> {
  return new Set(HAS_PROC ? readdirSync("/proc") : pidsFromPs());
}

/** Live processes. A zombie still answers signals, so its state has to be read. */
export function listProcesses(except: ReadonlySet<string> = new Set()): ProcessInfo[] {
  if (!HAS_PROC) return fromPs(["-A"], except);
  return readdirSync("/proc").flatMap((name) =>
    except.has(name) || !/^\d+$/.test(name) ? [] : fromProc(Number(name)),
  );
}

export function findProcess(pid: number): ProcessInfo | undefined {
  return (HAS_PROC ? fromProc(pid) : fromPs(["-p", String(pid)]))[0];
}

function fromProc(pid: number): ProcessInfo[] {
  const read = (name: string): string => orEmpty(() => readFileSync(`/proc/${pid}/${name}`, "utf8"));
  const link = (name: string): string => orEmpty(() => readlinkSync(`/proc/${pid}/${name}`));
  const stat = read("stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (stat === "" || fields[0] === "Z" || fields[0] === "X") return [];
  return [
    {
      pid,
      parent: Number(fields[1]),
      group: Number(fields[2]),
      session: Number(fields[3]),
      hasTerminal: fields[4] !== "0",
      started: fields[19] ?? "",
      command: () => read("cmdline").replaceAll("\0", " ").trim(),
      environment: () => read("environ"),
      worksIn: (dir) => ["cwd", "fd/1", "fd/2"].some((name) => `${link(name)}/`.startsWith(`${dir}/`)),
    },
  ];
}

/** A process can end, or be another user's, between two looks at it. */
function orEmpty(look: () => string): string {
  try {
    return look();
  } catch {
    return "";
  }
}
