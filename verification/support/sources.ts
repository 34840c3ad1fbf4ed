import type { Check, Ran, Runner } from "verify-ledger";

/** Arms a watch that looks five times a second. */
export function armWatch(
  runner: Runner,
  name: string,
  condition: string[],
  action: string[],
  ...options: string[]
): Promise<Ran> {
  const watch = [name, "--interval", "0.2", ...options, "--condition", ...condition, "--action", ...action];
  return runner.bin("fm-procevent-when.sh", "arm", ...watch);
}

/** A source's runner leaves the process group of whatever started it, so the end of the check would not stop it. */
export function sweepAtEnd({ defer }: Check, home: Runner): void {
  defer(() => home.using({ quiet: true, timeoutSec: 30 }).bin("fm-procevent.sh", "sweep-home"));
}

export function resultOf(source: string, sequence = 1): string {
  return `state/procevent-inbox/${source}.${sequence}.result`;
}
