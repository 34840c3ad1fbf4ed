// Which rows `record` may take from which result. It writes nothing.

import type { Standing } from "../history/standing.ts";
import { currentResults, isCurrent, STEADY_REPEATS } from "../history/standing.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Receipt } from "../ledger/lock.ts";
import { type Mention, mentionsByRow } from "../ledger/mentions.ts";
import { breaks, isFlaky, provers } from "../ledger/verdict.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { type Candidate, hasSeenRow, whyNotTaken } from "./candidates.ts";
import { receiptFor } from "./record-session.ts";

export interface Recording {
  candidates: readonly Candidate[];
  /** What else is known of the present code. A row that fails there is not flipped. */
  standing: Standing;
  heads: readonly string[];
}

export interface Taken {
  candidate: Candidate;
  rows: Row[];
  /** Only a session has one. */
  receipt?: Receipt;
  /** Of the rows that it earned and does not get. */
  warnings: string[];
}

export type Choice = Taken | { candidate: Candidate; whyLeft: string };

const MOST_WARNINGS_REPEATED = 2;
const EARNED_NOTHING = "it earned no row: each one that it names needs a session, or has a script that did not run";

/** A choice for each candidate. Sessions come first, so a row that both kinds prove gets the proof that lasts. */
export async function choose(
  suite: Suite,
  ledger: Ledger,
  { candidates, standing, heads }: Recording,
): Promise<Choice[]> {
  const rowIds = new Set(ledger.rows.map(({ id }) => id));
  const mentionsOf = mentionsByRow([
    ...candidates.filter(isCurrent).map(({ result }) => result),
    ...currentResults(standing),
  ]);
  const choices: Choice[] = [];
  for (const [candidate, earned] of rowsEarned(suite, ledger, candidates)) {
    const { result, run } = candidate;
    const whyLeft = whyNotTaken(candidate, standing);
    const receipt =
      !whyLeft && result.grade === "session" ? await receiptFor(suite, run, result, { heads, rowIds }) : undefined;
    if (whyLeft) choices.push({ candidate, whyLeft });
    else if (typeof receipt === "string") choices.push({ candidate, whyLeft: receipt });
    else choices.push(chooseRows(candidate, earned, mentionsOf, receipt));
  }
  return choices;
}

/** The rows that each candidate earned by itself. */
function rowsEarned(
  { config }: Suite,
  { rows, holes }: Ledger,
  candidates: readonly Candidate[],
): Map<Candidate, Row[]> {
  const isSession = ({ result }: Candidate): number => Number(result.grade === "session");
  const sorted = candidates.toSorted((a, b) => isSession(b) - isSession(a));
  const earned = new Map(sorted.map(({ result }) => [result, [] as Row[]]));
  const mentionsOf = mentionsByRow([...earned.keys()].filter(({ outcome }) => outcome === "passed"));
  for (const row of rows.filter(({ id }) => !holes.gone.has(id)))
    for (const result of provers(row, mentionsOf(row), config.proof)) earned.get(result)?.push(row);
  return new Map(sorted.map((candidate) => [candidate, earned.get(candidate.result) ?? []]));
}

function chooseRows(
  candidate: Candidate,
  earned: readonly Row[],
  mentionsOf: (row: Row) => Mention[],
  receipt: Receipt | undefined,
): Choice {
  const { result, run } = candidate;
  const rows: Row[] = [];
  const refusals: string[] = [];
  const warnings: string[] = [];
  for (const row of earned) {
    const why = whyRowLeft(row, candidate, mentionsOf(row));
    if (!why) {
      rows.push(row);
      continue;
    }
    refusals.push(why);
    // A failure in the same run is plain from its own line.
    const isPlain = mentionsOf(row).some((mention) => breaks(mention) && run.result.features.includes(mention.feature));
    if (!isPlain) warnings.push(`not recorded from ${result.name}: ${why}`);
  }
  if (rows.length === 0) return { candidate, whyLeft: refusals.join("; ") || EARNED_NOTHING };
  return { candidate, rows, receipt, warnings: [...warnings, ...(receipt ? [] : doubtsOf(result, rows))] };
}

/** Whoever records may not have read the run, and this is when the ledger takes its word. */
function doubtsOf({ name, claims, warnings }: FeatureResult, rows: readonly Row[]): string[] {
  const fresh = rows.filter(({ status }) => status !== "proven").map(({ id }) => id);
  const unseen = new Set(claims.flatMap(({ unobserved = [] }) => unobserved.map(({ row }) => row)));
  const onWord = fresh.filter((id) => unseen.has(id));
  return [
    ...(onWord.length > 0 ? [`taken on the word of ${name}, since no start was observed: ${someOf(onWord, 20)}`] : []),
    ...(fresh.length > 0 ? warnings.slice(0, MOST_WARNINGS_REPEATED).map((text) => `${name}: ${text}`) : []),
  ];
}

function whyRowLeft(row: Row, candidate: Candidate, mentions: readonly Mention[]): string | undefined {
  const failed = mentions.find(breaks)?.feature.name;
  if (failed) return `the row ${row.id} is failed by a claim of ${failed} on the same code`;
  const flaky = mentions.find(isFlaky)?.feature.name;
  if (flaky)
    return `the row ${row.id} is also named by ${flaky}, which is flaky; clear that with \`verify run ${flaky} --repeat ${STEADY_REPEATS}\``;
  if (hasSeenRow(candidate, row)) return undefined;
  return `the row ${row.id} was reworded, and that run did not see it; \`verify run ${candidate.result.name}\` does`;
}
