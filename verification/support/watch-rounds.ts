import { statSync, utimesSync } from "node:fs";
import type { Check, Ran } from "verify-ledger";
import { hurryWatcher, PATIENCE_SEC, QUEUE } from "./watcher.ts";

export const TRIAGE_LOG = "state/.watch-triage.log";
export const BEACON = "state/.last-watcher-beat";

/** A round over a few windows starts hundreds of processes, and can take 15 s on a busy machine. */
const ROUNDS_SEC = 2 * PATIENCE_SEC;

type Settings = Record<string, string | undefined>;

export interface Watchers {
  /** Runs a watcher until it wakes. */
  wake(settings?: Settings): Promise<Ran>;
  /**
   * Runs a watcher until `until` holds and it has made one more whole round, and stops it.
   * Gives `RESTED`, or else what the watcher did.
   */
  rest(until: () => boolean, settings?: Settings): Promise<string>;
  /** The rows that the queue has gained since the last call, as `kind key: reason`. */
  queued(): string[];
  /** For `rest`: whether the watcher has logged these words. */
  logged(text: string): () => boolean;
}

export const RESTED = "kept watch in silence";

/**
 * Starts each watcher as the Pi and OpenCode adapters start the successor of one that woke. Such a watcher does not
 * announce the waiting wakes again, so a check needs no drain between two of them.
 */
export function successiveWatchers(check: Check): Watchers {
  const { exists, path, read, using, waitFor } = check;
  hurryWatcher(check);
  const watcher = (settings?: Settings) =>
    using({ env: { FM_POLL: "0.1", FM_WATCH_HANDLING_SUCCESSOR: "1", ...settings }, timeoutSec: 2 * ROUNDS_SEC });
  const textOf = (file: string) => (exists(file) ? read(file) : "");
  const beat = () => statSync(path(BEACON), { throwIfNoEntry: false })?.mtimeMs;
  let rowsSeen = 0;

  return {
    wake: (settings) => watcher(settings).bin("fm-watch.sh"),
    async rest(until, settings) {
      const started = watcher(settings).startBin("fm-watch.sh");
      let ended: Ran | undefined;
      void started.ended.then((ran) => {
        ended = ran;
      });
      const reaches = (probe: () => boolean) =>
        waitFor("the watcher", () => ended !== undefined || probe(), ROUNDS_SEC).catch(() => false);
      const beatsAgain = () => {
        const last = beat();
        return reaches(() => beat() !== last);
      };
      const arrived = (await reaches(until)) && (await beatsAgain()) && (await beatsAgain());
      if (ended) return `ended with exit ${ended.status}: ${ended.output}`;
      const printed = started.output();
      await started.stop();
      return arrived ? printed || RESTED : "never came to the expected state";
    },
    queued() {
      const rows = textOf(QUEUE).split("\n").slice(rowsSeen, -1);
      rowsSeen += rows.length;
      return rows.map((row) => row.replace(/^\d+\t\d+\t(\w+)\t([^\t]+)\t/, "$1 $2: "));
    },
    logged: (text) => () => textOf(TRIAGE_LOG).includes(text),
  };
}

/** Moves a file's time into the past, or with negative hours into the future. */
export function age(file: string, hours: number): void {
  const time = new Date(Date.now() - hours * 3_600_000);
  utimesSync(file, time, time);
}

/** The locks and scratch files in `state/`. A script that has ended leaves none. */
export function debris({ list }: Pick<Check, "list">): string[] {
  return list("state").filter((name) => /[.-]lock\b|\.(tmp|ack|read|unread)\./.test(name));
}
