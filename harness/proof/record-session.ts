import { basename, join, relative } from "node:path";
import { checkSeal } from "../evidence/seal.ts";
import { readSurvey, SURVEY_FILE } from "../evidence/survey.ts";
import { filesAt } from "../git/history.ts";
import { ignoredEntries } from "../git/ignored.ts";
import { findRepository } from "../git/repository.ts";
import type { Files } from "../git/tree.ts";
import type { StoredRun } from "../history/runs.ts";
import { type Receipt, sortedHashes } from "../ledger/lock.ts";
import { isWithin } from "../model/paths.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { isAmong } from "../suite/code.ts";
import { realPathOf } from "../usage/starts.ts";
import { filesUsed } from "../usage/used.ts";
import { findPublished } from "./published.ts";
import { sessionFault, traceFault } from "./session-faults.ts";

/** The receipt of a session that passed, as yet for no row; or why it gets none. */
export async function receiptFor(
  suite: Suite,
  { dir, result }: StoredRun,
  feature: FeatureResult,
  { heads, rowIds }: { heads: readonly string[]; rowIds: ReadonlySet<string> },
): Promise<Receipt | string> {
  const { name, check, session } = feature;
  const fault = sessionFault(feature, rowIds);
  if (fault !== undefined || !session) return fault ?? "";
  if (!suite.features.some((known) => known.name === name && known.grade === "session"))
    return "this suite has no such session";
  const published = await findPublished(suite, result, heads);
  if ("why" in published) return published.why;
  if (result.changedByRun.length > 0)
    return `the checkout changed during the run (${someOf(result.changedByRun)}), so the session's code is not known`;
  const { commit, head, suiteCommit } = published;
  const difference = await traceFault(suite, feature, suiteCommit);
  if (difference) return difference;

  const survey = readSurvey(dir);
  if (!survey) return `its evidence has no ${SURVEY_FILE}`;
  const used = filesUsed(suite, survey, feature);
  const committed = await filesAt(suite.checkout, commit);
  const beside = await neighboursOf(suite, feature, commit);
  const strays = [...used.checkout].flatMap(([path, hash]) => (committed.get(path) === hash ? [] : path));
  strays.push(...beside.strays, ...(feature.changedUnder ?? []).filter((path) => path.startsWith("../")));
  if (strays.length > 0) return `it used files that are not as in ${commit.slice(0, 7)}: ${someOf(strays)}`;
  const declared = Object.keys(feature.inputs?.files ?? {}).flatMap((path): [string, string][] => {
    const hash = survey.checkout.get(path);
    return hash && committed.has(path) ? [[path, hash]] : [];
  });

  const { agent, model, endpoint, terminal } = session;
  return {
    feature: name,
    startedAt: result.startedAt,
    commit,
    head,
    suiteCommit,
    agent: `${basename(agent.name)} ${agent.version}`.trim(),
    model,
    endpoint,
    terminal,
    standIns: feature.standIns.toSorted(),
    platform: result.platform,
    seal: checkSeal(dir).digest ?? "",
    check,
    rows: {},
    suiteFiles: sortedHashes(used.suite),
    files: sortedHashes([...used.checkout, ...declared, ...beside.files]),
    globs: feature.inputs?.globs,
    uses: feature.inputs?.uses.length ? feature.inputs.uses : undefined,
  };
}

/** The files that a session used from the same repository, outside the checkout's folder. What git ignores is left out. */
async function neighboursOf(
  { checkout }: Suite,
  { inputs }: FeatureResult,
  commit: string,
): Promise<{ files: Files; strays: string[] }> {
  const found = { files: new Map<string, string>(), strays: [] as string[] };
  const used = Object.entries(inputs?.files ?? {}).filter(([path]) => path.startsWith("../"));
  const top = used.length > 0 && (await findRepository(checkout))?.top;
  if (!top) return found;
  const [committed, ignored] = await Promise.all([filesAt(top, commit), ignoredEntries(top)]);
  for (const [path, hashAndMode] of used) {
    const file = realPathOf(join(checkout, path)) ?? join(checkout, path);
    if (!isWithin(top, file) || isAmong(ignored, relative(top, file))) continue;
    const hash = committed.get(relative(top, file));
    if (hash && hashAndMode.startsWith(`${hash} `)) found.files.set(path, hash);
    else found.strays.push(path);
  }
  return found;
}

export function sessionEvidence(row: Row, { session }: FeatureResult, commit: string, where: string): string {
  const steps = session?.steps ?? [];
  const step = steps.findLastIndex(({ rows }) => rows.includes(row.id)) + 1 || steps.length;
  return `${commit} held through step ${step}, health clean; ${where}`;
}
