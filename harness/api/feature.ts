import type { Check } from "./context.ts";

/** Write these as literals: the doctor reads them without running the check. */
export interface FeatureOptions {
  /** Programs on PATH; or, with a slash, files of the checkout. The check skips, naming one that is missing. */
  needs?: string[];
  /** The rows of claims that name none. */
  proves?: string[];
  /** In place of the config's `timeoutSec`. */
  timeoutSec?: number;
  /** The check talks to an agent, and runs only with `VERIFY_REAL_SESSION=1` or `--rehearse`. */
  session?: boolean;
}

export type Drive = (check: Check) => void | Promise<void>;

export interface FeatureDefinition {
  options: FeatureOptions;
  drive: Drive;
}

/** Declares a check. A `.verify.ts` file exports one as its default. */
export function feature(drive: Drive): FeatureDefinition;
export function feature(options: FeatureOptions, drive: Drive): FeatureDefinition;
export function feature(first: FeatureOptions | Drive, second?: Drive): FeatureDefinition {
  return typeof first === "function" ? { options: {}, drive: first } : { options: first, drive: second as Drive };
}
