import { dirname } from "node:path";
import { leftOutLines, readPresent, readStanding } from "../history/read-standing.ts";
import type { Known } from "../history/standing.ts";
import { currentResults, isCurrent, standingResult, standingResults } from "../history/standing.ts";
import { adviceFor, featuresListing } from "../ledger/advice.ts";
import { NO_BEHAVIOR, readSoundLedger } from "../ledger/ledger.ts";
import { mentionsByRow } from "../ledger/mentions.ts";
import { neededGrade } from "../ledger/verdict.ts";
import { describeChanges, isOfMachine } from "../model/inputs.ts";
import { Refusal, unknownName } from "../model/refusal.ts";
import { type FeatureResult, troubleOf } from "../model/result.ts";
import { STATUSES, splitSource } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { RowVerdict } from "../model/verdict.ts";
import { score } from "../proof/score.ts";
import type { StatusFeature, StatusRow, StatusView } from "../report/status.ts";

export const STATUS_FILTERS = [...STATUSES, "stale", "outdated"] as const;

export interface StatusRequest {
  /** Rows, or features where no row has the name. */
  names: readonly string[];
  only?: readonly string[];
  fresh?: boolean;
}

/** How each row counts by the standing, why, and what would prove it. */
export async function describeStatus(suite: Suite, { names, only = [], fresh }: StatusRequest): Promise<StatusView> {
  const ledger = readSoundLedger(suite);
  const standing = readStanding(await readPresent(suite, ledger.rows));
  const verdict = await score(suite, ledger, currentResults(standing), { fresh });
  const known = standingResults(standing);
  const open = verdict.rows.filter((row) => isOpenToDrives(suite, row));
  const features = suite.features.map(({ name }) => ({
    ...describeFeature(name, standingResult(standing, name)),
    suggested: suggestedRows(standingResult(standing, name), open),
  }));
  const byName = new Map(features.map((feature) => [feature.name, feature]));

  // An outdated result counts for nothing, but still tells which rows are its feature's.
  const mentionsOf = mentionsByRow(known.map(({ result }) => result));
  const listers = featuresListing(suite);
  const featuresOf = (row: RowVerdict): string[] => {
    const { kind, target } = splitSource(row.source);
    const all = [
      row.status === "proven" ? row.ref : "",
      kind === "feature" ? target : "",
      ...mentionsOf(row).map(({ feature }) => feature.name),
    ];
    return [...new Set([...all, ...(listers.get(row.id) ?? [])])].filter((name) => byName.has(name));
  };
  const advise = adviceFor(suite, ledger, verdict);
  const describe = (row: RowVerdict): StatusRow => {
    const [feature] = featuresOf(row);
    const outdated = row.cause === "not run" ? byName.get(row.ref)?.outdated : undefined;
    const known = feature === undefined ? undefined : standingResult(standing, feature);
    const obstacle =
      row.counts === "unproven" && row.cause === "ledger" && known && isCurrent(known) && obstacleIn(known.result, row);
    return { ...row, next: obstacle ? `${obstacle}; then ${advise(row)}` : advise(row), feature, outdated };
  };

  const byId = new Map(verdict.rows.map((row) => [row.id, row]));
  const rowsNamed = (name: string): RowVerdict[] => {
    if (byId.has(name)) return [byId.get(name) as RowVerdict];
    if (!byName.has(name)) throw new Refusal(unknownName("row", name, new Set([...byId.keys(), ...byName.keys()])));
    return verdict.rows.filter((row) => featuresOf(row).includes(name));
  };
  const fits = (row: RowVerdict): boolean =>
    only.length === 0 ||
    only.includes(row.counts) ||
    (only.includes("stale") && row.stale !== undefined) ||
    (only.includes("outdated") && featuresOf(row).some((name) => byName.get(name)?.outdated));
  const rows = (names.length > 0 ? [...new Set(names.flatMap(rowsNamed))] : verdict.rows).filter(fits);
  const shown = new Set(rows.map(({ id }) => id));
  const suggesting = features.filter(({ suggested }) => suggested?.some((id) => shown.has(id)));
  const concerned = new Set([...names, ...rows.flatMap(featuresOf), ...suggesting.map(({ name }) => name)]);
  return {
    basis: verdict.rows.length === 0 ? NO_BEHAVIOR : basisOf(known, standing.leftOut.length > 0),
    counts: verdict.counts,
    rows: rows.map(describe),
    features: names.length + only.length > 0 ? features.filter(({ name }) => concerned.has(name)) : features,
    leftOut: leftOutLines(standing),
  };
}

/** What kept a current result from earning a row. To run it again would change nothing. */
function obstacleIn(result: FeatureResult, { id }: RowVerdict): string | undefined {
  const { name, outcome, skip, claims } = result;
  if (skip) return skip.cause === "session" ? undefined : `keep ${name} from skipping (${skip.reason})`;
  if (outcome === "failed") return `mend ${name} (${troubleOf(result)?.split("\n")[0]})`;
  const isIdle = claims.some(({ unearned }) => unearned?.includes(id));
  return isIdle ? `have ${name} start the checkout's own script or subcommand, which it was seen not to` : undefined;
}

function describeFeature(name: string, known: Known | undefined): StatusFeature {
  if (!known) return { name };
  const { outcome, grade, failedBefore } = known.result;
  const outdated = isCurrent(known) ? undefined : describeChanges(known.changes);
  return { name, outcome, grade, run: known.run.dir, outdated, failedBefore: outdated ? undefined : failedBefore };
}

function isOpenToDrives({ config }: Suite, row: RowVerdict): boolean {
  return row.counts !== "proven" && row.cause !== "no row" && neededGrade(config.proof, row) === "drive";
}

/** What a passing check started and no claim of it names. Only a person can tell a test of it from a set-up call. */
function suggestedRows(known: Known | undefined, rows: readonly RowVerdict[]): string[] | undefined {
  if (!known || !isCurrent(known) || known.result.outcome !== "passed") return undefined;
  const { started = [], subcommands = [], claims, grade } = known.result;
  if (grade !== "drive") return undefined;
  const used = new Set([...started.map((name) => `bin:${name}`), ...subcommands.map((name) => `sub:${name}`)]);
  const named = new Set(claims.flatMap((claim) => claim.rows));
  const ids = rows.filter(({ id, source }) => used.has(source) && !named.has(id)).map(({ id }) => id);
  return ids.length > 0 ? ids : undefined;
}

function basisOf(all: readonly Known[], hasLeftOut: boolean): string {
  // A skip stays current through most edits, and no row counts by it.
  const tried = all.filter(({ result }) => result.outcome !== "skipped");
  const known = tried.length > 0 ? tried : all;
  const runs = [...new Set(known.filter(isCurrent).map(({ run }) => run.dir))].sort();
  if (runs.length === 1) return `by the run in ${runs[0]}`;
  if (runs.length > 1) return `by each feature's latest result, from ${runs.length} runs in ${dirname(runs[0] ?? "")}`;
  const none = hasLeftOut ? "no run can be trusted" : "there is no run yet";
  return `${known.length > 0 ? `${whatChanged(known)} has changed since the latest run` : none}, so only recorded sessions count`;
}

function whatChanged(known: readonly Known[]): string {
  return known.every(({ changes }) => changes.every(isOfMachine)) ? "the environment" : "the checkout";
}
