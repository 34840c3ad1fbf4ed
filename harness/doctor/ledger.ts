import { describeHoles, type Ledger, NO_BEHAVIOR, readLedger } from "../ledger/ledger.ts";
import { receiptsByRow } from "../ledger/lock.ts";
import type { Finding } from "../model/finding.ts";
import { Refusal, unknownName } from "../model/refusal.ts";
import { hasRecordedEvidence } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { plural } from "../model/words.ts";

/** Each suggestion searches the whole ledger. */
const MOST_LISTERS_NAMED = 20;

export function examineLedger(suite: Suite): { ledger?: Ledger; findings: Finding[] } {
  try {
    const ledger = readLedger(suite);
    const findings = [
      ...emptinessFindings(ledger, "not ok"),
      ...ledgerFindings(suite, ledger, suite.config.holes === "count" ? "warn" : "not ok"),
    ];
    const { withoutRow, gone } = ledger.lenient;
    const isWhole = findings.length === ledger.warnings.length && withoutRow.length + gone.size === 0;
    const whole: Finding = { level: "ok", text: `ledger: ${plural(ledger.rows.length, "behavior")}, and no hole` };
    return { ledger, findings: isWhole ? [whole, ...findings] : findings };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { findings: [{ level: "not ok", text: error.message }] };
  }
}

/** A source without a row is a behavior too, and is reported as a hole. */
export function emptinessFindings({ rows, holes, malformed }: Ledger, level: Finding["level"]): Finding[] {
  return rows.length + holes.withoutRow.length + malformed.length > 0 ? [] : [{ level, text: NO_BEHAVIOR }];
}

/** Every fault and hole of the ledger and of the suite's files. */
export function ledgerFindings(suite: Suite, ledger: Ledger, holeLevel: Finding["level"]): Finding[] {
  const receipts = receiptsByRow(suite, ledger.rows);
  const unreceipted = ledger.rows
    .filter((row) => suite.keepsReceipts && row.status === "proven" && hasRecordedEvidence(row) && !receipts.has(row))
    .map(
      (row) =>
        `row ${row.id} has recorded evidence and no receipt in behaviors.lock; record its session again, or mark it unproven`,
    );
  // A row that could not be read would be reported again as a source without a row.
  const holes = ledger.malformed.length > 0 ? [] : describeHoles(ledger.holes);
  const at = (level: Finding["level"], texts: string[]): Finding[] => texts.map((text) => ({ level, text }));
  return [
    ...at("not ok", [...ledger.malformed, ...ledger.faults, ...suite.faults]),
    ...at(holeLevel, [...holes, ...unreceipted]),
    ...at("warn", [...ledger.warnings, ...unknownRowsListed(suite, ledger)]),
  ];
}

/** A trace's are refused with its other faults. Any other check fails only if a claim goes by its header. */
function unknownRowsListed({ features }: Suite, { rows }: Ledger): string[] {
  const ids = new Set(rows.map(({ id }) => id));
  const listers = features.filter(({ kind, proves }) => kind !== "trace" && proves.some((id) => !ids.has(id)));
  return listers.slice(0, MOST_LISTERS_NAMED).map(({ name, proves }) => {
    return `the check of ${name} lists under "proves" an ${unknownName("row", proves.find((id) => !ids.has(id)) ?? "", ids)}`;
  });
}
