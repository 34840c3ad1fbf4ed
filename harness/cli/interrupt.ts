import { constants } from "node:os";

let received: NodeJS.Signals | undefined;

/** From now on INT, TERM and HUP do not end the process: they abort the returned signal, so that we can clean up. */
export function catchInterrupts(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      received ??= name;
      controller.abort();
    });
  }
  return controller.signal;
}

/** 130, 143 or 129 after an interrupt. */
export function interruptStatus(): number | undefined {
  return received && 128 + constants.signals[received];
}
