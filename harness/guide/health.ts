import type { Examination } from "../doctor/doctor.ts";
import { leftOutLines } from "../history/read-standing.ts";
import type { Known, Standing } from "../history/standing.ts";
import { isCurrent, standingFailures } from "../history/standing.ts";
import { knownDefects } from "../ledger/gates.ts";
import { computeVerdict } from "../ledger/verdict.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";

export interface Health {
  level: "good" | "needs attention" | "critical";
  /** The worst first. */
  problems: string[];
}

/** Critical: nothing can be driven, or a proof has broken. A failure that the ledger already knows is no problem. */
export function healthOf(suite: Suite, { findings, ledger }: Examination, standing: Standing): Health {
  const critical = findings.filter(({ level }) => level === "not ok").map(({ text }) => `the doctor says: ${text}`);
  const lesser: string[] = [];
  for (const known of standingFailures(standing)) {
    const features = [known.result];
    const verdict = computeVerdict({ rows: ledger?.rows ?? [], features, proof: suite.config.proof });
    const lost = verdict.rows.filter((row) => row.status === "proven" && row.counts === "broken").map(({ id }) => id);
    if (knownDefects(features, verdict.rows).length > 0) continue;
    if (isCurrent(known) && lost.length > 0) critical.push(describe(known, ` and broke the proof of ${someOf(lost)}`));
    else lesser.push(describe(known, isCurrent(known) ? "" : " before the last edit, and has not passed since"));
  }
  lesser.push(...leftOutLines({ ...standing, leftOut: standing.leftOut.filter(({ hides }) => hides.length > 0) }));
  const level = critical.length > 0 ? "critical" : lesser.length > 0 ? "needs attention" : "good";
  return { level, problems: [...critical, ...lesser] };
}

function describe({ result: feature, run }: Known, consequence: string): string {
  const subject = feature.grade === "rehearsal" ? `the rehearsal of ${feature.name}` : feature.name;
  const verb = { flaky: "was flaky", error: "met a fault of the environment" }[String(feature.outcome)] ?? "failed";
  return `${subject} ${verb}${consequence}; see ${run.dir}/${feature.name}`;
}
