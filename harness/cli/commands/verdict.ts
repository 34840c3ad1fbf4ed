import { findOriginalLog, readOriginalLog } from "../../firstmate/original-log.ts";
import { openRunToJudge } from "../../history/latest.ts";
import { readPresent } from "../../history/read-standing.ts";
import type { StoredRun } from "../../history/runs.ts";
import { missedGates } from "../../ledger/gates.ts";
import { describeHoles, readSoundLedger } from "../../ledger/ledger.ts";
import { describeChanges } from "../../model/inputs.ts";
import type { FeatureResult } from "../../model/result.ts";
import type { Suite } from "../../model/suite.ts";
import { plural } from "../../model/words.ts";
import { score } from "../../proof/score.ts";
import { gateLine, verdictLines } from "../../report/plain.ts";
import { defineCommand } from "../command.ts";
import { declareGates, type GateOptions, hasGates, readGates } from "../gate-options.ts";
import { locateSuite } from "../locate.ts";
import { RUN_HELP } from "../named-run.ts";
import { complain, printJson, printLines } from "../output.ts";

export default defineCommand<GateOptions & { json?: boolean }>({
  about: `Scores a run against today's ledger, and prints the two lines of the fraction.
Without RUN it takes this checkout's latest run, and refuses it when the code has changed since.`,
  exits: { 0: "the verdict was printed, and no gate missed", 1: "a gate missed" },
  declare: (command) => declareGates(command.argument("[run]", RUN_HELP)).option("--json", "print the counts as JSON"),
  async act([run], options) {
    const suite = await locateSuite(options);
    const ledger = readSoundLedger(suite);
    const gates = await readGates(options);
    const { features, changed } = await resultsOf(suite, run);
    const verdict = await score(suite, ledger, features, options);
    const missed = missedGates(gates, verdict, features);

    if (changed && hasGates(gates))
      missed.push(`${changed} differs from what that run drove, and a gate is not met by other code`);

    // Deleting a row would otherwise be the quickest way through a gate.
    const holes = suite.config.holes === "refuse" ? describeHoles(ledger.holes).length : 0;
    const incomplete = `the ledger has ${plural(holes, "hole")}, so the fraction is not whole; see \`verify check\``;
    if (holes > 0 && hasGates(gates)) missed.push(incomplete);
    else if (holes > 0) complain(incomplete);

    if (options.json) printJson({ ...verdict.counts, missedGates: missed });
    else printLines([...missed.map(gateLine), ...verdictLines(verdict.counts)]);
    return missed.length > 0 ? 1 : 0;
  },
});

async function resultsOf(
  suite: Suite,
  run: string | undefined,
): Promise<{ features: FeatureResult[]; changed?: string }> {
  const originalLog = run !== undefined && suite.translation && findOriginalLog(run);
  if (originalLog) return { features: readOriginalLog(originalLog, suite) };
  const { dir, result, changed } = await openRunToJudge(suite, run);
  if (result.shard && result.shard.of > 1)
    complain("that run is one shard; `verify merge` gives the verdict of the whole");
  if (changed) complain(`${changed} has changed since that run, so this is the verdict on the code it drove`);
  return { features: result.features, changed: changed ?? (await changedBeside(suite, { dir, result }, run)) };
}

/** Names the inputs that git does not hold and that have changed, so that `status` and this never differ in silence. */
async function changedBeside(suite: Suite, stored: StoredRun, named: string | undefined): Promise<string | undefined> {
  // A named run may come from another machine, which has other variables and other ignored files.
  if (named !== undefined) return undefined;
  const present = await readPresent(
    suite,
    stored.result.verdict.rows.map((row) => ({ ...row, line: 0 })),
  );
  const changes = stored.result.features.flatMap(present.changesSince(stored));
  if (changes.length > 0)
    complain(`${describeChanges(changes)} since that run, so \`verify status\` calls it outdated`);
  return changes.find((change) => change.kind === "file") && "a file that a check uses";
}
