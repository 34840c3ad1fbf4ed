import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { crashIn, isCrashStatus } from "../../assertions/crashes.ts";
import { isSnapshotName, lookAtSnapshot, NAME_RULE } from "../../assertions/snapshot.ts";
import { leaveEvents } from "../../model/event-file.ts";
import { messageOf } from "../../model/refusal.ts";
import { readText } from "../../suite/text.ts";

const DIFFERS = 1;
/** Nothing was compared, so `!` must not turn it round. */
const COULD_NOT_LOOK = 2;

/** Compares a file, or else the output of the last run, which has `status` and is in the file `source`. */
export async function compareSnapshot([
  events = "",
  name = "",
  source = "",
  status = "",
  isWaiting = "",
]: string[]): Promise<number> {
  const say = (expected: string, found: string): boolean =>
    process.stdout.write(`expected: ${expected}\nfound: ${found}\n`);
  try {
    if (!isSnapshotName(name)) throw new Error(`"${name}" cannot name a snapshot; ${NAME_RULE}`);
    const text = status === "" ? readText(source) : outputOf(source, Number(status));
    const { event, miss, isMissing, isUpdate } = lookAtSnapshot(dirname(events), name, text);
    // Under `within`, only the last look counts.
    if (!miss || !isWaiting) leaveEvents(events, [event]);
    if (!miss || (isUpdate && !isWaiting)) return 0;
    say(miss.expected, miss.found);
    return isMissing ? COULD_NOT_LOOK : DIFFERS;
  } catch (error) {
    say("a text to compare with a snapshot", messageOf(error));
    return COULD_NOT_LOOK;
  }
}

function outputOf(file: string, status: number): string {
  const output = readFileSync(file, "utf8");
  if (status === 0) return output;
  const crash = crashIn(output);
  if (crash) throw new Error(`exit ${status}, a crash by the words "${crash}"`);
  if (isCrashStatus(status)) throw new Error(`exit ${status}, the status of a timeout, a missing program or a signal`);
  return `${output.trimEnd()}\n[${status}]`.replace(/^\n/, "");
}
