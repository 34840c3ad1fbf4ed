import { listProcesses, type ProcessInfo } from "../sandbox/process-table.ts";

/** A process and all below it, the nearest first. */
export function familyOf(pid: number): ProcessInfo[] {
  const all = listProcesses();
  const family = all.filter((info) => info.pid === pid);
  for (const parent of family) family.push(...all.filter((info) => info.parent === parent.pid));
  return family;
}

/** Whether the process, or one below it, is one of these programs or an interpreter that runs one. */
export function runsOneOf(pid: number, names: readonly string[]): boolean {
  return familyOf(pid).some((info) => {
    const command = `/${info.command()} `;
    return names.some((name) => ["", ".js", ".exe"].some((ending) => command.includes(`/${name}${ending} `)));
  });
}
