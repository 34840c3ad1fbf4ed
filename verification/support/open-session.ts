import type { Check, Ran } from "verify-ledger";
import { startPrimary } from "./primary.ts";
import { noProcessWith } from "./processes.ts";

/** Opens a session, and waits for the network checks that it leaves running. */
export async function openSession(check: Check): Promise<Ran> {
  const primary = await startPrimary(check);
  const digest = await primary.bin("fm-session-start.sh");
  await primary.bin("fm-startup-network.sh", "wait", "120");
  await noProcessWith(check, `--lock-pid ${primary.pid} `);
  return digest;
}
