import { setTimeout as sleep } from "node:timers/promises";
import type { Files } from "../git/tree.ts";
import { differences } from "../git/tree.ts";
import type { Suite } from "../model/suite.ts";
import { takeStamps, touchedSince } from "../usage/stamps.ts";
import { watchedFiles } from "./watched-files.ts";

const SHORTEST_PAUSE_MS = 300;
/** A pause is this many times as long as a look, so that a large checkout does not keep a core busy. */
const PAUSE_PER_LOOK = 5;
/** A file that changes under this many runs in a row, and never between two, is taken to be written by them. */
const MOST_RUNS_CHASED = 3;

/** Tells `--watch` when to run again. It compares by content, so what git ignores and our own evidence start nothing. */
export class Watcher {
  #files: Files = new Map();
  /** The files that changed under the last run, each with the number of runs in a row under which it did. */
  #runsChanged = new Map<string, number>();
  /** Files that changed while nothing ran. A person works on those, and may well save during every run. */
  readonly #edited = new Set<string>();

  constructor(
    public suite: Suite,
    /** The reports that each run writes into the checkout. */
    private readonly outputs: readonly string[],
    private readonly signal: AbortSignal,
  ) {}

  /** The files that the runs seem to write themselves, and that therefore start no run. */
  get writtenByRuns(): string[] {
    return [...this.#runsChanged].flatMap(([path, runs]) =>
      runs >= MOST_RUNS_CHASED && !this.#edited.has(path) ? path : [],
    );
  }

  /** The files that changed under a run, and call for another. An edit that was put back has spoiled it too. */
  async changesDuring(run: () => Promise<void>): Promise<string[]> {
    await this.#look();
    const stamps = takeStamps(this.suite.checkout, this.#files.keys());
    await run();
    const changed = [...new Set([...(await this.#look()), ...touchedSince(this.suite.checkout, stamps)])];
    this.#runsChanged = new Map(changed.map((path) => [path, (this.#runsChanged.get(path) ?? 0) + 1]));
    const written = new Set(this.writtenByRuns);
    return changed.filter((path) => !written.has(path));
  }

  /** Waits for a change. It is empty after an interrupt. */
  async nextChange(): Promise<string[]> {
    const written = new Set(this.writtenByRuns);
    let pauseMs = SHORTEST_PAUSE_MS;
    for (let isFirst = true; ; isFirst = false) {
      await sleep(pauseMs, undefined, { signal: this.signal }).catch(() => {});
      if (this.signal.aborted) return [];
      const began = performance.now();
      // Our last lines may still have been on their way into a file, as with `| tee log`.
      const changed = (await this.#look()).filter((path) => !isFirst || !written.has(path));
      for (const path of changed) if (!written.has(path)) this.#edited.add(path);
      if (changed.length > 0) return changed;
      pauseMs = Math.max(SHORTEST_PAUSE_MS, PAUSE_PER_LOOK * (performance.now() - began));
    }
  }

  /** What has changed since the last look. git may fail to answer for a moment, and then nothing has. */
  async #look(): Promise<string[]> {
    const before = this.#files;
    this.#files = await watchedFiles(this.suite, this.outputs).catch(() => before);
    return differences(before, this.#files);
  }
}
