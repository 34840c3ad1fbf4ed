import { brief, briefingLines } from "../../guide/prime.ts";
import { readSituation } from "../../guide/situation.ts";
import { stateFolder } from "../../guide/state.ts";
import { defineCommand } from "../command.ts";
import { examineSuite } from "../examine.ts";
import { locateSuite } from "../locate.ts";
import { printJson, printLines } from "../output.ts";

export default defineCommand<{ json?: boolean }>({
  about: `Says where the checkout stands, holds each claim of the last handoff to the present, and gives the one next action.
An approval is void once the branch, the commit or the diff has changed. It writes nothing.`,
  exits: { 0: "nothing in the checkpoint is stale, or there is none", 1: "something is stale" },
  declare: (command) => command.option("--json", "print the same as JSON"),
  async act(_, options) {
    const suite = await locateSuite(options);
    const briefing = brief(await readSituation(suite, await examineSuite(suite)), await stateFolder(suite.checkout));
    if (options.json) printJson(briefing);
    else printLines(briefingLines(briefing));
    return briefing.stale ? 1 : 0;
  },
});
