import { latestRun, readSealedRun } from "../../history/runs.ts";
import { adviceFor } from "../../ledger/advice.ts";
import { readSoundLedger } from "../../ledger/ledger.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import type { FeatureResult } from "../../model/result.ts";
import type { Suite } from "../../model/suite.ts";
import { score } from "../../proof/score.ts";
import { verdictLines } from "../../report/plain.ts";
import { changedSince } from "../../suite/code.ts";
import { defineCommand } from "../command.ts";
import { locateSuite } from "../locate.ts";
import { printJson, printLines } from "../output.ts";

export default defineCommand<{ json?: boolean; fresh?: boolean }>({
  about: `Says of each row how it counts, why, and what would prove it.
It goes by this checkout's latest run, as long as the code has not changed since.`,
  exits: { 0: "the rows were printed" },
  declare: (command) =>
    command
      .argument("[row...]", "the ids of rows (default: all)")
      .option("--fresh", "count a stale proof as unproven")
      .option("--json", "print the rows as JSON"),
  async act(ids, options) {
    const suite = await locateSuite(options);
    const ledger = readSoundLedger(suite);
    const { features, basis } = await presentResults(suite);
    const verdict = await score(suite, ledger, features, options);
    const byId = new Map(verdict.rows.map((row) => [row.id, row]));
    const advise = adviceFor(suite, ledger, verdict);
    const rows = (ids.length > 0 ? ids : [...byId.keys()]).map((id) => {
      const row = byId.get(id);
      if (!row) throw new Refusal(unknownName("row", id, byId.keys()));
      return { ...row, next: advise(row) };
    });
    if (options.json) return printJson({ basis, counts: verdict.counts, rows });
    return printLines([
      `# ${basis}`,
      ...rows.flatMap((row) => [
        `${row.id}: ${row.counts}${row.stale ? ", stale" : ""}${row.exercised ? `, exercised by a ${row.exercised}` : ""}`,
        `  ${row.behavior}`,
        `  why: ${row.why}`,
        ...(row.next ? [`  to prove it: ${row.next}`] : []),
      ]),
      ...(ids.length > 0 ? [] : verdictLines(verdict.counts)),
    ]);
  },
});

async function presentResults(suite: Suite): Promise<{ features: FeatureResult[]; basis: string }> {
  const latest = latestRun(suite);
  if (!latest) return { features: [], basis: "there is no run yet, so only recorded sessions count" };
  const changed = await changedSince(suite, latest.result);
  if (changed)
    return { features: [], basis: `${changed} has changed since the latest run, so only recorded sessions count` };
  return { features: readSealedRun(latest.dir).result.features, basis: `by the run in ${latest.dir}` };
}
