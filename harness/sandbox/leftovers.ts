import { setTimeout as sleep } from "node:timers/promises";
import { GRACE_MS, sendSignal } from "./process.ts";
import { listProcesses, type ProcessInfo } from "./process-table.ts";

/** Every process of a check inherits this variable. Its value starts with the run's own mark. */
export const MARK_VARIABLE = "VERIFY_MARK";

/** The processes of a check's server have this one too. They are meant to run until the check ends. */
export const SERVER_VARIABLE = "VERIFY_SERVER";

/** How to tell what a check, or a whole run, started. */
export interface Ownership {
  /** The start of the mark in their environment. */
  mark: string;
  /** Their throwaway folder. */
  dir: string;
  /** Someone may have been at work in the folder since, so working there is no sign. */
  visited?: boolean;
  /** Sessions that we began for them. */
  sessions?: readonly number[];
  /** Process ids that were in use before they began. */
  older?: ReadonlySet<string>;
  /** Processes of the harness itself. */
  isHarness?(info: ProcessInfo): boolean;
}

export interface Leftover {
  pid: number;
  command: string;
  stopped: boolean;
}

type ProcessList = typeof listProcesses;

const POLL_MS = 10;
/** Time for what is already on its way out, such as a tmux server that was told to go. */
const SETTLE_MS = 50;
const GIVE_UP_MS = GRACE_MS + 3000;

/** Stops what is still running, by id, and lists it. */
export async function stopLeftovers(ownership: Ownership, list: ProcessList = listProcesses): Promise<Leftover[]> {
  const known = new Set<string>();
  if (findOwned(ownership, known, list).length === 0) return [];
  await sleep(SETTLE_MS);
  const found = new Map<number, string>();
  const servers = new Set<number>();
  const began = performance.now();
  for (;;) {
    const alive = findOwned(ownership, known, list);
    const waited = performance.now() - began;
    if (alive.length === 0 || waited > GIVE_UP_MS) {
      return (
        [...found]
          .map(([pid, command]) => ({ pid, command, stopped: !alive.some((info) => info.pid === pid) }))
          // One with no command to read was ending by itself.
          .filter(({ pid, command, stopped }) => (command !== "" && !servers.has(pid)) || !stopped)
      );
    }
    const unseen = alive.filter((info) => !found.has(info.pid));
    for (const info of unseen) {
      found.set(info.pid, info.command());
      if (info.environment().includes(`${SERVER_VARIABLE}=1`)) servers.add(info.pid);
    }
    if (waited > GRACE_MS) for (const info of alive) sendSignal(info.pid, "SIGKILL");
    else for (const info of unseen) sendSignal(info.pid, "SIGTERM");
    await sleep(POLL_MS);
  }
}

/** `known` remembers finds between looks: a child stays ours after its parent has died. */
function findOwned(ownership: Ownership, known: Set<string>, list: ProcessList): ProcessInfo[] {
  const identity = (info: ProcessInfo): string => `${info.pid}@${info.started}`;
  const all = list(ownership.older).filter((info) => info.pid !== process.pid && !ownership.isHarness?.(info));
  const owned = new Set(all.filter((info) => known.has(identity(info)) || bearsOurSigns(info, ownership)));
  for (const parent of owned) {
    known.add(identity(parent));
    for (const info of all) if (info.parent === parent.pid) owned.add(info);
  }
  return [...owned];
}

function bearsOurSigns(info: ProcessInfo, { mark, dir, sessions, visited }: Ownership): boolean {
  // Our sessions have lost their leaders by now, so a leader with that id is a stranger who was given it anew.
  if (sessions?.includes(info.session) && info.pid !== info.session) return true;
  if (info.environment().includes(`${MARK_VARIABLE}=${mark}`)) return true;
  // What left both our session and our environment is known by where it works. Only a daemon is
  // taken on that sign alone: a person may have a shell open there.
  return !visited && !info.hasTerminal && info.parent === 1 && info.worksIn(dir);
}
