import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  session: number;
  /** With the pid, it names one process for good. */
  started: string;
  hasTerminal: boolean;
  command(): string;
  /** The environment it was started with, as one text. */
  environment(): string;
  /** Its working directory, standard output and standard error, where the system tells. */
  paths(): { cwd: string; outputs: string[] };
}

const HAS_PROC = existsSync("/proc/self/stat");

/** The ids in use now. Leaving them out of a later look makes that look cheap. */
export function currentPids(): Set<string> {
  return new Set(HAS_PROC ? readdirSync("/proc") : []);
}

/** Live processes. A zombie still answers signals, so its state has to be read. */
export function listProcesses(except: ReadonlySet<string> = new Set()): ProcessInfo[] {
  if (!HAS_PROC) return fromPs(["-A"]);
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
      paths: () => ({ cwd: link("cwd"), outputs: [link("fd/1"), link("fd/2")] }),
    },
  ];
}

function fromPs(selection: string[]): ProcessInfo[] {
  const ps = (...args: string[]): string =>
    orEmpty(() =>
      execFileSync("ps", ["-ww", ...args], { encoding: "utf8", maxBuffer: 2 ** 28, env: { PATH: "/bin:/usr/bin" } }),
    );
  const table = ps("-E", ...selection, "-o", "pid=,ppid=,pgid=,stat=,tty=,lstart=,command=");
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +([^Z\s]\S*) +(\S+) +((?:\S+ +){5})(.*)$/gm)].map(
    ([, pid = "", parent, group, , tty = "", started = "", rest = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: Number(group),
      hasTerminal: !tty.startsWith("?"),
      started: started.trim(),
      command: () => ps("-p", pid, "-o", "command=").trim(),
      environment: () => rest,
      paths: () => ({ cwd: "", outputs: [] }),
    }),
  );
}

/** A process can end, or be another user's, between two looks at it. */
function orEmpty(look: () => string): string {
  try {
    return look();
  } catch {
    return "";
  }
}
