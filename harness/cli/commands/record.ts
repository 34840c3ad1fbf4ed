import { refuseInstalled } from "../../ledger/edit.ts";
import { record } from "../../ledger/record.ts";
import { verdictLines } from "../../report/plain.ts";
import { defineCommand } from "../command.ts";
import { locateSuite } from "../locate.ts";
import { printJson, printLines } from "../output.ts";
import { openRunToJudge, RUN_HELP } from "../stored-run.ts";

export default defineCommand<{ json?: boolean }>({
  about: `Makes proven the rows that a run earned, feature by feature, and says why it left the others.
A drive needs only to have passed on the present code, and every later run must earn its rows again.`,
  exits: { 0: "at least one feature was taken", 2: "no feature could be taken, or bad usage; nothing was written" },
  declare: (command) => command.argument("[run]", RUN_HELP).option("--json", "print what was recorded as JSON"),
  async act([run], options) {
    const suite = await locateSuite(options);
    refuseInstalled(suite);
    const recorded = await record(suite, (await openRunToJudge(suite, run)).result);
    if (options.json) return printJson(recorded);
    return printLines([
      ...recorded.left.map(({ feature, why }) => `# left ${feature}: ${why}`),
      ...recorded.flipped.map(({ id, from }) => `${id}: ${from} -> proven`),
      verdictLines(recorded.counts)[0],
    ]);
  },
});
