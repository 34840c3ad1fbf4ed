import type { Grade } from "./config.ts";
import type { Coverage } from "./coverage.ts";
import type { Inputs, Machine } from "./inputs.ts";
import type { LostAssertion } from "./lost.ts";
import type { Doubt } from "./script-state.ts";
import type { SessionRecord } from "./session.ts";
import type { Verdict } from "./verdict.ts";

export type Outcome = "passed" | "failed" | "skipped" | "flaky" | "error";

export interface Claim {
  ok: boolean;
  text: string;
  /** The rows it names. It also bears on its feature's own `feature:` row. */
  rows: string[];
  /** Its text ended in `[known]`: the check expects it to fail. */
  known?: true;
  /** For a failed claim: what was expected and what was found. */
  detail?: string;
  /** Where it was made, as `file:line` from the config's folder. */
  at?: string;
  /** The files in the check's own folders that it read, as they were then. */
  files?: FileRead[];
  /** The number of the session's step that it is. */
  step?: number;
  /** It failed by a lost assertion, and so says nothing against its rows. */
  lost?: boolean;
  /** The commands that ran since the claim before, as indexes into the feature's `commands`. */
  commands?: number[];
  /** Named rows that it earns nothing, because their script was seen not to run. */
  unearned?: string[];
  /** Named rows that it earns although it could not be told whether their script ran. */
  unobserved?: UnobservedRow[];
}

export interface FileRead {
  /** From the home. */
  path: string;
  text: string;
  /** This is only its start. */
  isCut?: boolean;
}

export interface UnobservedRow extends Doubt {
  row: string;
}

export interface CommandRecord {
  command: string;
  /** `exit 0`, `killed by SIGTERM`, `timed out after 60 s` and so on. */
  ending: string;
  ms: number;
  /** Both ends of the output; the transcript has all of it. */
  output: string;
}

export interface Skip {
  /** A missing program, a file that the checkout lacks, a session that was not asked for, or the check's own word. */
  cause: "tool" | "script" | "session" | "check";
  reason: string;
}

export interface FeatureResult {
  name: string;
  outcome: Outcome;
  grade: Grade;
  claims: Claim[];
  /** The check's file, relative to the config's folder. */
  check: string;
  ms: number;
  /** What went wrong apart from the claims: a crash, a timeout, silence, the environment. */
  fault?: string;
  /** The faults of the check itself. `fault` words them too. */
  lost?: LostAssertion[];
  /** Nothing but those failed it, so it changes no row. */
  faultOfCheck?: boolean;
  skip?: Skip;
  warnings: string[];
  commands: CommandRecord[];
  /** Both ends of what the check printed apart from its claims. */
  output: string;
  /** Files in the feature's evidence folder, the transcript aside. */
  kept: string[];
  /** The text of the small ones among those, which the page shows itself. */
  keptTexts?: Record<string, string>;
  /** The check's source at each place where it made a claim. */
  sources?: Record<string, string>;
  standIns: string[];
  /** The checkout's shell scripts that ran, or that it may have sourced or read. Absent when that is every one. */
  ran?: string[];
  /** The entry points that were seen to start, by what follows `bin:`. */
  started?: string[];
  /** The subcommands that were seen to start, by what follows `sub:`. Absent unless the config names a tool. */
  subcommands?: string[];
  /** Absent where a result can never be reused: from the first release, in `comparison.json` and from sabotage. */
  inputs?: Inputs;
  /** The name of the run folder in which it ran, when this run took it over. */
  reused?: string;
  /** The name of a run folder in which it failed on the same inputs. So this pass stands as flaky. */
  failedBefore?: string;
  /** Its inputs that changed while the run went on. So it proves nothing. */
  changedUnder?: string[];
  /** Its check's source marks a claim `[known]`, which it may not have come to. */
  marksKnown?: true;
  /** It ran under `--coverage`, which changes how bash runs a script. So it is never recorded or reused. */
  measured?: true;
  /** Under `--repeat`. */
  attempts?: { passed: number; of: number };
  session?: SessionRecord;
}

/** Which code was driven. */
export interface Code {
  root: string;
  /** Absent in a plain folder, and before the first commit. */
  commit?: string;
  branch?: string;
  uncommitted: string[];
  /** A hash of the content, less the ledger, the lock and the config's `ignore`. */
  fingerprint: string;
}

/** `result.json`. Every report renders this and nothing else. */
export interface RunResult {
  format: 1;
  command: "run" | "merge";
  state: "finished" | "interrupted";
  startedAt: string;
  ms: number;
  platform: string;
  /** One for a run, and one for each shard of a merge. */
  machines?: Record<string, Machine>;
  checkout: Code;
  suite: Code;
  features: FeatureResult[];
  /** Selected, and never started because of `--fail-fast` or an interrupt. */
  notRun: string[];
  /** `selection` is every feature of the whole run, across the shards. */
  shard?: { index: number; of: number; selection: string[] };
  /** Files of the checkout that changed while it was being driven. */
  changedByRun: string[];
  /** Reports that the run was asked to write into the checkout. They are not code. */
  outputs: string[];
  warnings: string[];
  /** With the ledger as it was then. */
  verdict: Verdict;
  /** One line for each gate that missed. */
  missedGates: string[];
  /** Failed features that `--allow-broken` leaves out of the exit status. */
  excused: string[];
  /** For each ref that is a heading in the suite, the text below it. */
  refNotes?: Record<string, string>;
  /** Under `--coverage`. */
  coverage?: Coverage;
}

/** Flaky features and faults of the environment count as failed. */
export function isFailure(feature: FeatureResult): boolean {
  return feature.outcome !== "passed" && feature.outcome !== "skipped";
}

/** The first failed claim, or what else kept a feature from passing. */
export function troubleOf({ fault, skip, claims }: FeatureResult): string | undefined {
  return fault ?? skip?.reason ?? claims.find(({ ok }) => !ok)?.text;
}

export function tally(features: readonly FeatureResult[]): { passed: number; failed: number; skipped: number } {
  const failed = features.filter(isFailure).length;
  const skipped = features.filter((feature) => feature.outcome === "skipped").length;
  return { passed: features.length - failed - skipped, failed, skipped };
}
