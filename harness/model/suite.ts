import type { Config, ConfigFile } from "./config.ts";
import type { Finding } from "./finding.ts";
import type { HelpAnswer } from "./help.ts";
import type { LostAssertion } from "./lost.ts";
import type { Row } from "./row.ts";
import type { SessionProfile } from "./session.ts";
import type { Holes } from "./verdict.ts";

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
  /** The kinds of check that it was searched for. */
  checkKinds: readonly CheckKind[];
  /** Without receipts, the evidence cell is all that is kept of a recorded session. */
  keepsReceipts: boolean;
  /** What each tool of `sources.subcommands` answered. Absent until they are asked. */
  helps?: ReadonlyMap<string, HelpAnswer>;
  /** For a ledger that another tool keeps. */
  translation?: LedgerTranslation;
}

export interface LedgerTranslation {
  row(row: Row): Row;
  /** Of the holes that we find, those that count there; the rest only warn. */
  holes(rows: readonly Row[], found: Holes): { counted: Holes; uncounted: Holes };
}

/** How the checks of one kind are found and read. */
export interface CheckKind {
  name: string;
  /** A file in `featuresDir` is looked at only when its feature has no other check. */
  folder: "checksDir" | "tracesDir" | "featuresDir";
  /** What follows the feature's name in the name of its file. */
  ending: string;
  /** Undefined when the file is no check. */
  readHeader(source: string, place: CheckPlace): Header | undefined;
}

export interface CheckPlace extends Pick<Suite, "checkout" | "configDir"> {
  file: string;
}

/** A page of the product, or one section of it, whose blocks belong to a Markdown check. */
export interface Examples {
  /** In the user's own checkout, so that a private copy of another commit is held to today's page. */
  file: string;
  shown: string;
  anchor: string | undefined;
  /** The line of the feature file that names it. */
  line: number;
}

/** What a check says about itself, read without running it. */
export interface Header {
  grade: "drive" | "session";
  /** Programs on PATH; or, with a slash, files of the checkout. */
  needs: string[];
  /** The rows of claims that name none; for a trace, the rows it lists. */
  proves: string[];
  timeoutSec?: number;
  /** Globs of further inputs, from the checkout. */
  /** Files and folders of the suite that it takes into its session, from the suite's folder. */
  brings?: string[];
  uses?: string[];
  /** False when its result is never to be reused. */
  reuse?: boolean;
  /** Some of this is worked out when the check loads, so only the check can tell. */
  isComputed?: boolean;
  examples?: Examples[];
  /** Why the rest could not be read. */
  fault?: LostAssertion;
  /** Its source marks a claim `[known]`. */
  marksKnown?: true;
}

export interface Feature extends Header {
  name: string;
  /** The name of its kind of check. */
  kind: string;
  file: string;
  /** What a row's ref calls it, where that is not its name. */
  ref?: string;
  /** The folder inside `VERIFY_KEEP` that it makes for its evidence, if it makes one. */
  keepFolder?: string;
}

export type DoctorCheck = (suite: Suite) => Finding[] | Promise<Finding[]>;

/** What a product adds to the core. A profile module exports one as its default. */
export interface Profile {
  name: string;
  /** Defaults for the keys of the config. */
  defaults?: ConfigFile;
  /** Programs that the profile brings along, by name. Each is on every check's PATH. */
  tools?: Record<string, string[]>;
  /** A folder of stand-ins, on PATH behind the suite's own. */
  standIns?: string;
  /** Matches the variables that steer the product, so that the doctor can name those it withholds. */
  variables?: RegExp;
  doctor?: DoctorCheck;
  /** Predicates and health check. Loaded only when there is a trace to read or a session to run. */
  session?: () => SessionProfile | Promise<SessionProfile>;
}
