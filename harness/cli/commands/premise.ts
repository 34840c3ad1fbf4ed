import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { checkPremises, reportLines } from "../../guide/premise/check.ts";
import { readPremises } from "../../guide/premise/file.ts";
import type { Feature, Suite } from "../../model/suite.ts";
import { someOf } from "../../model/words.ts";
import { plainView } from "../../report/view.ts";
import { defineCommand } from "../command.ts";
import { requireWorthDriving } from "../examine.ts";
import { catchInterrupts, interruptStatus } from "../interrupt.ts";
import { complain, printJson, printLines } from "../output.ts";
import { locateProject } from "../project.ts";

export default defineCommand<{ json?: boolean }>({
  about: `Checks what a plan assumes. FILE is a JSON or YAML list; each entry has a "premise" and one probe:
  "files": GLOB, with "count", and "contains" (files that hold a text) or "matches" (matches of a pattern)
  "file": PATH, with "exists", "contains" or "lacks"
  "command": TEXT, with "status", "prints", "contains" or "timeoutSec"
  "row": ID, with "status"
  "feature": NAME, which must pass
The first three need no suite. The last two run a drive that has no result on the present code, and never a session.
A probe that could not look is unverifiable, and never confirmed.`,
  exits: {
    0: "every premise is confirmed",
    1: "one is refuted, partial or unverifiable",
    "130, 143": "interrupted by INT or TERM",
  },
  declare: (command) => command.argument("<file>", "the premises").option("--json", "print the report as JSON"),
  async act([file = ""], options) {
    const premises = readPremises(file);
    const project = await locateProject(options);
    const signal = catchInterrupts();
    const checked = await checkPremises(premises, {
      ...project,
      signal,
      ownFile: relative(project.checkout, realpathSync(file)),
      drive: (suite, features) => drive(suite, features, signal),
    });
    const confirmed = checked.every(({ verdict }) => verdict === "confirmed");
    if (options.json) printJson({ confirmed, premises: checked });
    else printLines(reportLines(checked));
    return interruptStatus() ?? (confirmed ? 0 : 1);
  },
});

async function drive(suite: Suite, features: Feature[], signal: AbortSignal): Promise<unknown> {
  const examination = await requireWorthDriving(suite);
  complain(`running ${someOf(features.map(({ name }) => name))}, for want of a result on the present code`);
  const { run } = await import("../../run/run.ts");
  const view = plainView(() => {});
  return run({
    suite,
    examination,
    features,
    signal,
    view,
    gates: {},
    sessions: { mode: "off" },
    notes: [],
    outputs: [],
  });
}
