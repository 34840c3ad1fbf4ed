import { oldRuns } from "../../history/prune.ts";
import { removeTree } from "../../sandbox/folders.ts";
import { abandonedTempRoots, removeAbandoned } from "../../sandbox/temp-root.ts";
import { defineCommand, wholeNumber } from "../command.ts";
import { locateUnasked } from "../locate.ts";
import { printJson, printLines } from "../output.ts";

export default defineCommand<{ olderThan?: number; keepLast?: number; dryRun?: boolean; json?: boolean }>({
  about: `Stops the processes and removes the homes of runs that were killed, or that were told to --keep them.
It touches only what a run of verify made, and only once that run is dead. Evidence stays unless you ask.`,
  exits: { 0: "whatever there was is gone" },
  declare: (command) =>
    command
      .option("--older-than <days>", "also remove this checkout's evidence that is older than this", wholeNumber(0))
      .option("--keep-last <n>", "also remove this checkout's evidence, all but the latest N runs", wholeNumber(0))
      .option("--dry-run", "only say what would be removed")
      .option("--json", "print what was removed as JSON"),
  async act(_, options) {
    const prunes = options.olderThan !== undefined || options.keepLast !== undefined;
    const evidence = prunes ? oldRuns(await locateUnasked(options), options) : [];
    const tempRoots = abandonedTempRoots();
    const processes = options.dryRun ? [] : (await Promise.all(tempRoots.map(removeAbandoned))).flat();
    if (!options.dryRun) evidence.forEach(removeTree);

    const folders = [...new Set([...tempRoots.map(({ dir }) => dir), ...evidence])];
    if (options.json) return printJson({ processes, folders });
    return printLines([
      ...processes.map(
        ({ pid, command, stopped }) => `${stopped ? "stopped" : "could not stop"} ${command} (pid ${pid})`,
      ),
      ...folders.map((folder) => `${options.dryRun ? "would remove" : "removed"} ${folder}`),
      ...(folders.length === 0 ? ["nothing to clean"] : []),
    ]);
  },
});
