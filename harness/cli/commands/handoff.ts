import { Option } from "commander";
import { checkpointFile, clearCheckpoint, summaryLines, writeCheckpoint } from "../../guide/checkpoint.ts";
import { readSituation } from "../../guide/situation.ts";
import { stateFolder } from "../../guide/state.ts";
import { Refusal } from "../../model/refusal.ts";
import { defineCommand } from "../command.ts";
import { examineSuite } from "../examine.ts";
import { locateSuite } from "../locate.ts";
import { print, printJson, printLines } from "../output.ts";

const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export default defineCommand<{ next?: string[]; approval?: string[]; clear?: boolean; json?: boolean }>({
  about: `Writes a checkpoint for whoever goes on, in place of the last one, and prints its summary.
You give the next action and the pending approvals. The branch, the commit, the changed files and the evidence are read.
It is kept in the worktree's git directory, and \`verify prime\` holds it to the present.`,
  exits: { 0: "the checkpoint was written, or removed" },
  declare: (command) =>
    command
      .option("--next <text>", "the one next action", collect)
      .option("--approval <text>", "an action that waits for a person's yes; may be given more than once", collect)
      .addOption(new Option("--clear", "remove the checkpoint").conflicts(["next", "approval", "json"]))
      .option("--json", "print the checkpoint as JSON"),
  async act(_, options) {
    const { next: [next = "", ...more] = [], approval = [] } = options;
    if (!options.clear && (next.trim() === "" || more.length > 0))
      throw new Refusal("give the one next action with --next TEXT; `verify next --add` queues further ones");
    if (approval.some((text) => text.trim() === "")) throw new Refusal("--approval needs the action and its target");
    const suite = await locateSuite(options);
    const state = await stateFolder(suite.checkout);
    if (options.clear) return print(clearCheckpoint(state) ? "removed the checkpoint" : "there is no checkpoint");
    const checkpoint = writeCheckpoint(state, await readSituation(suite, await examineSuite(suite)), next, approval);
    if (options.json) return printJson(checkpoint);
    return printLines([...summaryLines(checkpoint), `# checkpoint: ${checkpointFile(state)}`]);
  },
});
