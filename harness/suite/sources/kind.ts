import { lstatSync } from "node:fs";
import * as z from "zod/mini";
import { codeOf } from "../../model/refusal.ts";
import { splitSource } from "../../model/row.ts";
import type { Suite } from "../../model/suite.ts";
import type { Source } from "../../model/verdict.ts";
import { oneLine } from "../../model/words.ts";

/** One kind of place where a product makes promises. */
export interface SourceKind {
  /** What stands before the colon in a row's source. */
  name: string;
  /** Which kind `next` sends you to first: what users were promised comes before what only maintainers see. */
  rank: number;
  /** Its keys under the config's `sources`. */
  settings?: Record<string, z.ZodMiniType>;
  /** Holds the targets that the ledger's rows name, in order, to the product. */
  hold(suite: Suite, targets: readonly string[]): Holding;
}

export interface Holding {
  withoutRow: Source[];
  /** For each target, why the product no longer has it, if it does not. */
  gone: (string | undefined)[];
  /** Holes that the first release did not see. In a suite that it could have run, they only warn. */
  lenient?: Pick<Holding, "withoutRow" | "gone">;
  /** One for each place that the config names and that could not be read, with the cause as its behavior. */
  unread?: Source[];
  /** Why a target that seems gone may only not have been read. Its row is then never pruned. */
  doubtOf?(target: string): string | undefined;
  /** Why the product yields nothing of this kind, where that may be a mistake. */
  barren?: string;
  /** Faults of the product's files that take no row away. */
  warnings?: string[];
}

const MOST_WORDS_IN_ID = 8;
const LONGEST_SENTENCE = 400;

export const FILE_OR_OFF: z.ZodMiniType = z.union([z.string().check(z.minLength(1)), z.literal(false)], {
  error: "a file, or false",
});

export function turnOff(key: string, value: string): string {
  return `to turn this source off, put "${key}": ${value} under "sources" in the config`;
}

/** A product's own description as one cell. A long one is cut after a sentence, or else after a word. */
export function sentenceOf(description: string): string {
  const text = oneLine(description.replace(/\s+/g, " ")).trim();
  if (text.length <= LONGEST_SENTENCE) return text;
  const start = text.slice(0, LONGEST_SENTENCE);
  return /^.*[.!?](?= )/.exec(start)?.[0] ?? `${start.replace(/ \S*$/, "")}...`;
}

/** False too when the system will not say, as in a folder that may not be entered. */
export function isAbsent(path: string): boolean {
  try {
    return !lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    return codeOf(error) === "ENOTDIR";
  }
}

/** For a kind whose rows name its sources one for one. */
export function holdExactly(sources: readonly Source[], targets: readonly string[], whyGone: string): Holding {
  const named = new Set(targets);
  const existing = new Set(sources.map(({ source }) => splitSource(source).target));
  return {
    withoutRow: sources.filter(({ source }) => !named.has(splitSource(source).target)),
    gone: targets.map((target) => (existing.has(target) ? undefined : whyGone)),
  };
}

export function sourceOf(kind: string, target: string, behavior: string): Source {
  return { source: `${kind}:${target}`, id: idFrom(`${kind}-${target}`), behavior };
}

export function idFrom(text: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/[A-Za-z0-9][\w.]*/g) ?? ["row"];
  return words.slice(0, MOST_WORDS_IN_ID).join("-");
}
