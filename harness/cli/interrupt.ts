import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

let received: NodeJS.Signals | undefined;

/** From now on INT, TERM and HUP do not end the process: they abort the returned signal, so that we can clean up. */
export function catchInterrupts(): AbortSignal {
  const controller = new AbortController();
  for (const name of SIGNALS) {
    process.on(name, () => {
      received ??= name;
      controller.abort();
    });
  }
  return controller.signal;
}

/** An interrupt aborts `work`, and has its usual effect once that has cleaned up. */
export async function deferringInterrupts<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (name: NodeJS.Signals): void => controller.abort(name);
  for (const name of SIGNALS) process.on(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
    if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason);
  }
}

/** 130, 143 or 129 after an interrupt. */
export function interruptStatus(): number | undefined {
  return received && 128 + constants.signals[received];
}
