import { checkPremises, reportLines } from "../../guide/premise/check.ts";
import { readPremises } from "../../guide/premise/file.ts";
import { defineCommand } from "../command.ts";
import { catchInterrupts, interruptStatus } from "../interrupt.ts";
import { printJson, printLines } from "../output.ts";
import { locateProject } from "../project.ts";

export default defineCommand<{ json?: boolean }>({
  about: `Checks what a plan assumes. FILE is a JSON or YAML list; each entry has a "premise" and one probe:
  "files": GLOB, with "count", and "contains" (files that hold a text) or "matches" (matches of a pattern)
  "file": PATH, with "exists", "contains" or "lacks"
  "command": TEXT, with "status", "prints", "contains" or "timeoutSec"
  "row": ID, with "status"
  "feature": NAME, which must have passed on the present code
The first three need no suite. A probe that could not look is unverifiable, and never confirmed.`,
  exits: {
    0: "every premise is confirmed",
    1: "one is refuted, partial or unverifiable",
    "130, 143": "interrupted by INT or TERM",
  },
  declare: (command) => command.argument("<file>", "the premises").option("--json", "print the report as JSON"),
  async act([file = ""], options) {
    const checked = await checkPremises(readPremises(file), await locateProject(options), catchInterrupts());
    const confirmed = checked.every(({ verdict }) => verdict === "confirmed");
    if (options.json) printJson({ confirmed, premises: checked });
    else printLines(reportLines(checked));
    return interruptStatus() ?? (confirmed ? 0 : 1);
  },
});
