import { join } from "node:path";
import * as z from "zod/mini";
import { sha256 } from "../evidence/seal.ts";
import { Refusal } from "../model/refusal.ts";
import { plural } from "../model/words.ts";
import type { Advice } from "./next.ts";
import { readState, removeState, writeState } from "./state.ts";

/** Claude Code overrides the ninth block in a row, which would lose the request that was taken for it. */
export const HIGHEST_BOUND = 8;
export const DEFAULT_BOUND = 5;

/** With `block` the agent goes on, and `reason` is its prompt. `systemMessage` is for the person. */
export type HookAnswer = { decision: "block"; reason: string; systemMessage: string } | { systemMessage: string };

const stopSchema = z.object({
  hook_event_name: z.optional(z.literal("Stop")),
  session_id: z.optional(z.string()),
  stop_hook_active: z.optional(z.boolean()),
});

/** Answers one Stop event. `decide` may take from the queue, so it is called only when the agent can go on. */
export async function answerStop(
  input: string,
  state: string,
  bound: number,
  decide: () => Promise<Advice>,
): Promise<HookAnswer> {
  const stop = parseStop(input);
  const file = join(state, "hooks", `${sha256(stop.session_id ?? "").slice(0, 16)}.json`);
  // It is false at the first stop after a person's own message.
  const continued = stop.stop_hook_active === false ? 0 : (readState(file, z.object({ times: z.int() }))?.times ?? 0);
  const letStop = (why: string): HookAnswer => ({ systemMessage: `verify next: ${why}` });
  if (continued >= bound) return letStop(`stopping, after continuing ${plural(continued, "time")} in a row`);

  const { prompt, reason, text, idle, repeats } = await decide();
  if (idle || (continued > 0 && repeats > 0)) {
    removeState(file);
    return letStop(`stopping: ${idle ? reason : `the last turn made no progress on ${prompt}`}`);
  }
  writeState(file, { times: continued + 1 });
  return { decision: "block", reason: text, systemMessage: `verify next: ${prompt}: ${reason}` };
}

function parseStop(input: string): z.infer<typeof stopSchema> {
  try {
    return stopSchema.parse(JSON.parse(input));
  } catch {
    throw new Refusal("--hook expects the JSON of a Claude Code Stop event on standard input; register it under Stop");
  }
}
