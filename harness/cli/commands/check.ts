import { emptinessFindings, ledgerFindings } from "../../doctor/ledger.ts";
import { fillHoles, type Pruning, pruneRows } from "../../ledger/fill.ts";
import { readLedger } from "../../ledger/ledger.ts";
import { countRows } from "../../ledger/verdict.ts";
import type { Finding } from "../../model/finding.ts";
import { describeLost } from "../../model/lost.ts";
import { Refusal } from "../../model/refusal.ts";
import { COLUMNS } from "../../model/row.ts";
import type { Suite } from "../../model/suite.ts";
import { oneLine, plural } from "../../model/words.ts";
import { findingLine } from "../../report/plain.ts";
import { kindOf } from "../../run/kinds/table.ts";
import { defineCommand } from "../command.ts";
import { traceFindings } from "../examine.ts";
import { catchInterrupts, interruptStatus } from "../interrupt.ts";
import { locateSuite } from "../locate.ts";
import { printJson, printLines } from "../output.ts";
import { declareConfining } from "../run-options.ts";

const GONE_ADVICE =
  "# after a rename, give the old row the new source and delete the added row; --fix --prune removes the rows whose source is gone";

export default defineCommand<{ fix?: boolean; prune?: boolean; ref?: string; json?: boolean }>({
  about: `Holds the ledger to the product, both ways, and reads every trace and shell check. It prints a "not ok" line for each hole or fault.
With --fix it first adds an unproven row for each source that has none. Only with --prune too does it remove the rows
whose source is gone, which it lists first. It keeps a row whose source could not be read.`,
  exits: { 0: "there is no hole and no fault", 1: "there is" },
  declare: (command) =>
    declareConfining(command)
      .option("--fix", "add an unproven row for each source without one; needs --ref")
      .option("--prune", "with --fix: also remove the rows whose source is gone; without --ref, only that")
      .option("--ref <ref>", "who owns the new rows: an issue, or a heading in the suite")
      .option("--json", "print the findings as JSON"),
  async act(_, options) {
    if (options.prune && !options.fix) throw new Refusal("--prune changes the ledger, so it goes with --fix");
    if (!options.prune && Boolean(options.fix) !== (options.ref !== undefined)) {
      throw new Refusal(
        "--fix and --ref go together: the ref, such as '#12' or docs/gaps.md#some-heading, owns the new rows",
      );
    }
    const suite = await locateSuite(options);
    const announce = (pruning: Pruning): unknown => options.json || printLines(pruningLines(pruning));
    const pruned = options.prune ? await pruneRows(suite, options.ref, announce) : undefined;
    const added = pruned?.added ?? (options.ref === undefined ? [] : await fillHoles(suite, options.ref));
    const ledger = readLedger(suite);
    const traces = [...(await traceFindings(suite)), ...(await rehearsalFindings(suite))];
    const findings = [
      ...ledgerFindings(suite, ledger, "not ok"),
      ...emptinessFindings(ledger, "warn"),
      ...(await lintFindings(suite, new Set(ledger.rows.map(({ id }) => id)))),
      ...traces,
      ...(traces.some(({ level }) => level === "not ok") ? [] : await freshHomeFindings(suite)),
    ];
    const { total, proven, unproven, broken, blocked } = countRows(ledger.rows.map((row) => ({ counts: row.status })));
    const faults = findings.filter(({ level }) => level === "not ok").length;
    const ok = faults === 0;

    if (options.json)
      printJson({
        ok,
        added,
        removed: pruned?.removed,
        spared: pruned?.spared,
        findings,
        counts: { total, proven, unproven, broken, blocked },
      });
    else {
      printLines([
        ...added.map(({ id, source }) => `# added ${id} for ${source}; write its behavior in your own words`),
        ...findings.map(findingLine),
        ...(options.fix && !options.prune && ledger.holes.gone.size > 0 ? [GONE_ADVICE] : []),
        `ok - inventory: ${total} behaviors, ${proven} proven, ${unproven} unproven, ${broken} broken, ${blocked} blocked here`,
        ...(ok ? [] : [`# check: failed, with ${plural(faults, "problem")}`]),
      ]);
    }
    return interruptStatus() ?? (ok ? 0 : 1);
  },
});

/** Each removed row is shown whole, so that it can be put back. */
function pruningLines({ removed, spared }: Pruning): string[] {
  return [
    ...removed.flatMap(({ row, why }) => [
      oneLine(`# removing ${row.id}: ${why}`),
      `#   ${COLUMNS.map((column) => oneLine(row[column])).join("\t")}`,
    ]),
    ...spared.map(({ row, why }) => oneLine(`# keeping ${row.id}: ${why}`)),
    ...(removed.length + spared.length === 0 ? ["# no row's source is gone"] : []),
  ];
}

async function lintFindings(suite: Suite, rowIds: ReadonlySet<string>): Promise<Finding[]> {
  const lost = await Promise.all(suite.features.map((feature) => kindOf(feature).lint?.(suite, feature, rowIds) ?? []));
  // Checks may share a helper.
  return [...new Set(lost.flat().map(describeLost))].map((text) => ({ level: "not ok", text }));
}

async function rehearsalFindings(suite: Suite): Promise<Finding[]> {
  if (suite.features.every(({ grade }) => grade === "drive")) return [];
  const { rehearsalFaults } = await import("../../session/faults.ts");
  return rehearsalFaults(suite).map((text) => ({ level: "not ok", text }));
}

/** A trace that holds before anything is said could prove anything. Finding out takes a throwaway home. */
async function freshHomeFindings(suite: Suite): Promise<Finding[]> {
  const traces = suite.features.filter(({ kind }) => kind === "trace");
  if (traces.length === 0) return [];
  const { withTempRoot } = await import("../../sandbox/temp-root.ts");
  const { prepareCheckout } = await import("../../sandbox/prepare.ts");
  const { freshHomeFaults } = await import("../../session/faults.ts");
  catchInterrupts();
  const faults = await withTempRoot((temp) => freshHomeFaults(prepareCheckout(suite, temp), traces));
  return faults.map((text) => ({ level: "not ok", text }));
}
