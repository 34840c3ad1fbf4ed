export type ProofGrade = "drive" | "session";

export type Grade = ProofGrade | "rehearsal";

export const AGENT_NAMES = ["claude", "codex"] as const;
export const TERMINAL_NAMES = ["tmux", "herdr"] as const;

export type AgentName = (typeof AGENT_NAMES)[number];
/** What an agent program that we know is started with. The paths are from the checkout. */
export interface KnownAgent {
  name: AgentName;
  plugins?: string[];
  mcp?: string;
  args?: string[];
}

export type AgentChoice = AgentName | KnownAgent | { command: string[]; ready: string };

/** Undefined for a program that is given by its command. */
export function knownAgent(choice: AgentChoice): KnownAgent | undefined {
  return typeof choice === "string" ? { name: choice } : "name" in choice ? choice : undefined;
}

export function customAgent(choice: AgentChoice): { command: string[]; ready: string } | undefined {
  return typeof choice === "object" && "command" in choice ? choice : undefined;
}

/** `verify.config.json` with the profile's and the core's defaults filled in. */
export interface Config {
  suite: string;
  profile?: string;
  build?: string;
  commands: Record<string, string[]>;
  home: { env?: string; dirs: string[]; copy: string[] };
  env: { pass: string[]; set: Record<string, string> };
  /** A source that is left out is looked for in its usual place, and may be absent. */
  sources: {
    bin?: string[];
    readme?: string | false;
    agents?: string | false;
    agentFiles?: boolean;
    subcommands?: string[];
    headings?: string[];
    files?: string[];
    [key: string]: unknown;
  };
  ignore: string[];
  proof: ProofGrade | Record<string, ProofGrade>;
  holes: "refuse" | "count";
  timeoutSec: number;
  confine: boolean | { write?: string[]; network?: boolean };
  agent: AgentChoice;
  terminal: (typeof TERMINAL_NAMES)[number];
}

/** The config as a user or a profile writes it. */
export type ConfigFile = Partial<Omit<Config, "home" | "env">> & {
  home?: Partial<Config["home"]>;
  env?: Partial<Config["env"]>;
};
