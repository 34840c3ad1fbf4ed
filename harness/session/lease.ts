import { createHash } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { codeOf } from "../model/refusal.ts";
import { EnvironmentFault } from "./stops.ts";

const STALE_MS = 60_000;

export function scratchRemotes(): string[] {
  return (process.env.VERIFY_REMOTE_ORIGIN ?? "").split(/\s+/).filter(Boolean);
}

/** Takes a scratch repository that no other session here is using: its commits would count as ours. */
export async function leaseRemote(): Promise<{ url: string; release(): Promise<void> }> {
  for (const url of scratchRemotes()) {
    const name = join(tmpdir(), `verify-remote-${createHash("sha1").update(url).digest("hex").slice(0, 16)}`);
    try {
      return { url, release: await lock(name, { realpath: false, stale: STALE_MS, onCompromised: () => {} }) };
    } catch (error) {
      if (codeOf(error) !== "ELOCKED") throw error;
    }
  }
  throw new EnvironmentFault("every repository in VERIFY_REMOTE_ORIGIN is in use by another session");
}
