import { sabotage } from "../../challenge/sabotage.ts";
import { mergeBase } from "../../git/history.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import { splitNames } from "../../model/words.ts";
import { whyNoConfinement } from "../../sandbox/confine.ts";
import { readChallenge } from "../challenge.ts";
import { defineCommand, seconds, type Where } from "../command.ts";
import { interruptStatus } from "../interrupt.ts";
import { complain, printJson } from "../output.ts";
import { type DriveOptions, declareDriving } from "../run-options.ts";

interface Options extends DriveOptions {
  json?: boolean;
  rows?: string;
  changed?: string;
  budget?: number;
}

const BUDGET_SEC = 600;

export default defineCommand<Options>({
  about: `After a control run in a private copy, disables each script whose row a feature claims, one at a time and in two ways:
it does nothing and exits 0, and it crashes. A claim that names the row must go red. With --rehearse it also takes hooks
away and plays each breaks-<row> script. A real session runs only when it is named, and then loses each instruction that it claims.
With --changed it does none of that. It puts a small fault into each changed bash command that a check runs, and lists the survivors.`,
  exits: {
    0: "every disabled script was caught; with --changed, whatever survived",
    1: "one was missed",
    2: "no script could be tried, or bad usage",
    "130, 143": "interrupted by INT or TERM",
  },
  declare: (command) =>
    declareDriving(command.argument("[feature...]", "the features to test (default: all)"))
      .option("--rows <ids>", "try only these rows, with spaces between them")
      .option("--changed <ref>", "mutate the commands that changed since REF, in place of disabling scripts")
      .option("--budget <seconds>", `with --changed, start no mutant after this long (default: ${BUDGET_SEC})`, seconds)
      .option("--json", "print the findings as JSON"),
  async act(names, options) {
    if (options.changed !== undefined) return mutate(names, options.changed, options);
    if (options.budget !== undefined) throw new Refusal("--budget bounds the mutants of --changed REF; give that too");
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

async function mutate(names: string[], ref: string, options: Options & Where): Promise<number> {
  if (options.rows !== undefined)
    throw new Refusal("--rows chooses scripts to disable, and --changed disables none; name features");
  if (ref.includes(".."))
    throw new Refusal(
      `--changed takes one commit, and no range: it mutates the working tree. Check out the end of ${ref}`,
    );
  // A mutant is code that nobody has read, such as an `rm` without its guard.
  const unconfined = options.confine === undefined ? await whyNoConfinement() : undefined;
  const challenge = await readChallenge(names, {
    ...options,
    confine: options.confine ?? (unconfined ? undefined : true),
  });
  const commit = await mergeBase(challenge.suite.checkout, ref);
  if (unconfined) complain(`the mutants run unconfined: ${unconfined}`);
  const { mutateChange } = await import("../../challenge/mutants.ts");
  const { mutants, dir } = await mutateChange(challenge, commit, options.budget ?? BUDGET_SEC);
  if (options.json) printJson({ mutants, evidence: dir });
  return interruptStatus() ?? 0;
}
