import { latestRun } from "../../history/latest.ts";
import { locateRun } from "../../history/runs.ts";
import { readSoundLedger } from "../../ledger/ledger.ts";
import type { Finding } from "../../model/finding.ts";
import { plural } from "../../model/words.ts";
import { auditLedger, auditSeal } from "../../proof/audit.ts";
import { findingLine } from "../../report/plain.ts";
import { defineCommand } from "../command.ts";
import { locateSuite } from "../locate.ts";
import { RUN_HELP } from "../named-run.ts";
import { printJson, printLines } from "../output.ts";

const NO_RUN: Finding = { level: "warn", text: "this checkout has no finished run, so no seal was checked" };

export default defineCommand<{ json?: boolean }>({
  about: `Checks a run's seal, and names each file that was changed, removed or added since.
Then it holds the ledger's recorded rows to the receipts in behaviors.lock, both ways. A stale row is a warning.`,
  exits: { 0: "the seal holds, and the ledger agrees with its receipts", 1: "one of them does not" },
  declare: (command) => command.argument("[run]", RUN_HELP).option("--json", "print the findings as JSON"),
  async act([run], options) {
    const suite = await locateSuite(options);
    const dir = run === undefined ? latestRun(suite) : await locateRun(run);
    const findings = [
      ...(dir === undefined ? [NO_RUN] : auditSeal(suite, dir)),
      ...(await auditLedger(suite, readSoundLedger(suite).rows)),
    ];
    const problems = findings.filter(({ level }) => level === "not ok").length;
    if (options.json) printJson({ ok: problems === 0, run: dir, findings });
    else
      printLines([
        ...findings.map(findingLine),
        `# audit: ${problems === 0 ? "no problem" : plural(problems, "problem")}`,
      ]);
    return problems === 0 ? 0 : 1;
  },
});
