import { distance } from "fastest-levenshtein";

/** A user's mistake, or something we will not do. Printed without a stack trace; exit status 2. */
export class Refusal extends Error {}

const MOST_NAMES_LISTED = 12;

/** Words a misspelt name: `unknown row "ad"; did you mean "add"?` */
export function unknownName(kind: string, name: string, known: Iterable<string>): string {
  const names = [...known];
  const lead = `unknown ${kind} ${JSON.stringify(name)}`;
  const closest = nearest(name, names);
  if (closest === undefined) return `${lead}; there are none`;
  const listing = names.length > 1 && names.length <= MOST_NAMES_LISTED ? ` Known: ${names.join(", ")}` : "";
  return `${lead}; did you mean ${JSON.stringify(closest)}?${listing}`;
}

export function nearest(name: string, known: readonly string[]): string | undefined {
  const wanted = name.slice(0, 200).toLowerCase();
  let best: { name: string; cost: number } | undefined;
  for (const candidate of known) {
    const lower = candidate.toLowerCase();
    // A name cut short is nearer to its whole than edit distance says.
    const cost = distance(wanted, lower) / (wanted.length > 2 && lower.includes(wanted) ? 4 : 1);
    if (!best || cost < best.cost) best = { name: candidate, cost };
  }
  return best?.name;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
