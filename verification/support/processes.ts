import type { Check } from "verify-ledger";

const PATIENCE_SEC = 10;

/** Gives a process that is on its way out time to go. One that stays is left for the harness to stop and report. */
export async function noProcessWith({ using, waitFor }: Check, text: string): Promise<void> {
  const isGone = async (): Promise<boolean> =>
    !(await using({ quiet: true }).run("ps", "-Aww", "-o", "args=")).stdout.includes(text);
  await waitFor(`the end of ${text}`, isGone, PATIENCE_SEC).catch(() => {});
}
