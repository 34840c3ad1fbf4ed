import { Refusal } from "../model/refusal.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { update } from "../run/update.ts";
import type { Where } from "./command.ts";
import { requireWorthDriving } from "./examine.ts";
import { catchInterrupts, interruptStatus } from "./interrupt.ts";
import { passedOverNotes } from "./locate.ts";
import { print } from "./output.ts";
import type { DriveOptions } from "./run-options.ts";

/** Every other flag of `run` chooses by results, or judges or delivers one, and an update has none. */
const COMPANIONS = ["update", "suite", "checkout", "jobs", "timeout", "confine", "keep", "verbose"];

export async function runUpdate(
  suite: Suite,
  features: readonly Feature[],
  options: DriveOptions & Where & { keep?: boolean; verbose?: boolean },
): Promise<number> {
  // `skips` is true unless `--no-skips` is given.
  const given = Object.entries(options).flatMap(([key, value]) => (key !== "skips" ? key : value ? [] : "noSkips"));
  const stranger = given.find((key) => !COMPANIONS.includes(key));
  if (stranger) {
    const flag = `--${stranger.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    throw new Refusal(
      `--update cannot go with ${flag}: it runs each check once, and proves nothing. Update first, and then run`,
    );
  }
  const examination = await requireWorthDriving(suite);
  if (features.length === 0) throw new Refusal(`there is no feature to update; write one in ${suite.featuresDir}`);
  const troubles = await update({
    suite,
    examination,
    features,
    jobs: options.jobs,
    timeoutSec: options.timeout,
    keepHomes: options.keep,
    verbose: options.verbose,
    notes: passedOverNotes(suite, options),
    signal: catchInterrupts(),
    print,
  });
  return interruptStatus() ?? (troubles > 0 ? 1 : 0);
}
