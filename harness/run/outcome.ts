import type { Ending } from "../model/check.ts";
import { LIMITS } from "../model/limits.ts";
import { unknownName } from "../model/refusal.ts";
import type { Claim, FeatureResult } from "../model/result.ts";

type Judged = Pick<FeatureResult, "outcome" | "fault" | "skip">;

/** A check passes only when it made a claim, every claim held, and it ended cleanly. */
export function judgeCheck(
  ending: Ending,
  claims: readonly Claim[],
  overflowed: boolean,
  knownRows: ReadonlySet<string>,
): Judged {
  const failed = (fault?: string): Judged => ({ outcome: "failed", fault });
  if (ending.kind === "environment") return { outcome: "error", fault: ending.reason };
  if (ending.kind === "faulted") return failed(ending.reason);
  if (overflowed) return failed(`it passed the limit of ${LIMITS.claimsPerCheck} claims, or of their size`);
  const stranger = claims.flatMap((claim) => claim.rows).find((id) => !knownRows.has(id));
  if (stranger !== undefined) return failed(`a claim names an ${unknownName("row", stranger, knownRows)}`);
  if (claims.some((claim) => !claim.ok)) return failed();
  if (ending.kind === "skipped") return { outcome: "skipped", skip: ending.skip };
  return claims.length > 0 ? { outcome: "passed" } : failed("it made no claim, and silence proves nothing");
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
    attempts: { passed: passed.length, of: planned },
  };
  if (failed.length > 0 && passed.length > 0) return { ...combined, outcome: "flaky" };
  if (shown.outcome === "passed" && attempts.length < planned)
    return { ...combined, outcome: "error", fault: "interrupted" };
  return combined;
}
