/** How a process ended. The first cause is kept when there are several. */
export type Exit =
  | { kind: "exited"; status: number }
  | { kind: "signalled"; signal: string }
  | { kind: "timed out"; afterSec: number }
  | { kind: "stopped" }
  | { kind: "not started"; reason: string };

export function describeExit(exit: Exit): string {
  switch (exit.kind) {
    case "exited":
      return `exit ${exit.status}`;
    case "signalled":
      return `killed by ${exit.signal}`;
    case "timed out":
      return `timed out after ${exit.afterSec} s`;
    case "stopped":
      return "stopped";
    case "not started":
      return `could not start: ${exit.reason}`;
  }
}
