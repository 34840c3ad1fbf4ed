// Holds the rows that a check's claims name to the ledger, and to what ran.

import { mistypedTag } from "../assertions/tags.ts";
import type { LostAssertion } from "../model/lost.ts";
import { unknownName } from "../model/refusal.ts";
import type { Claim } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import { splitSource } from "../model/row.ts";
import type { ScriptState } from "../model/script-state.ts";
import { describeDoubt } from "../model/script-state.ts";
import type { CheckUsage } from "../usage/observer.ts";
import type { CheckLog } from "./check-log.ts";

/** A row that the ledger lacks, or a tag that was not read as one, would give a claim's word to the wrong rows. */
export function checkTags(log: CheckLog, check: string, rowIds: ReadonlySet<string>): void {
  for (const claim of log.claims) {
    const stranger = claim.rows.find((id) => !rowIds.has(id));
    if (stranger !== undefined) {
      const problem = `a claim names an ${unknownName("row", stranger, rowIds)}`;
      log.addLost({ ...placeIn(claim, check), problem, cure: "mend the name, or add the row" });
      // Each suggestion searches the whole ledger.
      return;
    }
    const advice = log.untagged.has(claim) && mistypedTag(claim.text, claim.rows, rowIds);
    const isKnown = advice && log.lost.some(({ problem }) => problem === advice.problem);
    if (advice && !isKnown) log.addLost({ ...placeIn(claim, check), ...advice }, claim);
    else if (advice && !claim.ok) claim.lost = true;
  }
}

function placeIn({ at }: Claim, check: string): Pick<LostAssertion, "file" | "line"> {
  const [, file, line] = /^(.*):(\d+)$/s.exec(at ?? "") ?? [];
  return file === undefined ? { file: check } : { file, line: Number(line) };
}

/** Notes on each claim that held the rows whose script did not run, and those of which that could not be told. */
export function markClaims(log: CheckLog, usage: CheckUsage, rows: ReadonlyMap<string, Row>): void {
  const { stateOf, subcommandStateOf, hider } = usage;
  const notes = new Set(hider ? [`not all that ran was seen: ${hider} can start a script out of sight`] : []);
  const states = new Map<string, ScriptState | undefined>();
  for (const claim of log.claims.filter(({ ok }) => ok)) {
    for (const row of claim.rows) {
      const { kind, target } = splitSource(rows.get(row)?.source ?? "");
      if (!states.has(row))
        states.set(row, kind === "bin" ? stateOf(target) : kind === "sub" ? subcommandStateOf(target) : undefined);
      const found = states.get(row);
      if (found?.state === "did not run") {
        claim.unearned = [...(claim.unearned ?? []), row];
        notes.add(`no claim earns ${row}: its ${kind === "sub" ? "subcommand" : "script"} was seen not to run`);
      } else if (found?.state === "not observed") {
        claim.unobserved = [...(claim.unobserved ?? []), { row, cause: found.cause, by: found.by }];
        notes.add(`the script of ${row} was not observed: ${describeDoubt(found)}`);
      }
    }
  }
  for (const text of notes) log.add({ type: "note", text });
}

/** A session earns a skill, hook, slash command or subagent nothing when the agent's journal shows no use of it. */
export function markUnused(log: CheckLog, unused: readonly string[], rows: ReadonlyMap<string, Row>): void {
  for (const claim of log.claims.filter(({ ok }) => ok)) {
    for (const row of claim.rows) {
      const source = rows.get(row)?.source ?? "";
      if (!unused.includes(source)) continue;
      claim.unearned = [...(claim.unearned ?? []), row];
      log.add({ type: "warning", text: `the agent's journal shows no use of ${source}` });
    }
  }
}
