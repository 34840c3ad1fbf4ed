import type { ConfigFile } from "./config.ts";

/** What `init` starts a suite from. */
export interface SuiteTemplate {
  /** The suite's folder, unless the user names one. */
  folder: string;
  /** Owns the rows that are added. */
  ref: string;
  config(checkout: string): ConfigFile;
  write(dir: string, checkout: string): void;
  /** The last lines to print, for the suite in that folder of the checkout. */
  notes(checkout: string, suite: string): string[];
}
