import type { Check } from "./context.ts";

/** Write `timeoutSec` and `session` as literals. Where another is not one, the doctor has to load the check to learn it. */
export interface FeatureOptions {
  /** Programs on PATH; or, with a slash, files of the checkout. The check skips, naming one that is missing. */
  needs?: string[];
  /** The rows of claims that name none. */
  proves?: string[];
  /** In place of the config's `timeoutSec`. */
  timeoutSec?: number;
  /** Globs, from the checkout, of further files that the result depends on. They beat the config's `ignore` and git's. */
  uses?: string[];
  /** False for a check whose result must never be reused, such as one that asks a live service. */
  reuse?: boolean;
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
