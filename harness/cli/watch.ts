import { execaNode } from "execa";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { Watcher } from "../run/watcher.ts";
import type { Where } from "./command.ts";
import { completeHeadersOf } from "./examine.ts";
import { catchInterrupts, interruptStatus } from "./interrupt.ts";
import { locateSuite } from "./locate.ts";
import { complain, printLines } from "./output.ts";
import type { DriveOptions } from "./run-options.ts";
import { sessionOptions } from "./run-options.ts";

/** `run --watch`. Each run is a process of its own, which loads the config, the profile and the checks anew. */
export async function watch(
  suite: Suite,
  options: Where & DriveOptions & { json?: boolean },
  reports: readonly string[],
): Promise<number> {
  if (sessionOptions(options).mode === "real")
    throw new Refusal("--watch would spend tokens at every change; run it without VERIFY_REAL_SESSION");
  const signal = catchInterrupts();
  const say = options.json ? complain : (text: string): unknown => printLines([`# ${text}`]);
  const watcher = new Watcher(suite, reports, signal);

  while (!signal.aborted) {
    // A config that is invalid for a moment is reported by the run. Until it is mended, the last good one says what to watch.
    watcher.suite = await locateSuite(options).catch(() => watcher.suite);
    await completeHeadersOf(watcher.suite);
    let changed = await watcher.changesDuring(() => runOnce(signal));
    if (changed.length === 0 && !signal.aborted) {
      if (watcher.writtenByRuns.length > 0)
        say(`${someOf(watcher.writtenByRuns)} changes under every run; if the runs write it, have git ignore it`);
      say("watching for changes; stop with Ctrl-C");
      changed = await watcher.nextChange();
    }
    if (!signal.aborted) say(`${someOf(changed, 3)} changed`);
  }
  return interruptStatus() ?? 0;
}

async function runOnce(signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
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
