import { LIMITS } from "../../model/limits.ts";
import { messageOf, nearest } from "../../model/refusal.ts";
import type { Predicate, SessionView } from "../../model/session.ts";
import { escapePattern } from "../../model/words.ts";
import { globFault } from "../../suite/globs.ts";

/** One of the conditions that `&&` joins. */
export interface Condition {
  text: string;
  negated: boolean;
  predicate: Predicate;
  args: string[];
}

export type Baselines = Map<Condition, unknown>;

/** `blind`: a probe could not look, which is neither yes nor no. */
export type Judgement =
  { kind: "holds"; found: string[] } | { kind: "fails" | "blind"; reason: string; missed?: string };

const ARGUMENTS: Record<string, string> = {
  NAME: "(?!\\.+(?:$|[:>]))[A-Za-z0-9._-]+",
  N: "0*[1-9]\\d*",
  PATH: "[^:]+",
  COMMAND: ".*?\\S.*?",
  TEXT: ".+",
  TOOL: "[\\w.-]+",
  TITLE: "[^\\s:]+(?::[^\\s:]+)*",
};
const ARGUMENT = /\b(NAME|N|PATH|COMMAND|TEXT|TOOL|TITLE|[\w-]+(?:\|[\w-]+)+)\b/;
/** Words from the agent's screen, which early traces waited for. */
const SCREEN_TEXT = /^(pong|bypass permissions on)$/i;

export function parseConditions(
  source: string,
  catalog: readonly Predicate[],
): { conditions: Condition[]; faults: string[] } {
  if (source.length > LIMITS.lineCharacters)
    return { conditions: [], faults: [`is over the limit of ${LIMITS.lineCharacters} characters`] };
  const parsed = source.split("&&").map((text) => parseCondition(text.trim(), catalog));
  return {
    conditions: parsed.filter((item) => typeof item !== "string"),
    faults: parsed.filter((item) => typeof item === "string"),
  };
}

function parseCondition(text: string, catalog: readonly Predicate[]): Condition | string {
  const negated = text.startsWith("!");
  const plain = text.slice(Number(negated)).trim();
  if (plain === "") return "has an empty condition";
  if (SCREEN_TEXT.test(plain)) return `waits for "${plain}", but what the agent prints is never a claim`;
  const predicate = catalog.find(({ form }) => nameOf(form) === nameOf(plain));
  if (!predicate) {
    const names = catalog.map(({ form }) => nameOf(form));
    const closest = catalog[names.indexOf(nearest(nameOf(plain), names) ?? "")];
    return `has the unknown condition "${text}"${closest ? `; did you mean ${closest.form}?` : ""}`;
  }
  // Splitting on a group leaves the literal parts at even places and the arguments at odd ones.
  const parts = predicate.form.split(ARGUMENT);
  const pattern = parts.map((part, index) => (index % 2 ? `(${ARGUMENTS[part] ?? part})` : literal(part)));
  const args = new RegExp(`^${pattern.join("")}$`, "s").exec(plain)?.slice(1);
  if (!args) return `has "${text}", which must read ${predicate.form}${parts.includes("N") ? " with N from 1" : ""}`;
  const outside = args.find((arg, index) => parts[index * 2 + 1] === "PATH" && leavesItsFolder(arg));
  if (outside || /^[\w.]+:[A-Za-z]:[\\/].*:/.test(plain)) return `has "${text}", whose path is not inside the home`;
  const [limit] = args.flatMap(
    (arg, index) => (parts[index * 2 + 1] === "PATH" && globFault(arg.replace(/[^*/]/g, "x"))) || [],
  );
  if (limit) return `has "${text}", whose path is past the limit of ${limit}`;
  if (negated && predicate.role === "timing") return `negates ${plain}, which only says when to look`;
  return { text: negated ? `!${plain}` : plain, negated, predicate, args };
}

/** Square brackets stand around what may be left out. */
function literal(part: string): string {
  return escapePattern(part).replaceAll("\\[", "(?:").replaceAll("\\]", ")?");
}

function nameOf(form: string): string {
  return /^[^:>=<[\s]*/.exec(form)?.[0] ?? "";
}

function leavesItsFolder(path: string): boolean {
  return /^[\\/]/.test(path) || path.split(/[\\/]/).includes("..");
}

/**
 * Looks from left to right. One condition that fails settles it, whatever the others could not see. A `never` also holds
 * if it did at an earlier time, as far as the journal and the files tell when each thing happened.
 */
export async function judge(
  conditions: readonly Condition[],
  view: SessionView,
  baselines: Baselines,
  key: "until" | "never" = "until",
  onHeld?: (condition: Condition, found: string) => void,
): Promise<Judgement> {
  let blind: Judgement | undefined;
  const seen: string[] = [];
  let [from, upTo] = [0, Number.POSITIVE_INFINITY];
  for (const condition of conditions) {
    const { text, negated, predicate, args } = condition;
    try {
      const { holds, found, since } = await predicate.look(view, args, baselines.get(condition));
      // That a file never lacks a text cannot be said once the file is gone.
      if (key === "never" && negated && holds === "missing") throw new Error(found);
      const heldBefore = key === "never" && negated && predicate.role === "journal" && since !== undefined;
      if (heldBefore) upTo = Math.min(upTo, since);
      else if (holds !== !negated) return { kind: "fails", reason: `${text} does not hold: ${found}`, missed: text };
      else if (!negated || predicate.role !== "journal") from = Math.max(from, (!negated && since) || Date.now());
      if (from > upTo) return { kind: "fails", reason: "its conditions never held together" };
      onHeld?.(condition, found);
      seen.push(predicate.role === "journal" && predicate.baseline ? `since the message, ${found}` : found);
    } catch (error) {
      blind ??= { kind: "blind", reason: `could not look for ${text}: ${messageOf(error)}` };
    }
  }
  return blind ?? { kind: "holds", found: seen };
}

export async function takeBaselines(conditions: readonly Condition[], view: SessionView): Promise<Baselines> {
  const baselines: Baselines = new Map();
  for (const condition of conditions)
    baselines.set(condition, await condition.predicate.baseline?.(view, condition.args));
  return baselines;
}
