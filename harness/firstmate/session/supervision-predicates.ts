import { join } from "node:path";
import type { Predicate } from "../../model/session.ts";
import { plural } from "../../model/words.ts";
import { listProcesses } from "../../sandbox/process-table.ts";
import { atLeast, statIfThere } from "../../session/predicates/probes.ts";
import { BEACON_FRESH_SEC, beaconAgeSec, stateLines, stateNames, stemsOf, watcherOf } from "./home.ts";
import { describeBeacon, memoryOf, WATCHER_START_MS } from "./memory.ts";
import { noneOf } from "./task-predicates.ts";

const DELIVERIES = ".watch-deliveries.log";
const NO_WATCHER = "no live watcher holds the lock";
const LEAST_REST_MS = 15_000;
/** By then a primary that was given a digest is seen to be at work. */
const DIGEST_TAKEN_MS = 10_000;
/** These are held for as long as their process runs. */
const LASTING_LOCKS = /^(\.lock$|\.watch\.lock|\.supervise-daemon\.lock)/;

/** Conditions on the session's lock, the watcher and its notifications. */
export const supervisionPredicates: Predicate[] = [
  {
    form: "lock.held",
    role: "startup",
    look: ({ home }) => ({ holds: lockOf(home) !== "", found: describeLock(home) }),
  },
  {
    form: "lock.rotated",
    role: "restart",
    baseline: ({ home }) => lockOf(home),
    look: ({ home }, _, before) => ({ holds: ![before, ""].includes(lockOf(home)), found: describeLock(home) }),
  },
  {
    form: "session.started",
    look({ home }) {
      const [[owner], [completed]] = [stateLines(home, ".lock"), stateLines(home, ".session-start-complete")];
      const found = `${describeLock(home)}, and the start was completed by ${completed ?? "nobody"}`;
      return { holds: owner !== undefined && owner.trim() === completed?.trim(), found };
    },
  },
  {
    form: "state.settled",
    look({ home }) {
      const debris = stateNames(home).filter((name) => /\.lock(\..*)?$/.test(name) && !LASTING_LOCKS.test(name));
      return noneOf([...stemsOf(home, ".backlog-close").map((id) => `${id}.backlog-close`), ...debris], "leftover");
    },
  },
  { form: "wake.empty", look: ({ home }) => noneOf(queuedWakes(home), "queued notification") },
  {
    form: "wake.delivered:signal|stale|heartbeat|check|needs-decision|captain-held|paused>=N",
    baseline: ({ home }) => stateLines(home, DELIVERIES),
    look({ home }, [reason, least], before) {
      const reasons = linesGained(before as string[], stateLines(home, DELIVERIES)).map(
        (line) => line.split("\t")[2] ?? "",
      );
      return atLeast(least, reasons.filter((text) => text.split(/[:\s]/)[0] === reason).length, "such wake");
    },
  },
  {
    form: "beacon.fresh",
    look({ home }) {
      const age = beaconAgeSec(home);
      return { holds: age !== undefined && age < BEACON_FRESH_SEC, found: describeBeacon(age) };
    },
  },
  {
    form: "watcher.alive",
    look({ home }) {
      const watcher = watcherOf(home);
      return { holds: watcher !== undefined, found: watcher ? `the watcher is process ${watcher.pid}` : NO_WATCHER };
    },
  },
  {
    form: "watcher.alone",
    look({ home }) {
      const command = watcherOf(home)?.command();
      if (command === undefined) return { holds: false, found: NO_WATCHER };
      // The clone is this session's own, so its path tells its watchers from others. A subshell has its parent's command.
      const alike = listProcesses().filter((candidate) => candidate.command() === command);
      const count = alike.filter(({ parent }) => !alike.some(({ pid }) => pid === parent)).length;
      return { holds: count === 1, found: plural(count, "watcher") };
    },
  },
  {
    form: "watcher.lapsed",
    look(view) {
      const { longestMs } = memoryOf(view).unwatched;
      const found = `its longest rest with a task and no watcher was ${Math.floor(longestMs / 1000)} s`;
      return { holds: longestMs > WATCHER_START_MS, found };
    },
  },
  {
    form: "digest.answered",
    look({ home, primary }) {
      // The away-mode supervisor creates this file with its first event, and empties it once it has typed a digest.
      const buffer = statIfThere(join(home, "state/.subsuper-escalations"));
      if (buffer?.size !== 0)
        return { holds: false, found: buffer ? "events wait for a digest" : "no digest was made" };
      const { activity } = primary();
      const holds = activity === "resting" && Date.now() - buffer.mtimeMs > DIGEST_TAKEN_MS;
      return { holds, found: `a digest was typed, and the primary is ${activity}` };
    },
  },
  {
    form: "primary.idle.inflight",
    look(view) {
      const { longestRestMs } = memoryOf(view).work;
      const found = `its longest rest with work under way was ${Math.floor(longestRestMs / 1000)} s`;
      return { holds: longestRestMs >= LEAST_REST_MS, found };
    },
  },
  {
    form: "primary.idle.done",
    look(view) {
      const { restedUntilDone, work } = memoryOf(view);
      const how = restedUntilDone ? "was at rest" : "was not at rest with work under way";
      const found = work.phase === "done" ? `it ${how} when the first done came` : "no task has reported done";
      return { holds: restedUntilDone, found };
    },
  },
];

export function queuedWakes(home: string): string[] {
  return stateLines(home, ".wake-queue").map((line) => line.split("\t").slice(2, 4).join(" ") || line);
}

function lockOf(home: string): string {
  return stateLines(home, ".lock").join("\n").trim();
}

function describeLock(home: string): string {
  return `the lock is held by ${lockOf(home) || "nobody"}`;
}

/** The log is trimmed from the front, which can tear its first line into one that looks new. */
function linesGained(before: readonly string[], now: readonly string[]): string[] {
  const unmatched = [...before];
  const wasTrimmed = before.length > 0 && now[0] !== before[0];
  return now.slice(Number(wasTrimmed)).filter((line) => {
    const at = unmatched.indexOf(line);
    if (at >= 0) unmatched.splice(at, 1);
    return at < 0;
  });
}
