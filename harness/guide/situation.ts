import type { Examination } from "../doctor/doctor.ts";
import { Present } from "../history/present.ts";
import { readStanding } from "../history/read-standing.ts";
import type { Standing } from "../history/standing.ts";
import { currentResults } from "../history/standing.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Suite } from "../model/suite.ts";
import type { Verdict } from "../model/verdict.ts";
import { score } from "../proof/score.ts";
import { type Health, healthOf } from "./health.ts";
import { readWork, type Work } from "./work.ts";

/** All that the guide goes by. It is read afresh each time, and none of it is anyone's word. */
export interface Situation {
  suite: Suite;
  work: Work;
  standing: Standing;
  health: Health;
  /** Absent when the ledger cannot be read, which the health then says. */
  scored?: { ledger: Ledger; verdict: Verdict };
}

export async function readSituation(suite: Suite, examination: Examination): Promise<Situation> {
  const { ledger, tree } = examination;
  const work = await readWork(suite.checkout);
  const standing = readStanding(new Present(suite, tree, ledger?.rows ?? []));
  const scored =
    ledger?.malformed.length === 0
      ? { ledger, verdict: await score(suite, ledger, currentResults(standing)) }
      : undefined;
  return { suite, work, standing, scored, health: healthOf(suite, examination, standing) };
}
