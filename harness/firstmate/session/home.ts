import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { findProcess, type ProcessInfo } from "../../sandbox/process-table.ts";
import { filledLines, readIfThere } from "../../session/predicates/probes.ts";

export interface Task {
  id: string;
  /** The `key=value` lines of its record. */
  fields: Map<string, string>;
}

export const BEACON_FRESH_SEC = 300;

/** The names in `state/`. A home without that folder is an error: it must not read as a clean one. */
export function stateNames(home: string): string[] {
  return readdirSync(join(home, "state")).sort();
}

/** The stems of the files in `state/` that end so, hidden ones aside. */
export function stemsOf(home: string, ending: string): string[] {
  const names = stateNames(home).filter((name) => name.endsWith(ending) && !name.startsWith("."));
  return names.map((name) => name.slice(0, -ending.length));
}

/** The lines of a file in `state/` that are not blank; none if there is no such file. */
export function stateLines(home: string, name: string): string[] {
  if (!existsSync(join(home, "state"))) throw new Error("the home has no state/ folder");
  return filledLines(readIfThere(join(home, "state", name)));
}

export function tasksOf(home: string): Task[] {
  return stemsOf(home, ".meta").map((id) => {
    const pairs = stateLines(home, `${id}.meta`).map((line) => /^([^=]*)=(.*)$/s.exec(line));
    return { id, fields: new Map(pairs.flatMap((pair) => (pair ? [[pair[1] ?? "", pair[2] ?? ""]] : []))) };
  });
}

/** The verb of each line that a task has reported, in order. `done [key=x]: ...` has the verb `done`. */
export function verbsOf(home: string, id: string): string[] {
  return stateLines(home, `${id}.status`).flatMap((line) => /^([\w-]+)(?: \[[^\]]*\])*:/.exec(line)?.[1] ?? []);
}

export function reportedVerbs(home: string): string[] {
  return stemsOf(home, ".status").flatMap((id) => verbsOf(home, id));
}

/** The items of the backlog, each with its heading in lower case. */
export function backlogOf(home: string): { heading: string; text: string }[] {
  let heading: string | undefined;
  return filledLines(readIfThere(join(home, "data/backlog.md"))).flatMap((text) => {
    heading = /^## (.*)/.exec(text)?.[1]?.trim().toLowerCase() ?? heading;
    return heading !== undefined && /^- \[.\]/.test(text) ? [{ heading, text }] : [];
  });
}

export function inFlight(home: string): number {
  return backlogOf(home).filter(({ heading }) => heading === "in flight").length;
}

/** The folders of `data/`, one for each task that was ever briefed. */
export function briefedIds(home: string): string[] {
  const entries = readdirSync(join(home, "data"), { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}

export function beaconAgeSec(home: string): number | undefined {
  const stat = statSync(join(home, "state/.last-watcher-beat"), { throwIfNoEntry: false });
  return stat && Math.max(0, Math.floor((Date.now() - stat.mtimeMs) / 1000));
}

/** The live watcher that holds the home's lock. */
export function watcherOf(home: string): ProcessInfo | undefined {
  const pid = Number(readIfThere(join(home, "state/.watch.lock/pid")));
  const holder = pid > 0 ? findProcess(pid) : undefined;
  return holder?.command().includes("fm-watch.sh") ? holder : undefined;
}

/** Whether a drain has shown the first mate all that the task has reported. */
export function wasShown(home: string, id: string): boolean {
  const cursors = stateLines(home, ".status-presentation-cursor").map((line) => line.split("\t"));
  const shownBytes = Number(cursors.find(([task]) => task === id)?.[2]);
  return shownBytes === statSync(join(home, "state", `${id}.status`), { throwIfNoEntry: false })?.size;
}
