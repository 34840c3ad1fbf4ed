import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import type { Source } from "../model/verdict.ts";
import { appendRow, editLedger } from "./edit.ts";
import { readSoundLedger } from "./ledger.ts";
import { ownerChecker } from "./refs.ts";

/** Adds an unproven row for each source that has none, and returns those. */
export function fillHoles(suite: Suite, ref: string): Promise<Source[]> {
  requireOwner(suite, ref);
  return editLedger(suite, (table) => {
    const { withoutRow } = readSoundLedger(suite, table).holes;
    for (const source of withoutRow) appendRow(table, { ...source, status: "unproven", ref });
    return withoutRow;
  });
}

export function requireOwner(suite: Suite, ref: string): void {
  const fault = ownerChecker(suite)(ref.trim());
  if (fault) throw new Refusal(`--ref: ${fault}`);
}
