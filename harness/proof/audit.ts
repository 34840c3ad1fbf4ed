import { checkSeal } from "../evidence/seal.ts";
import { readResult } from "../history/runs.ts";
import { type Receipt, readLock, receiptOf } from "../ledger/lock.ts";
import type { Finding } from "../model/finding.ts";
import { Refusal } from "../model/refusal.ts";
import { hasRecordedEvidence, type Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { plural, someOf } from "../model/words.ts";
import { readReceipts } from "./receipts.ts";

/** Names each changed, missing or added file of a run. */
export function auditSeal(suite: Suite, dir: string): Finding[] {
  const { digest, problems } = checkSeal(dir);
  if (problems.length > 0) return problems.map((problem) => ({ level: "not ok", text: `seal of ${dir}: ${problem}` }));
  // Whoever changes a file can write a new seal, but not the digest that a receipt holds.
  const resealed = receiptsFrom(suite, dir).find(({ seal }) => seal !== digest);
  return resealed
    ? [{ level: "not ok", text: `seal of ${dir}: it is not the one that ${resealed.feature} was recorded from` }]
    : [{ level: "ok", text: `seal of ${dir}: every file is as it was written` }];
}

/** Holds the ledger's recorded rows to the receipts, both ways. */
export async function auditLedger(suite: Suite, rows: readonly Row[]): Promise<Finding[]> {
  const recorded = rows.filter((row) => row.status === "proven" && hasRecordedEvidence(row));
  const at = (level: Finding["level"], text: string): Finding => ({ level, text });
  if (!suite.keepsReceipts)
    return recorded.map(({ id }) => at("warn", `row ${id} is unverified: this layout keeps no receipts`));

  const [receipts, held] = [readLock(suite), await readReceipts(suite, rows)];
  const byId = new Map(rows.map((row) => [row.id, row]));
  const findings = [
    ...recorded.flatMap(({ id }) => {
      const stale = held.get(id)?.stale;
      if (!stale)
        return at(
          "not ok",
          `row ${id} has recorded evidence and no receipt; record its session again, or mark it unproven`,
        );
      return stale.length > 0 ? at("warn", `row ${id} is stale: ${someOf(stale)} changed since`) : [];
    }),
    ...receipts.flatMap((receipt) =>
      Object.keys(receipt.rows).flatMap((id) => {
        const row = byId.get(id);
        if (row && receiptOf(row, receipts) === receipt) return [];
        const way = "`verify mark` or the next `verify record` of a session drops it";
        return at(
          "not ok",
          `behaviors.lock has a receipt of ${receipt.feature} for ${id}, and the ledger has no such proof; ${way}`,
        );
      }),
    ),
  ];
  const isWhole = findings.every(({ level }) => level !== "not ok");
  return isWhole
    ? [at("ok", `ledger: ${plural(recorded.length, "recorded row")}, and no receipt is missing`), ...findings]
    : findings;
}

function receiptsFrom(suite: Suite, dir: string): Receipt[] {
  try {
    const { startedAt, command, shard, features } = readResult(dir);
    // A merged run has the start of its first shard, and a seal of its own.
    const isAlone = command === "run" && !shard;
    return readLock(suite).filter(
      (receipt) => isAlone && receipt.startedAt === startedAt && features.some(({ name }) => name === receipt.feature),
    );
  } catch (error) {
    // The evidence of compare and sabotage has a seal and no result.
    if (error instanceof Refusal) return [];
    throw error;
  }
}
