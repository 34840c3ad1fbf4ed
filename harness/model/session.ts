/** What a profile adds to sessions. */
export type SessionProfile = Record<string, never>;

/** What a session or a rehearsal adds to its feature's result. */
export interface SessionRecord {
  agent: { name: string; version: string };
  model: string;
  /** Where the model was served: `default`, `scripted`, or the URL passed through `env.pass`. */
  endpoint: string;
  terminal: string;
  /** The steps that were attempted, in order. `say` is as written, its placeholders unfilled. */
  steps: StepRecord[];
  health: { ok: boolean; items: HealthItem[] };
  tokens?: { input: number; output: number };
  timeline: TimelineEntry[];
}

export interface StepRecord {
  say: string;
  until: string;
  budgetSec: number;
  ok: boolean;
  /** Time spent waiting for `until`. */
  ms: number;
  reason: string;
  /** The rows whose last proving step this is. */
  rows: string[];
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
}
