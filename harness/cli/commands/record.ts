import { resolve } from "node:path";
import { openRunToJudge, RUN_HELP } from "../../history/latest.ts";
import { refuseInstalled } from "../../ledger/edit.ts";
import { isWithin } from "../../model/paths.ts";
import { readHeads } from "../../proof/published.ts";
import { record } from "../../proof/record.ts";
import { verdictLines } from "../../report/plain.ts";
import { defineCommand } from "../command.ts";
import { locateSuite } from "../locate.ts";
import { printJson, printLines } from "../output.ts";

export default defineCommand<{ json?: boolean; head?: string[] }>({
  about: `Makes proven the rows that a run earned, feature by feature, and says why it left the others.
A drive needs only to have passed on the present code, and every later run must earn its rows again.
A session must have passed its health check on committed code that origin/main, origin's default branch or a --head
contains. Its rows keep counting, by a receipt in behaviors.lock. A rehearsal is never recorded.`,
  exits: { 0: "at least one feature was taken", 2: "no feature could be taken, or bad usage; nothing was written" },
  declare: (command) =>
    command
      .argument("[run]", RUN_HELP)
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
    const stored = await openRunToJudge(suite, run);
    // An archive is unpacked into a folder that is gone a moment later.
    const isArchive = run !== undefined && !isWithin(stored.dir, resolve(run));
    const recorded = await record(suite, { ...stored, heads, where: isArchive ? resolve(run) : stored.dir });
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
