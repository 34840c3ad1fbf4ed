import type { ConfigFile } from "./config.ts";
import type { Suite } from "./suite.ts";

/** Reads the new suite as it is now, with these `sources` in its config. */
export type LoadWith = (sources: ConfigFile["sources"]) => Promise<Suite>;

/** What `init` starts a suite from. */
export interface SuiteTemplate {
  /** The suite's folder, unless the user names one. */
  folder: string;
  /** Owns the rows that are added. */
  ref: string;
  config(checkout: string): ConfigFile;
  write(dir: string, checkout: string): void;
  /** Adds what depends on the written suite. Returns the suite to give rows to, and the config's final `sources`. */
  complete?(load: LoadWith): Promise<{ loaded: Suite; sources: ConfigFile["sources"] }>;
  /** The last lines to print, for the suite in that folder of the checkout. */
  notes(checkout: string, suite: string): string[];
}
