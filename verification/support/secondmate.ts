import { dirname, join } from "node:path";
import type { Check } from "verify-ledger";

export const REGISTRY = "data/secondmates.md";
export const BACKLOG = "data/backlog.md";
export const CHARTER_TEXT = 'Keep the café\'s "menu" pages correct.';
/** The environment in which a seed writes its own charter. */
export const CHARTER = { FM_SECONDMATE_CHARTER: CHARTER_TEXT };

/** Firstmate passes shared preferences on only under a header with these phrases. */
export const SHARED_PREFERENCES = `# Shared preferences
Status: main-authoritative, read-only in secondmate homes, must not be edited there.
Tell the main firstmate of changes by marked status.

- Sign off with "Grüße".
`;

/** A throwaway path outside the home and the checkout, as a second mate's home must be. */
export function besideHome({ home }: Check, name: string): string {
  return join(dirname(home), name);
}

/** Adds an item to the backlog of a home, as its mate would. */
export async function addWork(check: Check, home: string, ...args: string[]): Promise<void> {
  await check.must(check.using({ cwd: home }).run("tasks-axi", "add", ...args));
}
