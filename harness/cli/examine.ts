import { type Examination, examine, isWorthDriving } from "../doctor/doctor.ts";
import { promptFindings } from "../guide/prompts.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Finding } from "../model/finding.ts";
import { Refusal } from "../model/refusal.ts";
import type { DoctorCheck, Suite } from "../model/suite.ts";
import { doctorLines } from "../report/plain.ts";

/** The doctor, with the checks of the floors above it. */
export async function examineSuite(
  suite: Suite,
  more: readonly DoctorCheck[] = [promptFindings],
): Promise<Examination> {
  await completeHeadersOf(suite);
  return examine(suite, [traceFindings, ...more]);
}

/** What keeps a sandbox from being made for this is among the doctor's own findings. */
export async function completeHeadersOf(suite: Suite): Promise<void> {
  const computed = suite.features.filter(({ isComputed }) => isComputed);
  if (computed.length === 0) return;
  const { completeHeaders } = await import("../run/computed-headers.ts");
  await completeHeaders(suite, computed).catch(() => {});
}

/** For commands that drive: refuses what the doctor rejects. */
export async function requireWorthDriving(suite: Suite): Promise<Examination & { ledger: Ledger }> {
  // No check reads a prompt.
  const examination = await examineSuite(suite, [
    () => promptFindings(suite).map(({ level, text }) => ({ level: level === "ok" ? level : "warn", text })),
  ]);
  if (isWorthDriving(examination)) return examination;
  const problems = examination.findings.filter(({ level }) => level === "not ok");
  const hasHoles = (examination.ledger?.holes.withoutRow.length ?? 0) > 0;
  const way = hasHoles ? ["`verify check --fix --ref REF` adds an unproven row for each source without one."] : [];
  throw new Refusal(
    ["the doctor rejects this checkout, so nothing was driven", ...doctorLines(problems), ...way].join("\n"),
  );
}

export async function traceFindings(suite: Suite): Promise<Finding[]> {
  if (suite.features.every(({ grade }) => grade === "drive")) return [];
  return (await import("../session/faults.ts")).traceFindings(suite);
}
