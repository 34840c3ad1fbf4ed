import { sabotage } from "../../challenge/sabotage.ts";
import { Refusal } from "../../model/refusal.ts";
import { readChallenge } from "../challenge.ts";
import { defineCommand } from "../command.ts";
import { interruptStatus } from "../interrupt.ts";
import { printJson } from "../output.ts";
import { type DriveOptions, declareDriving } from "../run-options.ts";

export default defineCommand<DriveOptions & { json?: boolean }>({
  about: `After a control run in a private copy, disables each script whose row a feature claims, one at a time and in two ways:
it does nothing and exits 0, and it crashes. A claim that names the row must go red. A real session runs only when it is named.`,
  exits: {
    0: "every disabled script was caught",
    1: "one was missed",
    2: "no script could be tried, or bad usage",
    "130, 143": "interrupted by INT or TERM",
  },
  declare: (command) =>
    declareDriving(command.argument("[feature...]", "the features to test (default: all)")).option(
      "--json",
      "print the findings as JSON",
    ),
  async act(names, options) {
    const { findings, dir } = await sabotage(await readChallenge(names, options));
    if (options.json) printJson({ findings, evidence: dir });
    const status = interruptStatus();
    if (status) return status;
    if (findings.every(({ word }) => word === "not tried")) {
      throw new Refusal(
        "no script could be tried: that takes a feature that passes each time, with a claim that names a bin: row",
      );
    }
    return findings.some(({ word }) => word === "missed") ? 1 : 0;
  },
});
