import type { Examination } from "../doctor/doctor.ts";
import { knownDefects } from "../ledger/gates.ts";
import { computeVerdict } from "../ledger/verdict.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import type { Latest, Results } from "./results.ts";

export interface Health {
  level: "good" | "needs attention" | "critical";
  /** The worst first. */
  problems: string[];
}

/** Critical: nothing can be driven, or a proof has broken. A failure that the ledger already knows is no problem. */
export function healthOf(suite: Suite, { findings, ledger }: Examination, { failures, unsealed }: Results): Health {
  const critical = findings.filter(({ level }) => level === "not ok").map(({ text }) => `the doctor says: ${text}`);
  const lesser: string[] = [];
  for (const known of failures) {
    const features = [known.feature];
    const verdict = computeVerdict({ rows: ledger?.rows ?? [], features, proof: suite.config.proof });
    const lost = verdict.rows.filter((row) => row.status === "proven" && row.counts === "broken").map(({ id }) => id);
    const failsProvenRow = known.feature.claims.some(({ ok, rows }) => !ok && rows.some((id) => lost.includes(id)));
    if (knownDefects(features, verdict).length > 0 && !failsProvenRow) continue;
    if (known.isCurrent && lost.length > 0) critical.push(describe(known, ` and broke the proof of ${someOf(lost)}`));
    else lesser.push(describe(known, known.isCurrent ? "" : " before the last edit, and has not passed since"));
  }
  lesser.push(...unsealed.map((dir) => `the seal of ${dir} is broken, so its features must run again`));
  const level = critical.length > 0 ? "critical" : lesser.length > 0 ? "needs attention" : "good";
  return { level, problems: [...critical, ...lesser] };
}

function describe({ feature, run }: Latest, consequence: string): string {
  const subject = feature.grade === "rehearsal" ? `the rehearsal of ${feature.name}` : feature.name;
  const verb = { flaky: "was flaky", error: "met a fault of the environment" }[String(feature.outcome)] ?? "failed";
  return `${subject} ${verb}${consequence}; see ${run}/${feature.name}`;
}
