import type { AgentEvent } from "./agent-event.ts";
import type { Exit } from "./exit.ts";
import type { Finding } from "./finding.ts";
import type { Terminal } from "./terminal.ts";

/** What a profile adds to sessions. */
export interface SessionProfile {
  predicates?: Predicate[];
  /** What would stop the product before it did anything, such as a missing tool. It gets a fresh home of its own. */
  preflight?(view: SessionView): Promise<Finding[]>;
  /** Judged at the end of every session. */
  health?: HealthCheck[];
  /** The product keeps its records inside its own checkout, so the clone is the home. */
  cloneIsHome?: boolean;
  /** The agent runs with its permission checks off, because the product starts its workers so. */
  bypassPermissions?: boolean;
  /** File names of the agent programs that the product may start as workers. */
  workerPrograms?: string[];
  /** The folders of the home that are archived. By default, the config's `home.dirs`. */
  recordFolders?: string[];
  /** Called several times a second, for what must be remembered after it has gone from the home. */
  observe?(view: SessionView): void;
  /** The records as one text, which is kept whenever it changes. By default, a listing of the home. */
  records?(view: SessionView): string;
  /** The columns of `ticks.tsv` after the time. By default, what the primary is doing. */
  tick?(view: SessionView): Record<string, string>;
  /** Called once all of the session's processes have stopped. */
  close?(view: SessionView): void;
}

/** What the primary is doing. `asking` is a dialog that waits for a person. */
export type Activity = "starting" | "working" | "resting" | "asking" | "gone";

/** All that a predicate or a health check may look at. What the agent prints is not among it. */
export interface SessionView {
  home: string;
  /** The clone of the code under test. */
  root: string;
  /** Where the agent works: the trace's workspace, or else the clone. */
  work: string;
  /** A folder for a probe's own files, which the agent is not told of. */
  scratch: string;
  /** The folder whose files become evidence. */
  keep: string;
  /** Then the session's /tmp is its own: only `run` sees it, and it goes with the session. */
  isConfined?: boolean;
  /** The seeded project, and the commit that its origin started with. */
  project?: { name: string; origin: string; seed: string };
  /** The repository behind `{{remoteOrigin}}`. */
  remote?: string;
  terminal: Pick<Terminal, "panes" | "holdsAgent">;
  /** `messages` counts those of ours that it has taken. It is fresh until it is spoken to, and again after a restart. */
  primary(): { activity: Activity; messages: number; isFresh: boolean };
  /** What the agent program's journal says was done so far. It throws when that cannot be known. */
  events(): readonly AgentEvent[];
  /** Runs a probe with the session's environment less the login, by default in the home. */
  run(argv: string[], cwd?: string): Promise<{ exit: Exit; output: string }>;
}

/** One kind of condition in a step's `until`. */
export interface Predicate {
  /** Such as `git.ahead:NAME>=N`. NAME, PATH, TEXT, COMMAND, N and `one|of|these` are its arguments. `[:TEXT]` may be left out. */
  form: string;
  /**
   * `startup` holds once the agent is up, so it shows nothing by itself. `timing` only says when to look.
   * `restart` compares with the time before the last `$relaunch`. `project` and `remote` need their placeholder.
   * `journal` goes by the agent program's journal, and once it holds it always will.
   */
  role?: "startup" | "timing" | "restart" | "project" | "remote" | "journal";
  /** Taken just before the message is typed, and handed to each `look`. */
  baseline?(view: SessionView, args: string[]): unknown;
  /** Throw when it is not possible to look: then neither the condition nor its negation holds. */
  look(view: SessionView, args: string[], baseline: unknown): Sight | Promise<Sight>;
}

export interface Sight {
  /** `missing`: the file or repository in question is not there, so the negation does not hold either. */
  holds: boolean | "missing";
  found: string;
  /** When it came to hold, in milliseconds since 1970, if that is known. */
  since?: number;
}

export interface HealthCheck {
  name: string;
  /** A miss is not waited out, since it cannot mend. */
  isFinal?: boolean;
  /** Throw when it is not possible to look, which is a miss. */
  look(view: SessionView): Omit<HealthItem, "name"> | Promise<Omit<HealthItem, "name">>;
}

/** What a session or a rehearsal adds to its feature's result. */
export interface SessionRecord {
  /** `program` is the file that was run. */
  agent: { name: string; version: string; program?: string };
  model: string;
  /** Where the model was served: `default`, `scripted`, or the URL passed through `env.pass`. */
  endpoint: string;
  terminal: string;
  /** The steps that were attempted, in order. `say` is as written, its placeholders unfilled. */
  steps: StepRecord[];
  health: { ok: boolean; items: HealthItem[] };
  tokens?: { input: number; output: number };
  timeline: TimelineEntry[];
  /** When the timeline starts, in milliseconds since 1970. */
  beganAt?: number;
  /** `agent.log` as data. Only an agent program that we know has one. */
  events?: AgentEvent[];
  /** The trace's own, as it names them. */
  workspace?: string;
  setup?: string;
}

export interface StepRecord {
  say: string;
  until: string;
  never?: string;
  budgetSec: number;
  ok: boolean;
  /** Time spent waiting for `until`. */
  ms: number;
  reason: string;
  /** The rows whose last proving step this is. */
  rows: string[];
  /** Its `until` held before its message was typed. */
  vacuous?: true;
  /** Conditions of `until` that held before the message, and so show nothing that it caused. */
  carried?: string[];
  /** Those of the trace's answers that were typed during it. */
  answered?: string[];
  /** Something else ended it before its conditions could, such as a rehearsal that left its script. */
  cutShort?: true;
  /** For each condition of `until` that was seen to hold, after how many milliseconds of waiting. */
  heldAfter?: Record<string, number>;
  /** For each of those, what was seen when it last held. */
  found?: Record<string, string>;
  /** When that waiting began, since the session did. */
  beganMs?: number;
  /** The condition of `until` that did not hold at the last look. */
  missed?: string;
  /** Its `never` held. */
  wasForbidden?: true;
}

export interface HealthItem {
  name: string;
  state: "held" | "missed" | "not applicable";
  detail?: string;
}

export interface TimelineEntry {
  /** Since the session began. */
  atMs: number;
  kind: "message" | "step" | "pane" | "record" | "health";
  text: string;
  ok?: boolean;
  /** A kept file, relative to the feature's evidence folder. */
  file?: string;
  /** For a `record` without a file: what has changed since the look before. */
  changes?: RecordChange[];
}

export interface RecordChange {
  path: string;
  kind: "added" | "changed" | "removed";
  /** Lines that start with `+`, `-` or a space. A large file, or one that is no text, has none. */
  diff?: string;
}

/** How a command wants its sessions held. */
export interface SessionOptions {
  mode: "off" | "real" | "rehearse";
  maxTokens?: number;
  /** Keeps a rehearsal script of each among its evidence. */
  savesScript?: boolean;
  /** A rehearsal script to play in place of the feature's own. */
  scriptFile?: string;
  /** The scripted model goes on whatever its calls return, so that only the trace can notice. */
  isLenient?: boolean;
  /** For each step, a shorter wait than its budget. */
  budgetsSec?: number[];
}
