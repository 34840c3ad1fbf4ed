import { readlinkSync } from "node:fs";
import { availableParallelism, hostname } from "node:os";

/** Process ids mean something only on one host and, on Linux, in one namespace. */
export function machineName(): string {
  return process.platform === "linux" ? `${hostname()} ${readlinkSync("/proc/self/ns/pid")}` : hostname();
}

/** Checks spend much of their time waiting, so a small machine still runs a few at once. */
export const DEFAULT_JOBS: number = Math.min(Math.max(availableParallelism(), 4), 16);
