import type * as z from "zod/mini";
import { splitSource } from "../../model/row.ts";
import type { Suite } from "../../model/suite.ts";
import type { Source } from "../../model/verdict.ts";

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
  /** Why the product yields nothing of this kind, where that may be a mistake. */
  barren?: string;
  /** Faults of the product's files that take no row away. */
  warnings?: string[];
}

const MOST_WORDS_IN_ID = 8;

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
