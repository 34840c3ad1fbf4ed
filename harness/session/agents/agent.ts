import type { AgentEvent } from "../../model/agent-event.ts";
import type { Activity } from "../../model/session.ts";

export interface Tokens {
  input: number;
  output: number;
}

/** An agent program that we know. */
export interface AgentKind {
  setUp(setting: AgentSetting): Agent;
  /** Its read-only mode without a terminal, which takes the prompt from standard input. */
  headless: {
    flags(model: string, answerFile: string): string[];
    answer(stdout: string, answerFile: string): { text?: string; isError?: boolean };
  };
  /** The names of its usual tools, as its journal has them. */
  tools: readonly string[];
  /** It turns a typed tab into spaces. */
  altersTabs?: boolean;
  /** The conditions that its journal cannot answer, each with the reason. */
  cannotTell?: Record<string, string>;
  /** It will not run as root with its permission checks off. */
  refusesBypassToRoot?: boolean;
}

/** What an agent program is set up from. */
export interface AgentSetting {
  /** The program, as an absolute path. */
  program: string;
  /** An empty private folder for its config. */
  dir: string;
  /** Where it starts. */
  root: string;
  /** Absolute paths in the clone. */
  plugins: string[];
  mcp?: string;
  args: string[];
  /** The tools that the trace's conditions name. */
  namedTools: string[];
  /** The folders that it may work in without asking whether they are trusted. */
  trusted: string[];
  /** Everything that belongs to the session is below it. */
  sandbox: string;
  env: Record<string, string>;
  /** The scripted model. With it, no login is taken. */
  scripted?: string;
  bypassPermissions: boolean;
}

/** An agent program that is set up for one session. */
export interface Agent {
  argv: string[];
  /** Its whole environment, which its workers inherit. */
  env: Record<string, string>;
  model: string;
  /** A model endpoint other than its own. */
  endpoint?: string;
  /** The parts of the login, which must reach no evidence. */
  secrets: string[];
  /** What makes it exit. Without it, it is sent TERM. */
  quit?: string;
  /** What it may ask in return, where Enter confirms. */
  quitQuestion?: RegExp;
  /** Cuts a message into the pastes that deliver it unchanged. */
  pastes(message: string): string[];
  activity(primary: { pid: number; startedAt: number; typed?: Typed }, screen: string): Exclude<Activity, "gone">;
  /** What only a program that we know can tell. */
  journal?: Journal;
}

export interface Typed {
  message: string;
  at: number;
}

export interface Journal {
  /** Every prompt that the primary has taken, in order. */
  prompts(): string[];
  /** Why the model could not be used, or what reached the agent from outside the session. */
  fault(): string | undefined;
  /** Why a worker could not use the model. The product may yet recover from that. */
  workerFault(): string | undefined;
  /** Of the primary and its workers together. */
  tokens(): Tokens;
  events(): readonly AgentEvent[];
  /** Why a condition cannot go by the events. */
  doubt(): string | undefined;
  /** A worker, a subagent or a command in the background is still going. */
  isBusy(): boolean;
  /** What the program could not load, and went on without. */
  complaints(): string[];
}

export const DUMMY_KEY = "scripted-model-needs-no-key";

const DIALOG = /Enter to (confirm|select)|Esc to cancel|Press enter to|[[(]y(es)?\/no?[\])]/i;

/** Whether the bottom of the screen reads like a question that waits for a key. */
export function showsDialog(screen: string, lines: number): boolean {
  return DIALOG.test(lastLines(screen, lines).join("\n"));
}

export function lastLines(screen: string, count: number): string[] {
  return screen
    .split("\n")
    .filter((line) => line.trim() !== "")
    .slice(-count);
}

export function without(env: Record<string, string>, names: RegExp): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}

export function sumTokens(counts: Iterable<Tokens>): Tokens {
  return [...counts].reduce((a, b) => ({ input: a.input + b.input, output: a.output + b.output }), {
    input: 0,
    output: 0,
  });
}

/** What a screen shows between a typed message and the prompt at its end. */
export function shownAfter(message: string, screen: string): string {
  const lines = lastLines(screen, 30).slice(0, -1);
  const [sent = ""] = lastLines(message, 1);
  const end = sent.trimEnd().slice(-20);
  return lines.slice(lines.findLastIndex((line) => end !== "" && line.trimEnd().endsWith(end)) + 1).join("\n");
}
