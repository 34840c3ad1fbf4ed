import { someOf } from "./words.ts";

/** What a result depends on, beside the files that `ran` and the run's `files.json` tell. */
export interface Inputs {
  /** Its key among the run's `machines`. */
  machine: string;
  /** The check's `needs`. */
  needs: string[];
  /** The check's `uses`. */
  uses: string[];
  /** The hash of each file that `uses` matched, of another feature's files that it named, and of those that it used from beside the checkout. */
  files: Record<string, string>;
  /** Patterns by which it may have read scripts. A new script that fits one is an input. */
  globs: string[];
  /** Patterns by which it may have started or looked for scripts. Whether those are there and executable is an input. */
  names: string[];
  /** A hash of each row that its claims name, as the row read when the check ran. */
  rows: Record<string, string>;
  /** That of `--timeout`. */
  timeoutSec?: number;
  /** Absent when it ran unconfined. */
  confined?: true;
}

/** What a run's checks had around them. */
export interface Machine {
  salt: string;
  /** A salted hash of each variable that came from the caller. */
  variables: Record<string, string>;
  /** What tells each needed program, bash and Node among them, from another. */
  programs: Record<string, string>;
  platform: string;
  verify: string;
}

/** One reason why a result is outdated. */
export type Change =
  | { kind: "file" | "variable" | "program" | "row" | "file under the run"; name: string }
  | { kind: "platform" | "verify" | "code" };

export function isOfMachine({ kind }: Change): boolean {
  return ["variable", "program", "platform", "verify"].includes(kind);
}

/** `bin/add, the variable MODE changed` */
export function describeChanges(changes: readonly Change[]): string {
  const isUnderRun = changes.every(({ kind }) => kind === "file under the run");
  return `${someOf([...new Set(changes.map(subjectOf))], 3)} changed${isUnderRun ? " under its run" : ""}`;
}

function subjectOf(change: Change): string {
  switch (change.kind) {
    case "file":
    case "file under the run":
      return change.name;
    case "variable":
    case "program":
      return `the ${change.kind} ${change.name}`;
    case "row":
      return `the source of the row ${change.name}`;
    case "verify":
      return "verify itself";
    case "platform":
    case "code":
      return `the ${change.kind}`;
  }
}
