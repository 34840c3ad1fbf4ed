import type { Challenge } from "../challenge/copies.ts";
import { Refusal } from "../model/refusal.ts";
import { oneLine } from "../model/words.ts";
import { selectFeatures } from "../suite/features.ts";
import type { Where } from "./command.ts";
import { requireWorthDriving } from "./examine.ts";
import { forLog } from "./github.ts";
import { catchInterrupts } from "./interrupt.ts";
import { locateSuite, passedOverNotes } from "./locate.ts";
import { complain, print } from "./output.ts";
import { type DriveOptions, sessionOptions } from "./run-options.ts";

/** Reads the arguments that compare and sabotage share. */
export async function readChallenge(
  names: string[],
  options: Where & DriveOptions & { json?: boolean },
): Promise<Challenge> {
  const located = await locateSuite(options);
  // A hole is no reason to refuse here: a script that is gone is just what compare has to report.
  const suite = { ...located, config: { ...located.config, holes: "count" as const } };
  const features = selectFeatures(suite, names);
  const { ledger, tree, canObserve } = await requireWorthDriving(suite);
  if (features.length === 0) throw new Refusal(`there is no feature in ${suite.dir}`);
  const asked = sessionOptions(options);
  // These commands run a session several times over, so a real one has to be named.
  const sessions = asked.mode === "real" && names.length === 0 ? { mode: "off" as const } : asked;
  const announce = (line: string): void => void (options.json || print(forLog(line)));
  for (const note of passedOverNotes(suite, options)) (options.json ? complain : print)(oneLine(note));
  return {
    suite,
    ledger,
    tree,
    canObserve,
    features,
    sessions,
    announce,
    sayProgress: complain,
    jobs: options.jobs,
    timeoutSec: options.timeout,
    signal: catchInterrupts(),
  };
}
