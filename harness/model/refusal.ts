import { distance } from "fastest-levenshtein";

/** A user's mistake, or something we will not do. Printed without a stack trace; exit status 2. */
export class Refusal extends Error {}

const MOST_NAMES_LISTED = 12;

/** Words a misspelt name: `unknown row "ad"; did you mean "add"?` It suggests a name only when one is near. */
export function unknownName(kind: string, name: string, known: Iterable<string>): string {
  const names = [...known];
  const lead = `unknown ${kind} ${JSON.stringify(name)}`;
  if (names.length === 0) return `${lead}; there are none`;
  const closest = nearest(name, names);
  const listing = names.length <= MOST_NAMES_LISTED ? ` Known: ${names.join(", ")}` : "";
  if (closest === undefined) return listing ? `${lead}.${listing}` : lead;
  return `${lead}; did you mean ${JSON.stringify(closest)}?${names.length > 1 ? listing : ""}`;
}

/** The name that this one is most likely a slip for, if any is. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const bare = (text: string): string => text.slice(0, 200).toLowerCase().replace(/^-+/, "");
  const wanted = bare(name);
  let best: { name: string; cost: number } | undefined;
  for (const candidate of known) {
    const cost = slipCost(wanted, bare(candidate));
    if (cost !== undefined && (!best || cost < best.cost)) best = { name: candidate, cost };
  }
  return best?.name;
}

/** Undefined when more than a third of the letters differ. */
function slipCost(typed: string, meant: string): number | undefined {
  const edits = distance(typed, meant);
  // A name cut short is nearer to its whole than edit distance says, and so is one with two letters swapped.
  if (typed.length > 2 && meant.includes(typed)) return edits / 4;
  const isSwap = edits === 2 && [...typed].sort().join("") === [...meant].sort().join("");
  const cost = isSwap ? 1 : edits;
  const isExtended = meant.length > 2 && typed.startsWith(meant);
  return isExtended || cost * 3 <= Math.max(typed.length, meant.length) ? cost : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
