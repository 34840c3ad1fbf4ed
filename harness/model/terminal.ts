import type { Confinement } from "./confinement.ts";

/** Where a session's agents run. Every method rejects when the terminal does not answer: silence is never "no panes". */
export interface Terminal {
  /** The command with which a person watches the session. */
  watch: string;
  /** What names this terminal's share of the session, for `session.txt`. */
  details: Record<string, string>;
  /** Starts a program in the primary's pane, which is free by then. The screen must outlive the program. */
  run(argv: readonly string[]): Promise<void>;
  /** One paste into the primary's pane: bracketed if the program asked for that, unaltered, and not submitted. */
  paste(text: string): Promise<void>;
  pressEnter(): Promise<void>;
  /** What a pane shows now, as plain text; by default the primary's. */
  screen(pane?: string): Promise<string>;
  /** The primary's pane, and those that the product has opened since. */
  panes(): Promise<Pane[]>;
  /** Whether an agent program is running in the pane. A bare shell is none. */
  holdsAgent(pane: string): Promise<boolean>;
  /** Closes what this session opened, and nothing else. */
  close(): Promise<void>;
}

export interface Pane {
  id: string;
  /** The label of its tab; in tmux, the name of its window. */
  label: string;
  primary: boolean;
}

export interface TerminalOptions {
  /** The terminal's program, as an absolute path. */
  program: string;
  /** How its server is launched, and so every pane. `prefix` goes before its command. */
  server: { confinement?: Confinement; prefix: readonly string[] };
  /** The feature's name. */
  label: string;
  cwd: string;
  /** The whole environment of the terminal and of every pane. It may hold a login: keep it off command lines. */
  env: Record<string, string>;
  /** An empty private folder whose path is short enough for a socket. */
  dir: string;
  /** File names of agent programs, for a terminal that cannot tell an agent by itself. */
  agentNames: readonly string[];
}
