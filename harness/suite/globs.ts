import * as z from "zod/mini";
import { LIMITS } from "../model/limits.ts";

/** A glob becomes a regular expression, and each wildcard or choice multiplies the ways in which it can fail to match. */
export function globFault(glob: string): string | undefined {
  const { globCharacters, globWildcards, globGroups } = LIMITS;
  if (glob.length > globCharacters) return `at most ${globCharacters} characters`;
  // Nothing in brackets or behind a backslash is special.
  let rest = glob.replace(/\\./gs, "_").replace(/\[[^\]/*+(){}]*\]/g, "@");
  if (count(rest, /[({]/g) > globGroups) return `at most ${globGroups} groups in braces or parentheses`;
  if (/[)@\]}]\+(?!\()|[*+]\([^)]*[*+?({]/.test(rest)) return "no repetition within or after a group";
  // Of a group's choices, only the one with the most wildcards counts.
  const widest = (group: string): string =>
    group
      .slice(1, -1)
      .split(/[,|]/)
      .reduce((a, b) => (count(b, /[*+]/g) > count(a, /[*+]/g) ? b : a));
  for (let round = 0; round < globGroups; round++) rest = rest.replace(/\{[^{}()]*\}|\([^{}()]*\)/g, widest);
  const names = rest.split("/");
  const wildcards = names.map((name) => (name === "**" ? 0 : count(name, /\*+|(?<!\+)\+/g)));
  const isTooWide = Math.max(count(rest, /\*\*+/g), ...wildcards) > globWildcards;
  return isTooWide ? `at most ${globWildcards} of * in one name, and as many of **` : undefined;
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

export const isQuickGlob: z.core.$ZodCheck<string> = z.refine<string>((glob) => globFault(glob) === undefined, {
  error: ({ input }) => `a glob within the limit of ${globFault(String(input))}`,
});
