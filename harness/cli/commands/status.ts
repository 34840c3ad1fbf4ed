import { describeStatus, STATUS_FILTERS } from "../../guide/status.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import { statusLines, statusScreen } from "../../report/status.ts";
import { defineCommand } from "../command.ts";
import { locateSuite } from "../locate.ts";
import { print, printJson, printLines } from "../output.ts";

export default defineCommand<{ json?: boolean; fresh?: boolean; only?: string[] }>({
  about: `Says of each row how it counts, why, and what would prove it. It goes by each feature's latest result, and says
which results are outdated, and why. It suggests the rows that a passing check was seen to use and does not name.
On a terminal the counts come first, and the rows are grouped by feature.`,
  exits: { 0: "the rows were printed" },
  declare: (command) =>
    command
      .argument("[name...]", "the ids of rows, or the names of features (default: all)")
      .option("--only <status>", `only rows that are ${STATUS_FILTERS.join(", ")}; can be repeated`, filters)
      .option("--fresh", "count a stale proof as unproven")
      .option("--json", "print the rows as JSON"),
  async act(names, options) {
    const view = await describeStatus(await locateSuite(options), { ...options, names });
    if (options.json) return printJson(view);
    const { stdout, env } = process;
    if (stdout.isTTY && env.TERM !== "dumb") return print(statusScreen(view, !env.NO_COLOR));
    return printLines(statusLines(view, names.length === 0));
  },
});

function filters(written: string, earlier: string[] = []): string[] {
  const words = written
    .toLowerCase()
    .split(",")
    .map((word) => word.trim().replace(/^blocked( here)?$/, "blocked-here"));
  const stranger = words.find((word) => !STATUS_FILTERS.some((known) => known === word));
  if (stranger !== undefined) throw new Refusal(`--only: ${unknownName("status", stranger, STATUS_FILTERS)}`);
  return [...earlier, ...words];
}
