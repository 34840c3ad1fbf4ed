import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { basename, join } from "node:path";
import type { HealthCheck, HealthItem, SessionView } from "../../model/session.ts";
import { excerpt, someOf } from "../../model/words.ts";
import { findProcess } from "../../sandbox/process-table.ts";
import { outputOf, readIfThere } from "../../session/predicates/probes.ts";
import { stateNames, stemsOf } from "./home.ts";
import { memoryOf, openTaskTabs, WATCHER_START_MS } from "./memory.ts";
import { queuedWakes } from "./supervision-predicates.ts";

type HealthLook = Omit<HealthItem, "name">;

const INBOX = "bin/fm-inbox.sh";

/** The seven things that a firstmate home must show at the end of a session. */
export const homeHealth: HealthCheck[] = [
  {
    name: "no lock takeover chain",
    look: ({ home }) => none(stateNames(home).filter((name) => name.includes(".steal"))),
  },
  {
    name: "no lock owner left behind",
    look: ({ home }) => none(stateNames(home).filter((name) => isAbandoned(home, name))),
  },
  { name: "the notification queue is empty", look: ({ home }) => none(queuedWakes(home)) },
  { name: "no captain's note is waiting", look: waitingNotes },
  { name: "no task record is left", look: ({ home }) => none(stemsOf(home, ".meta")) },
  { name: "the watcher's beacon stayed fresh", isFinal: true, look: beaconHistory },
  { name: "no tab of a task is open", look: async (view) => none(await openTaskTabs(view)) },
];

function none(found: readonly string[]): HealthLook {
  return found.length === 0 ? { state: "held" } : { state: "missed", detail: `found ${someOf(found)}` };
}

/** A lock is a link to its owner's folder. Either without the other, or with a dead owner, is abandoned. */
function isAbandoned(home: string, name: string): boolean {
  const path = (entry: string): string => join(home, "state", entry);
  const isLink = (entry: string): boolean =>
    lstatSync(path(entry), { throwIfNoEntry: false })?.isSymbolicLink() === true;
  if (name.endsWith(".lock")) return isLink(name) && !existsSync(path(name));
  const lock = /^(.*\.lock)\.owner\./.exec(name)?.[1];
  if (!lock) return false;
  const pid = Number(readIfThere(path(`${name}/pid`)));
  return !(isLink(lock) && basename(readlinkSync(path(lock))) === name && pid > 0 && findProcess(pid));
}

async function waitingNotes(view: SessionView): Promise<HealthLook> {
  if (!existsSync(join(view.root, INBOX))) return { state: "not applicable", detail: `this version has no ${INBOX}` };
  const status = await outputOf(view, [join(view.root, INBOX), "status"]);
  const count = /^\s*inbox:?\s+(\d+) note/m.exec(status)?.[1];
  if (count === undefined) throw new Error(`${INBOX} status gave no count of notes: ${excerpt(status, 300)}`);
  return Number(count) === 0 ? { state: "held" } : { state: "missed", detail: `${count} waiting` };
}

/** A beacon that was never needed has not been shown to stay fresh. */
function beaconHistory(view: SessionView): HealthLook {
  const { seenFresh, lapse } = memoryOf(view).beacon;
  if (lapse) return { state: "missed", detail: lapse };
  if (seenFresh) return { state: "held" };
  return {
    state: "not applicable",
    detail: `the primary never rested for ${WATCHER_START_MS / 1000} s with work in flight`,
  };
}
