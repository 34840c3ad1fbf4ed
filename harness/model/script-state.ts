/** Why it cannot be told whether a script ran. `by` is the file or the command that is the cause. */
export interface Doubt {
  cause:
    | "no hook"
    | "own hook"
    | "not bash"
    | "sourced"
    | "other shell"
    | "hook dropped"
    | "gone"
    | "outside"
    | "round"
    | "arguments";
  by?: string;
}

/** What became of an entry point in one check. */
export type ScriptState = { state: "ran" } | { state: "did not run" } | ({ state: "not observed" } & Doubt);

export function describeDoubt({ cause, by }: Doubt): string {
  switch (cause) {
    case "no hook":
      return "bash did not note what it ran; see `verify doctor`";
    case "own hook":
      return "the config sets BASH_ENV";
    case "not bash":
      return "only a plain bash script is seen to start";
    case "sourced":
      return `${by} may source it`;
    case "other shell":
      return `${by} may hand it to another shell, or to eval`;
    case "hook dropped":
      return `${by} may start it without BASH_ENV`;
    case "gone":
      return `${by} ran, and was gone before it could be compared`;
    case "round":
      return "its program may have been started in another way than by the command";
    case "arguments":
      return "the arguments of its tool can be read with and without that subcommand";
    case "outside":
      return "its command names no file of the checkout";
  }
}
