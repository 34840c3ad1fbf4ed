import { runInNewContext } from "node:vm";
import { codeOf } from "./refusal.ts";

/** Undefined once the time is up. A pattern can backtrack for years, and no signal handler runs meanwhile. */
export function withinDeadline<T>(seconds: number, work: () => T): T | undefined {
  try {
    return runInNewContext("work()", { work }, { timeout: seconds * 1000 });
  } catch (error) {
    if (codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}
