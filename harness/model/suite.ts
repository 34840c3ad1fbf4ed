import type { Config } from "./config.ts";
import type { Profile } from "./profile.ts";

/** A suite and the checkout it is aimed at. Every path is absolute, with symlinks resolved. */
export interface Suite {
  checkout: string;
  /** The folder of `verify.config.json`. */
  configDir: string;
  /** The folder of the ledger. Refs to headings are relative to it. */
  dir: string;
  ledgerFile: string;
  lockFile: string;
  featuresDir: string;
  checksDir: string;
  tracesDir: string;
  standInsDir: string;
  config: Config;
  profile: Profile;
  /** Sorted by name. */
  features: Feature[];
  /** The names that have a file in `features/`. */
  described: string[];
  /** Feature files without a check, checks without a feature file, and names that cannot be used. */
  faults: string[];
  /** Set for a layout whose claims name no rows and which keeps no receipts. */
  legacy?: LegacyLayout;
}

export interface LegacyLayout {
  /** The entry points that the layout's own table lists, by path under `bin/`. */
  entryPoints: string[];
  /** The variable through which its checks learn where to keep evidence. */
  keepVariable: string;
}

export type CheckKind = "shell" | "typescript" | "trace";

/** What is known of a check without running it. */
export interface Feature {
  name: string;
  kind: CheckKind;
  file: string;
  grade: "drive" | "session";
  /** Programs on PATH; or, with a slash, files of the checkout. */
  needs: string[];
  /** The rows of claims that name none; for a trace, the rows it lists. */
  proves: string[];
  timeoutSec?: number;
}
