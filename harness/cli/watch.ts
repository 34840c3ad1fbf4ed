import { setTimeout as sleep } from "node:timers/promises";
import { execaNode } from "execa";
import type { Files } from "../git/tree.ts";
import { differences } from "../git/tree.ts";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { watchedFiles } from "../run/watched-files.ts";
import type { Where } from "./command.ts";
import { completeHeadersOf } from "./examine.ts";
import { catchInterrupts, interruptStatus } from "./interrupt.ts";
import { locateSuite } from "./locate.ts";
import { complain, printLines } from "./output.ts";
import type { DriveOptions } from "./run-options.ts";
import { sessionOptions } from "./run-options.ts";

const SHORTEST_PAUSE_MS = 300;
/** A file that changes under this many runs in a row is taken to be written by them. */
const MOST_RUNS_CHASED = 3;

/**
 * `run --watch`. Each run is a process of its own, which loads the config, the profile and the checks anew. Files are
 * compared by content, as the standing compares them, so what git ignores and our own evidence start nothing.
 */
export async function watch(
  first: Suite,
  options: Where & DriveOptions & { json?: boolean },
  reports: readonly string[],
): Promise<number> {
  if (sessionOptions(options).mode === "real")
    throw new Refusal("--watch would spend tokens at every change; run it without VERIFY_REAL_SESSION");
  const signal = catchInterrupts();
  const say = options.json ? complain : (text: string): unknown => printLines([`# ${text}`]);
  let suite = first;
  const look = (otherwise: Files): Promise<Files> => watchedFiles(suite, reports).catch(() => otherwise);
  const pause = (ms: number): Promise<unknown> => sleep(ms, undefined, { signal }).catch(() => {});
  let chased = new Map<string, number>();

  while (!signal.aborted) {
    // A config that is invalid for a moment is reported by the run. Until it is mended, the last good one says what to watch.
    suite = await locateSuite(options).catch(() => suite);
    await completeHeadersOf(suite);
    const before = await look(new Map());
    await runOnce(signal);
    if (signal.aborted) break;
    const after = await look(before);
    chased = new Map(differences(before, after).map((path) => [path, (chased.get(path) ?? 0) + 1]));
    let changed = [...chased].filter(([, runs]) => runs < MOST_RUNS_CHASED).map(([path]) => path);
    if (changed.length === 0) {
      if (chased.size > 0)
        say(`${someOf([...chased.keys()])} changes under every run; if the runs write it, have git ignore it`);
      say("watching for changes; stop with Ctrl-C");
      // Those very lines may be going into one of the files, as with `| tee log`.
      if (chased.size > 0) await pause(SHORTEST_PAUSE_MS);
      const settled = chased.size > 0 ? await look(after) : after;
      for (const path of chased.keys()) if (settled.has(path)) after.set(path, settled.get(path) as string);
    }
    for (let pauseMs = SHORTEST_PAUSE_MS; changed.length === 0 && !signal.aborted; ) {
      await pause(pauseMs);
      const began = performance.now();
      changed = differences(after, await look(after));
      pauseMs = Math.max(SHORTEST_PAUSE_MS, 5 * (performance.now() - began));
    }
    if (!signal.aborted) say(`${someOf(changed, 3)} changed`);
  }
  return interruptStatus() ?? 0;
}

async function runOnce(signal: AbortSignal): Promise<void> {
  const [, program = "", ...args] = process.argv;
  const flags = args.map((arg) => (arg === "--watch" ? "--reuse" : arg));
  // The run cleans up after itself when it is told to end, and is given all the time that takes.
  await execaNode(program, flags, {
    stdio: ["ignore", "inherit", "inherit"],
    ipc: false,
    cancelSignal: signal,
    forceKillAfterDelay: false,
    reject: false,
  });
}
