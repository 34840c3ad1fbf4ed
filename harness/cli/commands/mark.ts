import { markRow } from "../../ledger/mark.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import { STATUSES } from "../../model/row.ts";
import { defineCommand } from "../command.ts";
import { locateSuite } from "../locate.ts";
import { printLines } from "../output.ts";

const SETTABLE = STATUSES.filter((status) => status !== "proven");

export default defineCommand<{ ref: string }>({
  about: `Sets one row to unproven, broken or blocked-here, names who owns the gap, and drops the row's receipt.
Only \`verify record\` makes a row proven.`,
  exits: { 0: "the row has that status" },
  declare: (command) =>
    command
      .argument("<row>", "the row's id")
      .argument("<status>", SETTABLE.join(", "))
      .requiredOption("--ref <ref>", "who owns the gap: an issue (#12, ABC-12, a URL) or a heading in the suite"),
  async act([id = "", word = ""], options) {
    if (word === "proven") throw new Refusal("a proof has to be earned: run the row's feature, then `verify record`");
    const status = SETTABLE.find((known) => known === word);
    if (!status) throw new Refusal(unknownName("status", word, SETTABLE));
    const before = await markRow(await locateSuite(options), id, status, options.ref);
    return printLines([`${id}: ${before} -> ${status}`]);
  },
});
