import type { Command } from "commander";
import { DEFAULT_JOBS } from "../model/host.ts";
import type { SessionOptions } from "../model/session.ts";
import { seconds, wholeNumber } from "./command.ts";

/** The options of every command that runs checks. */
export interface DriveOptions {
  jobs?: number;
  timeout?: number;
  rehearse?: boolean;
  maxTokens?: number;
  confine?: boolean;
}

export function declareConfining(command: Command): Command {
  return command
    .option("--confine", "let a check write only in its own folders, and give it no network")
    .option("--no-confine", "do not confine, whatever the config says");
}

export function declareDriving(command: Command): Command {
  return declareConfining(command)
    .option("-j, --jobs <n>", `how many features run side by side (default: ${DEFAULT_JOBS})`, wholeNumber(1))
    .option("--timeout <seconds>", "the deadline of each check, in place of its own", seconds)
    .option("--rehearse", "run sessions with the real agent program and a scripted model")
    .option("--max-tokens <n>", "stop a session that has used this many tokens", wholeNumber(1));
}

export function sessionOptions({ rehearse, maxTokens }: DriveOptions): SessionOptions {
  return { mode: rehearse ? "rehearse" : process.env.VERIFY_REAL_SESSION === "1" ? "real" : "off", maxTokens };
}
