import { BLANK_KINDS } from "../../adopt/blanks.ts";
import { addFeature } from "../../adopt/new-feature.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import { splitNames } from "../../model/words.ts";
import { defineCommand } from "../command.ts";
import { locateUnasked } from "../locate.ts";
import { printLines } from "../output.ts";

export default defineCommand<{ rows?: string[]; kind?: string }>({
  about: `Writes features/NAME.md, a check that fails until you fill it in, and the feature's own row in the ledger.
With --kind md the feature file is its own check. It overwrites nothing.`,
  exits: { 0: "the files and the row were written" },
  declare: (command) =>
    command
      .argument("<name>", "the feature's name: letters, digits, dots, hyphens and underscores")
      .option("--rows <ids>", 'the rows that its claim bears on, as "ID ID"; can be repeated', rowIds)
      .option("--kind <kind>", `${BLANK_KINDS.join(", ")} (default: shell)`),
  async act([name = ""], options) {
    const { kind: written = "shell", rows = [] } = options;
    const kind = BLANK_KINDS.find((known) => known === written);
    if (!kind) throw new Refusal(`--kind: ${unknownName("kind", written, BLANK_KINDS)}`);
    return printLines(await addFeature(await locateUnasked(options), name, kind, rows));
  },
});

function rowIds(written: string, earlier: string[] = []): string[] {
  const ids = splitNames(written);
  if (ids.length === 0) throw new Refusal("--rows names no row");
  return [...new Set([...earlier, ...ids])];
}
