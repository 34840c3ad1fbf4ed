import type { Check } from "verify-ledger";
import { type Fields, type Recorded, recordText, routeTo } from "./finished.ts";
import { PENDING } from "./pending-replies.ts";
import { REMOTE_META } from "./scripted-host.ts";

/** Writes the records of a second mate on the scripted host. Its route is left to the caller. */
export function farMate({ write }: Check, id: string): Recorded & { route: string } {
  const [meta, home] = [`state/${id}.meta`, `/srv/${id}`];
  const usual = { ...REMOTE_META, window: `remote:${id}`, endpoint_task_id: id, worktree: home, home };
  const record = (changes: Fields = {}) => void write(meta, recordText({ ...usual, ...changes }));
  record();
  const leaves = [meta, write(`state/${id}.status`, "done: idle\n"), write(`state/${id}.turn-ended`, "")];
  const route = routeTo(id, `host: ${usual.remote_host}; root: ${usual.remote_root}; home: ${home}`);
  return { id, meta, record, leaves, route };
}

/** The record of a request to a second mate. Its name is one hexadecimal digit, repeated. */
export function awaitReply(check: Check, digit: string, id: string, phase: "awaiting_report" | "resolved"): string {
  const token = digit.repeat(16);
  return check.write(`${PENDING}/${token}`, recordText({ corr_id: token, task_id: id, phase }));
}
