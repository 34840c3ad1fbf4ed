import * as z from "zod/mini";
import { readSoundLedger } from "../../ledger/ledger.ts";
import { Refusal } from "../../model/refusal.ts";
import { NAME } from "../../model/row.ts";
import type { Suite } from "../../model/suite.ts";
import { score } from "../../proof/score.ts";
import { validate } from "../../suite/validate.ts";
import { readList } from "../list-file.ts";

const TIERS = ["opus", "sonnet", "haiku"] as const;
export type Tier = (typeof TIERS)[number];

/** One question, for one agent. */
export interface Unit {
  key: string;
  brief: string;
  model: Tier;
}

const unitSchema = z.strictObject({
  key: z.string().check(z.regex(NAME, { error: "a name of letters, digits, dots and hyphens" })),
  brief: z.string().check(z.regex(/\S/, { error: "a question" })),
  model: z._default(z.enum(TIERS), "sonnet"),
});

export function readUnits(file: string): Unit[] {
  const entries = readList(file, '{"key": "callers", "brief": "Who still calls the old endpoint?"}');
  const units = entries.map((entry, index) => validate(unitSchema, entry, `${file}: unit ${index + 1}`));
  const twice = units.find(({ key }, index) => units.findIndex((other) => other.key === key) < index);
  if (twice) throw new Refusal(`${file}: two units have the key ${JSON.stringify(twice.key)}; give each its own`);
  return units;
}

/** The rows that the ledger itself calls unproven. One that only waits for a run needs no research. */
export async function unprovenUnits(suite: Suite): Promise<Unit[]> {
  const { rows } = await score(suite, readSoundLedger(suite), []);
  const open = rows.filter(({ status, counts }) => status === "unproven" && counts === "unproven");
  if (open.length === 0) throw new Refusal("the ledger has no unproven row; name a file of units");
  return open.map(({ id, source, behavior }) => ({
    key: id,
    model: "sonnet",
    brief: `The product claims (${source}): ${behavior}\nFind where that is implemented, how a user reaches it, and what a check would have to observe to prove it.`,
  }));
}
