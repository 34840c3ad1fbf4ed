import type { ConfigFile } from "./config.ts";
import type { SessionProfile } from "./session.ts";
import type { Suite } from "./suite.ts";

/** One line of the doctor. */
export interface Finding {
  level: "ok" | "warn" | "not ok";
  text: string;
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
