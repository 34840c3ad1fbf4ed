import { plural } from "../../model/words.ts";
import type { Answer, Role } from "./answers.ts";
import { type Cited, checkCitations } from "./citations.ts";
import type { Tier, Unit } from "./units.ts";

export const VERIFY_MODES = ["all", "key", "none"] as const;
export type VerifyMode = (typeof VERIFY_MODES)[number];

export interface Item {
  id: string;
  unit: string;
  model: Tier;
  claim: string;
  /** The mapper says that a plan would rest on it. */
  key: boolean;
  evidence: Cited[];
  /** `not-checked` is ours, for what the verifier was not given. It cannot say that itself. */
  verdict: "confirmed" | "adjusted" | "rejected" | "unverifiable" | "not-checked";
  /** The claim as it was, before it was adjusted. */
  original?: string;
  note?: string;
  verifier_evidence?: Cited[];
}

export interface Findings {
  units: Unit[];
  dropped_units: string[];
  gaps: string[];
  unfilled_gaps: string[];
  items: Item[];
  dropped_items: { unit: string; claim: string; why: string }[];
  summary?: string;
  /** `unconfirmed` lists those of `claims` that are neither confirmed nor adjusted. */
  work_items: { title: string; why: string; claims: string[]; unconfirmed: string[] }[];
}

export interface Team {
  /** The copy that the agents read. */
  root: string;
  /** Undefined when the agent died, or its answer was of no use. */
  ask<R extends Role>(role: R, name: string, model: Tier, input: object): Promise<Answer<R> | undefined>;
  log(line: string): void;
}

export const MOST_UNITS = 10;
const MOST_GAPS = 3;

/** Map, critic, gap-fill, verify, synthesize. Each stage starts when all of the one before has ended. */
export async function investigate(all: readonly Unit[], mode: VerifyMode, team: Team): Promise<Findings> {
  const units = all.slice(0, MOST_UNITS);
  const dropped_units = all.slice(MOST_UNITS).map(({ key }) => key);
  if (dropped_units.length > 0)
    team.log(
      `left out ${plural(dropped_units.length, "unit")} past the first ${MOST_UNITS}: ${dropped_units.join(", ")}`,
    );
  const mapped = await map(units, team);

  const critique = await team.ask("critic", "critic", "opus", { units, claims: mapped.items.map(forAgents) });
  const gaps = critique?.gaps ?? [];
  // A unit's key has no space, so these cannot collide with one.
  const gapUnits = gaps
    .slice(0, MOST_GAPS)
    .map((brief, at): Unit => ({ key: `gap ${at + 1}`, brief, model: "sonnet" }));
  const filled = await map(gapUnits, team);
  const unfilled = gapUnits.filter(({ key }) => !filled.items.some(({ unit }) => unit === key));

  const items = await verify([...mapped.items, ...filled.items], mode, team);
  return {
    units,
    dropped_units,
    gaps,
    unfilled_gaps: [...unfilled.map(({ brief }) => brief), ...gaps.slice(MOST_GAPS)],
    items,
    dropped_items: [...mapped.dropped, ...filled.dropped],
    ...(await synthesize(units, items, team)),
  };
}

async function map(units: readonly Unit[], team: Team): Promise<{ items: Item[]; dropped: Findings["dropped_items"] }> {
  const answers = await Promise.all(units.map(({ key, brief, model }) => team.ask("mapper", key, model, { brief })));
  const items: Item[] = [];
  const dropped: Findings["dropped_items"] = [];
  for (const [at, { key: unit, model }] of units.entries()) {
    for (const [index, { claim, key, evidence }] of (answers[at]?.claims ?? []).entries()) {
      const { held, faults } = checkCitations(team.root, evidence);
      // One made-up citation is enough: the others cannot vouch for it.
      if (faults.length > 0 || held.length === 0)
        dropped.push({ unit, claim, why: faults.join("; ") || "no evidence" });
      else items.push({ id: `${unit}#${index + 1}`, unit, model, claim, key, evidence: held, verdict: "not-checked" });
    }
  }
  return { items, dropped };
}

async function verify(items: Item[], mode: VerifyMode, team: Team): Promise<Item[]> {
  const chosen = items.filter(({ model, key }) => mode === "all" || model === "haiku" || (mode === "key" && key));
  if (chosen.length === 0) return items;
  const answer = await team.ask("verifier", "verifier", "opus", { claims: chosen.map(forAgents) });

  const judge = (item: Item): Item => {
    const open = (note: string): Item => ({ ...item, verdict: "unverifiable", note });
    const [said, ...more] = answer?.verdicts.filter(({ id }) => id === item.id) ?? [];
    if (!said) return open(answer ? "the verifier gave no verdict" : "the verifier did not answer");
    if (more.length > 0) return open("the verifier gave more than one verdict");
    const { verdict, correction, note } = said;
    if (verdict === "unverifiable") return open(note ?? "the verifier could not reproduce it");
    // Rejecting takes evidence too, or a verifier that could not look would delete a true claim.
    const { held, faults } = checkCitations(team.root, said.evidence);
    if (faults.length > 0 || held.length === 0)
      return open(`the verifier said ${verdict}, with ${faults.length > 0 ? faults.join("; ") : "no evidence"}`);
    const judged = { ...item, verdict, note, verifier_evidence: held };
    if (verdict !== "adjusted") return judged;
    return correction ? { ...judged, claim: correction, original: item.claim } : open("adjusted, with no correction");
  };
  return items.map((item) => (chosen.includes(item) ? judge(item) : item));
}

async function synthesize(units: Unit[], items: Item[], team: Team): Promise<Pick<Findings, "summary" | "work_items">> {
  const those = (...verdicts: Item["verdict"][]): Item[] => items.filter(({ verdict }) => verdicts.includes(verdict));
  const groups = {
    verified: those("confirmed", "adjusted"),
    not_checked: those("not-checked"),
    open_questions: those("unverifiable"),
  };
  const given = Object.values(groups).flatMap((group) => group.map(({ id }) => id));
  if (given.length === 0) return { work_items: [] };
  const input = Object.fromEntries(Object.entries(groups).map(([name, group]) => [name, group.map(forAgents)]));
  const answer = await team.ask("synthesizer", "synthesizer", "opus", { units, ...input });

  const work_items = (answer?.work_items ?? []).flatMap((work) => {
    if (work.claims.length > 0 && work.claims.every((id) => given.includes(id)))
      return { ...work, unconfirmed: work.claims.filter((id) => !groups.verified.some((item) => item.id === id)) };
    team.log(`left out the work item "${work.title}": it does not rest on claims that the synthesizer was given`);
    return [];
  });
  return { summary: answer?.summary, work_items };
}

function forAgents({ id, claim, evidence, verifier_evidence }: Item): object {
  return { id, claim, evidence: (verifier_evidence ?? evidence).map(({ checked: _, ...citation }) => citation) };
}
