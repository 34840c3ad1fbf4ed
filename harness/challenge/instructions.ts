// Sabotage for the rows that an agent's instructions promise: a model that breaks the promise, or the instruction taken away.
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../model/paths.ts";
import type { FeatureResult } from "../model/result.ts";
import { type Row, splitSource } from "../model/row.ts";
import type { SessionOptions } from "../model/session.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { breakingScripts } from "../session/rehearsal/script.ts";
import { removeAgentFile } from "../suite/agent-files.ts";
import { agentsFileOf, withoutSection } from "../suite/sources/agents.ts";

/** One way to break one row's promise. */
export interface Breach {
  row: string;
  /** As the findings name it. */
  label: string;
  sessions?: Partial<SessionOptions>;
  /** Takes the instruction out of a private copy, and says whether it was there. */
  remove?(copy: Suite): boolean;
}

/** A row on which nothing can be tried. */
interface Untried {
  row: string;
  why: string;
}

export type Caught = { word: "caught" } | { word: "missed" | "not tried"; reason: string };

const READ_BY_A_MODEL = ["skill", "slash", "subagent", "agents"];

/** What can be tried on each row that a session claims, or why nothing can. */
export function breachesOf(
  suite: Suite,
  feature: Feature,
  control: FeatureResult,
  rows: readonly Row[],
): (Breach | Untried)[] {
  const isRehearsal = control.grade === "rehearsal";
  const scripts = isRehearsal ? breakingScripts(suite.tracesDir, feature) : new Map<string, string>();
  // A step that is bound to miss need not wait much longer than it took to hold.
  const budgetsSec = isRehearsal ? control.session?.steps.map(({ ms }) => Math.ceil(5 + (3 * ms) / 1000)) : undefined;
  return rows.flatMap(({ id: row, source }): (Breach | Untried)[] => {
    const { kind } = splitSource(source);
    const scriptFile = scripts.get(row);
    const played = scriptFile
      ? [{ row, label: relative(suite.configDir, scriptFile), sessions: { scriptFile, budgetsSec } }]
      : [];
    const removal = {
      row,
      label: source,
      sessions: { isLenient: true, budgetsSec },
      remove: (copy: Suite) => takeAway(copy, source),
    };
    if (kind === "hook" || (!isRehearsal && READ_BY_A_MODEL.includes(kind))) return [...played, removal];
    if (scriptFile || ![...READ_BY_A_MODEL, "readme"].includes(kind)) return played;
    const why = isRehearsal
      ? `a scripted model reads no instructions; write ${feature.name}.breaks-${row}.json`
      : "there is no instruction to take away";
    return [{ row, why }];
  });
}

function takeAway(copy: Suite, source: string): boolean {
  const { kind, target } = splitSource(source);
  return kind === "agents" ? removeSection(copy, target) : removeAgentFile(copy.checkout, source);
}

function removeSection(copy: Suite, target: string): boolean {
  const file = join(copy.checkout, agentsFileOf(copy));
  // A link may lead to a file of the user's.
  const rest =
    existsSync(file) && isWithin(copy.checkout, realpathSync(file)) ? withoutSection(file, target) : undefined;
  if (rest !== undefined) writeFileSync(file, rest);
  return rest !== undefined;
}

/** Only the row's own claim counts, and only when its own conditions turned it red. */
export function judgeBreach(row: string, result: FeatureResult | undefined): Caught {
  if (!result || result.outcome === "error" || result.outcome === "skipped")
    return { word: "not tried", reason: result?.fault ?? result?.skip?.reason ?? "interrupted" };
  const claims = result.claims.filter(({ rows }) => rows.includes(row));
  const missed = result.session?.steps.find(({ ok }) => !ok);
  const [firstLine] = (missed?.reason ?? result.fault ?? "").split("\n", 1);
  if (missed?.cutShort || missed?.vacuous)
    return { word: "not tried", reason: `a step ended before it could judge: ${firstLine}` };
  if (claims.some(({ ok }) => !ok)) return { word: "caught" };
  if (claims.length > 0) return { word: "missed", reason: `no claim on ${row} went red` };
  return { word: "not tried", reason: `it failed before it came to the claim on ${row}: ${firstLine}` };
}
