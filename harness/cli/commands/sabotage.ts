import { sabotage } from "../../challenge/sabotage.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import { splitNames } from "../../model/words.ts";
import { readChallenge } from "../challenge.ts";
import { defineCommand } from "../command.ts";
import { interruptStatus } from "../interrupt.ts";
import { printJson } from "../output.ts";
import { type DriveOptions, declareDriving } from "../run-options.ts";

export default defineCommand<DriveOptions & { json?: boolean; rows?: string }>({
  about: `After a control run in a private copy, disables each script whose row a feature claims, one at a time and in two ways:
it does nothing and exits 0, and it crashes. A claim that names the row must go red. With --rehearse it also takes hooks
away and plays each breaks-<row> script. A real session runs only when it is named, and then loses each instruction that it claims.`,
  exits: {
    0: "every disabled script was caught",
    1: "one was missed",
    2: "no script could be tried, or bad usage",
    "130, 143": "interrupted by INT or TERM",
  },
  declare: (command) =>
    declareDriving(command.argument("[feature...]", "the features to test (default: all)"))
      .option("--rows <ids>", "try only these rows, with spaces between them")
      .option("--json", "print the findings as JSON"),
  async act(names, options) {
    const challenge = await readChallenge(names, options);
    const ids = challenge.ledger.rows.map(({ id }) => id);
    const onlyRows = options.rows === undefined ? undefined : splitNames(options.rows);
    const stranger = onlyRows?.find((id) => !ids.includes(id));
    if (stranger) throw new Refusal(`--rows: ${unknownName("row", stranger, ids)}`);
    const { findings, dir } = await sabotage({ ...challenge, onlyRows });
    if (options.json) printJson({ findings, evidence: dir });
    const status = interruptStatus();
    if (status) return status;
    if (findings.every(({ word }) => word === "not tried")) {
      throw new Refusal(
        "no script could be tried: that takes a feature that passes each time, with a claim that names a bin: row; for a session, give --rehearse and name a hook or write a breaks script",
      );
    }
    return findings.some(({ word }) => word === "missed") ? 1 : 0;
  },
});
