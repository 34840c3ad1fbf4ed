import type { FeatureResult } from "./result.ts";
import type { Counts } from "./verdict.ts";

export type SideName = "base" | "change";
export type ComparisonWord = "proves" | "proves nothing" | "already broken" | "regressed" | "not compared";
export type ClaimState = "held" | "failed" | "absent";

/** The same checks on two trees. A side keeps its evidence under `base/<feature>/` or `change/<feature>/`. */
export interface Comparison {
  base: Side;
  change: Side;
  features: ComparedFeature[];
  /** Files that differ between the sides, and that no feature was seen to run. */
  changedAndNotRun: string[];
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

/** One claim on both sides. A page finds its detail and commands in the side's feature, by its text. */
export interface PairedClaim {
  text: string;
  rows: string[];
  base: ClaimState;
  change: ClaimState;
}
