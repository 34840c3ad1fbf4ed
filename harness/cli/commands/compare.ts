import { compare } from "../../challenge/compare.ts";
import { mergeBase } from "../../git/history.ts";
import { Refusal } from "../../model/refusal.ts";
import { readChallenge } from "../challenge.ts";
import { defineCommand } from "../command.ts";
import { interruptStatus } from "../interrupt.ts";
import { complain, printJson, printLines } from "../output.ts";
import { type DriveOptions, declareDriving } from "../run-options.ts";

export default defineCommand<DriveOptions & { requireProof?: boolean; json?: boolean }>({
  about: `Runs today's checks on private copies of the merge base and of the change, uncommitted work included, and says of each
feature: regressed, proves, already broken, proves nothing, or not compared. A real session runs only when it is named.`,
  exits: {
    0: "nothing regressed",
    1: "something regressed; or, with --require-proof, nothing proves",
    "130, 143": "interrupted by INT or TERM",
  },
  declare: (command) =>
    declareDriving(
      command
        .argument("<base>", "the branch, tag or commit that the change started from")
        .argument("[feature...]", "the features to run (default: all)"),
    )
      .option("--require-proof", "exit 1 unless a feature proves the change")
      .option("--json", "print the comparison as JSON"),
  async act([base = "", ...names], options) {
    const challenge = await readChallenge(names, options);
    const { checkout } = challenge.suite;
    if (!challenge.tree.commit)
      throw new Refusal(
        `${checkout} is not tracked in a git repository with a commit, so it has no base to compare with`,
      );
    const { comparison, lines, dir } = await compare(challenge, {
      label: base,
      commit: await mergeBase(checkout, base),
    });
    if (options.json) printJson({ ...comparison, evidence: dir });
    else printLines(lines);
    const words = comparison.features.map(({ word }) => word);
    const lacksProof = options.requireProof && !words.includes("proves");
    if (lacksProof) complain("--require-proof: no feature proves this change; make a claim that fails without it");
    return interruptStatus() ?? (words.includes("regressed") || lacksProof ? 1 : 0);
  },
});
