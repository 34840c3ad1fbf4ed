import { resolve } from "node:path";
import { noRunYet, openFinishedRun } from "../../history/latest.ts";
import type { Present } from "../../history/present.ts";
import { readPresent, readStanding } from "../../history/read-standing.ts";
import { refuseInstalled } from "../../ledger/edit.ts";
import { readSoundLedger } from "../../ledger/ledger.ts";
import { isWithin } from "../../model/paths.ts";
import type { Candidate } from "../../proof/candidates.ts";
import { candidatesOf, standingCandidates } from "../../proof/candidates.ts";
import { readHeads } from "../../proof/published.ts";
import { record } from "../../proof/record.ts";
import { verdictLines } from "../../report/plain.ts";
import { defineCommand } from "../command.ts";
import { locateSuite } from "../locate.ts";
import { printJson, printLines } from "../output.ts";

export default defineCommand<{ json?: boolean; head?: string[] }>({
  about: `Makes proven the rows that the current results earned, feature by feature, and says why it left the others.
A drive needs only to have passed on the present inputs without being flaky, and every later run must earn its rows again.
A session must have passed its health check on committed code that origin/main, origin's default branch or a --head
contains. Its rows keep counting, by a receipt in behaviors.lock. A rehearsal is never recorded.`,
  exits: { 0: "at least one feature was taken", 2: "no feature could be taken, or bad usage; nothing was written" },
  declare: (command) =>
    command
      .argument("[run]", "a run folder, its archive, run.log or result.json (default: each feature's latest result)")
      .option(
        "--head <origin/branch>",
        "another remote-tracking branch that may hold the commit; can be repeated",
        (head: string, heads: string[] = []) => [...heads, head],
      )
      .option("--json", "print what was recorded as JSON"),
  async act([run], options) {
    const suite = await locateSuite(options);
    refuseInstalled(suite);
    const heads = await readHeads(suite, options.head ?? []);
    const present = await readPresent(suite, readSoundLedger(suite).rows);
    const standing = readStanding(present);
    if (run === undefined && standing.results.size + standing.leftOut.length === 0) throw noRunYet(suite);
    const candidates = run === undefined ? standingCandidates(standing) : await namedCandidates(run, present);
    const recorded = await record(suite, { candidates, standing, heads });
    if (options.json) return printJson(recorded);
    return printLines([
      ...recorded.left.map(({ feature, why }) => `# left ${feature}: ${why}`),
      ...recorded.flipped.map(
        ({ id, from }) => `${id}: ${from} -> proven${from === "proven" ? ", recorded anew" : ""}`,
      ),
      ...recorded.warnings.map((warning) => `warn - ${warning}`),
      verdictLines(recorded.counts)[0],
    ]);
  },
});

async function namedCandidates(named: string, present: Present): Promise<Candidate[]> {
  const run = await openFinishedRun(present.suite, named);
  // An archive is unpacked into a folder that is gone a moment later.
  return candidatesOf(run, isWithin(run.dir, resolve(named)) ? run.dir : resolve(named), present);
}
