import type { Examination } from "../doctor/doctor.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Suite } from "../model/suite.ts";
import type { Verdict } from "../model/verdict.ts";
import { score } from "../proof/score.ts";
import { type Health, healthOf } from "./health.ts";
import { currentOf, type Results, readResults } from "./results.ts";
import { readWork, type Work } from "./work.ts";

/** All that the guide goes by. It is read afresh each time, and none of it is anyone's word. */
export interface Situation {
  suite: Suite;
  work: Work;
  results: Results;
  health: Health;
  /** Absent when the ledger cannot be read, which the health then says. */
  scored?: { ledger: Ledger; verdict: Verdict };
}

export async function readSituation(suite: Suite, examination: Examination): Promise<Situation> {
  const [work, results] = await Promise.all([readWork(suite.checkout), readResults(suite)]);
  const { ledger } = examination;
  const scored =
    ledger?.malformed.length === 0 ? { ledger, verdict: await score(suite, ledger, currentOf(results)) } : undefined;
  return { suite, work, results, scored, health: healthOf(suite, examination, results) };
}
