// The process table of a system without /proc, such as macOS.
import { spawnSync } from "node:child_process";
import type { ProcessInfo } from "./process-info.ts";

const IS_LINUX = process.platform === "linux";
const WITH_ENVIRONMENT = IS_LINUX ? "e" : "-E";
/** In another locale these programs garble a folder's name. */
const ENVIRONMENT = { PATH: "/bin:/usr/bin:/usr/sbin", LC_CTYPE: IS_LINUX ? "C.UTF-8" : "UTF-8" };

export function pidsFromPs(): string[] {
  return ask("ps", ["-A", "-o", "pid="]).match(/\d+/g) ?? [];
}

export function fromPs(selection: string[], except: ReadonlySet<string> = new Set()): ProcessInfo[] {
  const columns = ["pid", "ppid", "pgid", "stat", "tty", "lstart", "command"].flatMap((name) => ["-o", `${name}=`]);
  const table = ask("ps", ["-ww", ...selection, ...columns, WITH_ENVIRONMENT]);
  const rows = [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +([^Z\s]\S*) +(\S+) +((?:\S+ +){5})(.*)$/gm)].filter(
    ([, pid = ""]) => !except.has(pid),
  );
  let folders: Map<string, string> | undefined;
  return rows.map(([, pid = "", parent, group, , tty = "", started = "", rest = ""]) => {
    const command = (): string => ask("ps", ["-ww", "-p", pid, "-o", "command="]).trim();
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: Number(group),
      hasTerminal: !tty.startsWith("?"),
      started: started.trim(),
      command,
      // macOS hides it for its own programs, such as /bin/sleep.
      environment: () => rest,
      worksIn(dir) {
        if (rest.includes(`${dir}/`) && command().includes(`${dir}/`)) return true;
        folders ??= workingFolders(rows.map(([, id = ""]) => id));
        return `${folders.get(pid)}/`.startsWith(`${dir}/`);
      },
    };
  });
}

function workingFolders(pids: readonly string[]): Map<string, string> {
  const fields = ask("lsof", ["-w", "-a", "-d", "cwd", "-p", pids.join(","), "-Fn"]);
  return new Map([...fields.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(([, pid = "", dir = ""]) => [pid, dir]));
}

/** The status says nothing: it is 1 when one of the processes has ended meanwhile. */
function ask(program: string, args: string[]): string {
  return (
    spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 28, env: ENVIRONMENT, timeout: 10_000 }).stdout ?? ""
  );
}
