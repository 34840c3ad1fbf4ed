import { accessSync, constants, existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../model/paths.ts";
import { Refusal } from "../../model/refusal.ts";
import type { Feature, Suite } from "../../model/suite.ts";
import { plainView } from "../../report/view.ts";
import { run } from "../../run/run.ts";
import { DEFAULT_JOBS } from "../../run/schedule.ts";
import { failedLastTime, longestFirst } from "../../run/select.ts";
import { selectFeatures } from "../../suite/features.ts";
import { defineCommand, wholeNumber } from "../command.ts";
import { requireWorthDriving } from "../examine.ts";
import { declareGates, type GateOptions, readGates } from "../gate-options.ts";
import { catchInterrupts, interruptStatus } from "../interrupt.ts";
import { locateSuite } from "../locate.ts";
import { print, printJson } from "../output.ts";
import { type DriveOptions, declareDriving, sessionOptions } from "../run-options.ts";

interface Options extends DriveOptions, GateOptions {
  failFast?: boolean;
  keep?: boolean;
  failed?: boolean;
  changed?: string | true;
  repeat?: number;
  allowBroken?: boolean;
  archive?: string;
  json?: boolean;
}

/** A shell sees only the low byte of a status, and gives those above 125 a meaning of its own. */
const HIGHEST_STATUS = 125;

export default defineCommand<Options>({
  about: `Calls the doctor, runs each check in a throwaway home, keeps the evidence and scores it against the ledger.
Sessions skip unless VERIFY_REAL_SESSION=1 is set or --rehearse is given. A skip proves nothing.`,
  exits: {
    0: "no feature failed and no gate missed",
    "1-125": "that many features failed; at least 1 when a gate missed",
    2: 'two features failed; or, without a "verification:" line, bad usage or a refusal',
    "130, 143": "interrupted by INT or TERM",
  },
  declare: (command) =>
    declareGates(
      declareDriving(command.argument("[feature...]", "the features to run (default: all)"))
        .option("--fail-fast", "start no feature after one has failed")
        .option("--keep", "leave the homes, and print where they are")
        .option("--failed", "run only what failed last time")
        .option("--changed [ref]", "run only what a change since REF can affect")
        .option("--repeat <n>", "run each feature N times; one that passes only sometimes is flaky", wholeNumber(1))
        .option("--allow-broken", "leave out of the exit status a feature whose failed claims each name a broken row")
        .option("--archive <file.tgz>", "also pack the evidence into this file")
        .option("--json", "print result.json in place of the lines"),
    ),

  async act(names, options) {
    const suite = await locateSuite(options);
    const named = selectFeatures(suite, names);
    const archive = options.archive === undefined ? undefined : outputFile(options.archive, "--archive");
    const gates = await readGates(options);
    const examination = await requireWorthDriving(suite);
    if (named.length === 0)
      throw new Refusal(
        `there is no feature to run; write one in ${suite.featuresDir}, and its check in ${suite.checksDir}`,
      );
    const { features, notes } = await narrow(suite, named, options);
    const jobs = options.jobs ?? DEFAULT_JOBS;

    const finished = await run({
      ...options,
      suite,
      examination,
      features: jobs > 1 && features.length > jobs ? longestFirst(suite, features) : features,
      timeoutSec: options.timeout,
      keepHomes: options.keep,
      gates,
      sessions: sessionOptions(options),
      notes,
      outputs: [archive].flatMap((file) =>
        file && isWithin(suite.checkout, file) ? relative(suite.checkout, file) : [],
      ),
      signal: catchInterrupts(),
      view: plainView(options.json ? () => {} : print),
    });
    if (options.json) printJson({ ...finished.result, evidence: finished.dir });
    if (archive) await (await import("../../evidence/archive.ts")).pack(finished.dir, archive);
    return (
      interruptStatus() ??
      Math.max(Math.min(finished.failures, HIGHEST_STATUS), finished.missedGates.length > 0 ? 1 : 0)
    );
  },
});

async function narrow(
  suite: Suite,
  named: Feature[],
  { failed, changed }: Options,
): Promise<{ features: Feature[]; notes: string[] }> {
  const features = failed ? failedLastTime(suite, named) : named;
  if (changed === undefined) return { features, notes: [] };
  const { affectedByChange } = await import("../../run/changed.ts");
  return affectedByChange(suite, features, changed === true ? undefined : changed);
}

/** Found out before the run, and not after it. */
function outputFile(written: string, flag: string): string {
  const file = resolve(written);
  try {
    if (existsSync(`${file}/`)) throw new Error();
    accessSync(existsSync(file) ? file : `${dirname(file)}/`, constants.W_OK);
    return join(realpathSync(dirname(file)), basename(file));
  } catch {
    throw new Refusal(`${flag}: cannot write ${file}; name a file in a folder that exists and is writable`);
  }
}
