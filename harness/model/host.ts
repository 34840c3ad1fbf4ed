import { readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** Process ids mean something only on one host and, on Linux, in one namespace. */
export function machineName(): string {
  return process.platform === "linux" ? `${hostname()} ${readlinkSync("/proc/self/ns/pid")}` : hostname();
}
