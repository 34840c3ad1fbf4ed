import { chmodSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "verify-ledger";

const KINDS = [
  ...["turn-ended", "pi-ext.ts", "muse-session", "muse-session-current", "cursor-session"],
  ...["check.sh", "check-trust", "pr-poll", "pr-poll-registration"],
];
const TOKEN_FOLDERS = { grok: ".grok/hooks/fm-turn-end.d", kimi: ".kimi-code/fm-turn-end.d" };

/** Gives a task each file that some kind of worker, or the watcher, keeps for it. */
export async function leaveRecords(
  check: Check,
  id: string,
  home = check.home,
): Promise<{ files: string[]; busyGen: string }> {
  const state = join(home, "state");
  const files = KINDS.map((kind) => check.write(join(state, `${id}.${kind}`), "left behind\n"));
  for (const [harness, folder] of Object.entries(TOKEN_FOLDERS)) {
    files.push(check.write(join(state, `${id}.${harness}-turnend-token`), `fm.${id}\n`));
    files.push(check.write(join(check.userHome, folder, `fm.${id}`), `${state}/${id}.turn-ended\n`));
  }
  files.push(quarantine(check, state, id), check.write(join(state, `.${id}.open-decisions-cursor`), "0\n"));
  const armed = await check.must(check.bin("fm-busy-event.sh", "arm", state, id));
  files.push(join(state, `${id}.busy-gen`), join(state, `${id}.busy-state`));
  return { files, busyGen: armed.stdout.trim() };
}

/** A check of the task's that was set aside as untrusted. */
export function quarantine(check: Check, state: string, id: string): string {
  const folder = join(state, ".pr-check-quarantine");
  const entry = check.write(join(folder, `${id}.check.old`), "set aside\n");
  chmodSync(folder, 0o700);
  chmodSync(entry, 0o600);
  return entry;
}
