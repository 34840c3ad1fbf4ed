/** One entry of a tool's list of commands. */
export interface Subcommand {
  name: string;
  aliases: string[];
  /** On one line. Empty when the help gives none. */
  description: string;
  /** The tool runs it when no subcommand is named. */
  isDefault?: true;
}

/** What a tool's help says of its command line. */
export interface Help {
  subcommands: Subcommand[];
  /** What each global option does with the word after it. An option is absent when the help does not show that. */
  options: ReadonlyMap<string, "flag" | "takes a value" | "prints help">;
  /** Its usage has other arguments before the subcommand. */
  hasLeadingOperands: boolean;
}

/** A help that was read lists at least one subcommand. */
export type HelpAnswer = ({ kind: "read" } & Help) | { kind: "unreadable"; why: string };

/** `libexec/tool/add`, which follows `sub:` in a row, is the subcommand `add` of `libexec/tool`. */
export function splitSubcommand(target: string): { tool: string; name: string } {
  const slash = target.lastIndexOf("/");
  return { tool: target.slice(0, Math.max(slash, 0)), name: target.slice(slash + 1) };
}
