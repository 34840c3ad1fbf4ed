import type { CommandState } from "./coverage.ts";
import type { FeatureResult } from "./result.ts";
import type { Counts } from "./verdict.ts";

export type SideName = "base" | "change";
export type ComparisonWord = "proves" | "proves nothing" | "already broken" | "regressed" | "not compared";
/** In the order in which they are shown. */
export const COMPARISON_WORDS: readonly ComparisonWord[] = [
  "regressed",
  "proves",
  "already broken",
  "not compared",
  "proves nothing",
];
export const GREEN_ON_BOTH = "green on both sides";
export type ClaimState = "held" | "failed" | "absent";

/** The same checks on two trees. A side keeps its evidence under `base/<feature>/` or `change/<feature>/`. */
export interface Comparison {
  base: Side;
  change: Side;
  features: ComparedFeature[];
  /** Files that differ between the sides, and that no feature was seen to run. */
  changedAndNotRun: string[];
  /** The base's checks that the change edits or removes. No side runs them as they were. */
  editedChecks?: string[];
  /** The product's files that differ between the sides, from the checkout. */
  changed: string[];
  /** The argument of `compare` that gives these sides again, with commits for names. */
  range: string;
  /** Why the sides do not differ in the product, if they do not. */
  noDifference?: string;
  /** What the copies were given, and what ran or was taken over. */
  notes: string[];
  staleReceipts: StaleReceipt[];
  /** Under `--coverage`: the changed scripts that have changed commands, or of which that cannot be told. */
  coverage?: ChangedScript[];
}

/** The receipt of a session, which the change makes stale. */
export interface StaleReceipt {
  feature: string;
  rows: string[];
  /** What has changed since it was recorded. */
  by: string[];
}

export interface ChangedScript {
  /** From the checkout. */
  path: string;
  commands: ChangedCommand[];
  /** Why nothing can be said of the script. */
  notMeasurable?: string;
  /** Why more may have run than was seen. */
  doubt?: string;
}

export interface ChangedCommand {
  /** On the change. */
  line: number;
  lastLine: number;
  /** Its start. */
  text: string;
  state: CommandState;
}

export interface Side {
  /** What the user called it, such as `origin/main` or `the working tree`. */
  label: string;
  commit?: string;
  counts: Counts;
  features: FeatureResult[];
}

export interface ComparedFeature {
  name: string;
  word: ComparisonWord;
  reason: string;
  claims: PairedClaim[];
}

/** One claim on both sides. Its detail and commands are in the side's feature. */
export interface PairedClaim {
  text: string;
  rows: string[];
  base: ClaimState;
  change: ClaimState;
  /** Its position among the claims of each side that made it. */
  index: Partial<Record<SideName, number>>;
}
