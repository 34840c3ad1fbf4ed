import type { Exit } from "./exit.ts";
import type { LostAssertion } from "./lost.ts";
import type { Claim, Skip } from "./result.ts";
import type { Header } from "./suite.ts";

/** What a check tells the harness as it goes. */
export type CheckEvent =
  /** `namesRows` is false where the rows are the header's. By its `id`, later events speak of it. */
  | ({ type: "claim"; namesRows?: boolean; id?: string } & Pick<
      Claim,
      "ok" | "text" | "rows" | "detail" | "files" | "step"
    >)
  /** Where claims were made, by their ids. */
  | { type: "places"; places: Record<string, string> }
  /** `spoils` is the id of a claim that may have failed for that reason. */
  | { type: "lost"; lost: LostAssertion; spoils?: string }
  | { type: "command"; command: string; exit: Exit; ms: number; output: string }
  /** Under `--verbose`, a command has started. `output` is the file into which it prints. */
  | { type: "began"; command: string; output: string }
  /** A product's own tests have started, with that copy of the checkout. */
  | { type: "tests"; command: string; output: string; copy: string }
  /** A text was held to the snapshot of that name. */
  | { type: "snapshot"; name: string; text: string; differs: boolean }
  | { type: "skipped tests"; reason: string }
  /** A shell check's server listens. */
  | { type: "server"; command: string; output: string }
  /** The check fails for this reason, however it ends. */
  | { type: "fault"; reason: string }
  /** The machine kept the check from doing something. */
  | { type: "environment"; reason: string }
  /** Text that the check printed and that is no claim. */
  | { type: "output"; text: string }
  | { type: "note"; text: string }
  | { type: "warning"; text: string }
  | { type: "stand-in"; name: string }
  /** A command has ended, and something that it started lives on in its session. */
  | { type: "lingering"; session: number }
  /** What a TypeScript check ran or read, written as a line of shell. */
  | { type: "used"; line: string }
  /** A private copy of the checkout. */
  | { type: "copy"; root: string };

/** How a check ended, its claims aside. */
export type Ending =
  | { kind: "completed" }
  | { kind: "skipped"; skip: Skip }
  /** It crashed, timed out, or did not keep its plan. */
  | { kind: "faulted"; reason: string }
  /** The machine or an interrupt stopped it, which says nothing about the product. */
  | { kind: "environment"; reason: string };

/** The folders and the environment of one check. */
export interface SandboxPaths {
  /** The checkout that is driven. */
  root: string;
  /** Holds everything below, and is removed with it. */
  dir: string;
  /** The product's home: `VERIFY_HOME`. */
  home: string;
  /** The user's home: `HOME`. */
  userHome: string;
  tmp: string;
  /** Its files become evidence: `VERIFY_KEEP`. */
  keep: string;
  /** First on PATH, for the stand-ins that the check makes. It may not exist yet. */
  standIns: string;
  env: Record<string, string>;
}

/** What the harness sends to the process that runs TypeScript checks. */
export type ToWorker =
  /** `session` and `timeoutSec` are what the harness read in the check's text. */
  | {
      type: "run";
      timeoutSec?: number;
      file: string;
      paths: SandboxPaths;
      commands: Record<string, string[]>;
      /** The entry points' paths in the checkout, by name. */
      scripts: Record<string, string>;
      /** What the places of claims are relative to. */
      configDir: string;
      session: boolean;
      isVerbose: boolean;
    }
  /** Loads the check and only reports its options. */
  | { type: "describe"; file: string; paths: SandboxPaths }
  | { type: "answer"; id: number; value?: unknown; error?: string };

export type FromWorker =
  | CheckEvent
  /** A request that only the harness can serve, such as a step of a session. */
  | { type: "ask"; id: number; request: unknown }
  | { type: "options"; options: Pick<Header, "needs" | "proves" | "uses" | "reuse"> | undefined }
  | { type: "done"; ending: Ending; reusable: boolean };
