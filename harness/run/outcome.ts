import type { Ending } from "../model/check.ts";
import { LIMITS } from "../model/limits.ts";
import type { LostAssertion } from "../model/lost.ts";
import { describeLost } from "../model/lost.ts";
import type { Claim, FeatureResult } from "../model/result.ts";
import type { CheckLog } from "./check-log.ts";

type Judged = Pick<FeatureResult, "outcome" | "fault" | "skip" | "lost" | "faultOfCheck">;

const MOST_LOST_KEPT = 20;

/** How a check ended, once what the library met is taken into account. */
export function withLibrarysWord(ending: Ending, log: CheckLog): Ending {
  if (ending.kind === "environment") return ending;
  if (log.trouble !== undefined) return { kind: "environment", reason: log.trouble };
  const faults = [...(ending.kind === "faulted" ? [ending.reason] : []), ...log.faults];
  if (log.openTests && log.lost.length === 0)
    faults.push(`\`${log.openTests.command}\` had not ended, and proves nothing`);
  if (faults.length > 0) return { kind: "faulted", reason: faults.join("\n") };
  if (ending.kind !== "completed" || log.claims.length > 0 || !log.skippedTests) return ending;
  return { kind: "skipped", skip: { cause: "check", reason: log.skippedTests } };
}

/** A check passes only when it made a claim, every claim held, none was lost, and it ended cleanly. */
export function judgeCheck(
  ending: Ending,
  { claims, overflowed, lost }: { claims: readonly Claim[]; overflowed: boolean; lost: readonly LostAssertion[] },
): Judged {
  if (ending.kind === "environment") return { outcome: "error", fault: ending.reason };
  const limit = overflowed ? `it passed the limit of ${LIMITS.claimsPerCheck} claims, or of their size` : undefined;
  const fault = ending.kind === "faulted" ? ending.reason : limit;
  const hasFailure = claims.some((claim) => !claim.ok && !claim.lost);
  if (lost.length > 0) {
    const kept = lost.slice(0, MOST_LOST_KEPT);
    const lines = [...(fault === undefined ? [] : [fault]), ...kept.map(describeLost)];
    return { outcome: "failed", fault: lines.join("\n"), lost: kept, faultOfCheck: fault === undefined && !hasFailure };
  }
  if (fault !== undefined || hasFailure) return { outcome: "failed", fault };
  if (ending.kind === "skipped") return { outcome: "skipped", skip: ending.skip };
  return claims.length > 0
    ? { outcome: "passed" }
    : { outcome: "failed", fault: "it made no claim, and silence proves nothing" };
}

/** One result for a feature that was run several times. It shows the attempt that went worst. */
export function combineAttempts(attempts: readonly FeatureResult[], planned: number): FeatureResult {
  const withOutcome = (outcome: FeatureResult["outcome"]): FeatureResult[] =>
    attempts.filter((attempt) => attempt.outcome === outcome);
  const [passed, failed] = [withOutcome("passed"), withOutcome("failed")];
  const worst =
    failed.find((attempt) => attempt.fault) ?? failed[0] ?? withOutcome("error")[0] ?? withOutcome("skipped")[0];
  const shown = (worst ?? attempts[0]) as FeatureResult;
  // A claim that failed in any attempt counts against its rows.
  const identity = (claim: Claim): string => `${claim.rows} ${claim.text}`;
  const failures = new Map(
    failed.flatMap((attempt) => attempt.claims.filter((claim) => !claim.ok)).map((claim) => [identity(claim), claim]),
  );
  for (const claim of shown.claims) if (!claim.ok) failures.delete(identity(claim));
  const inputs = attempts.flatMap((attempt) => attempt.inputs ?? []);
  const combined: FeatureResult = {
    ...shown,
    claims: [...shown.claims, ...[...failures.values()].map((claim) => ({ ...claim, commands: undefined }))],
    ms: attempts.reduce((sum, attempt) => sum + attempt.ms, 0),
    kept: attempts.flatMap((attempt) => attempt.kept),
    warnings: [...new Set(attempts.flatMap((attempt) => attempt.warnings))],
    ran: attempts.every((attempt) => attempt.ran)
      ? [...new Set(attempts.flatMap((attempt) => attempt.ran ?? []))].sort()
      : undefined,
    inputs: shown.inputs && {
      ...shown.inputs,
      files: Object.assign({}, ...inputs.map(({ files }) => files)),
      rows: Object.assign({}, ...inputs.map(({ rows }) => rows)),
      globs: [...new Set(inputs.flatMap(({ globs }) => globs))],
      names: [...new Set(inputs.flatMap(({ names }) => names))],
    },
    faultOfCheck: shown.faultOfCheck && failed.every((attempt) => attempt.faultOfCheck),
    attempts: { passed: passed.length, of: planned },
  };
  if (failed.length > 0 && passed.length > 0) return { ...combined, outcome: "flaky" };
  if (shown.outcome === "passed" && attempts.length < planned)
    return { ...combined, outcome: "error", fault: "interrupted" };
  return combined;
}
