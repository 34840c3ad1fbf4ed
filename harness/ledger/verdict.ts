import type { Config, Grade, ProofGrade } from "../model/config.ts";
import type { Claim, FeatureResult } from "../model/result.ts";
import { hashRow, meaningOf, type Row, type Status, splitSource } from "../model/row.ts";
import type { Doubt } from "../model/script-state.ts";
import type { Counts, Holes, Receipts, RowCause, RowVerdict, Source, Verdict } from "../model/verdict.ts";
import { someOf } from "../model/words.ts";
import { type Mention, mentionsByRow } from "./mentions.ts";

export interface VerdictInput {
  rows: readonly Row[];
  features: readonly FeatureResult[];
  proof: Config["proof"];
  /** Given only with `holes: count`. */
  holes?: Holes;
  receipts?: Receipts;
  /** A stale proof counts as unproven. */
  fresh?: boolean;
}

type RowCount = Pick<RowVerdict, "counts" | "cause" | "why" | "stale">;

/** Scores a run against a ledger. It reads nothing but its input. */
export function computeVerdict(input: VerdictInput): Verdict {
  const mentionsOf = mentionsByRow(input.features);
  const features = new Map(input.features.map((feature) => [feature.name, feature]));
  const verdict: Verdict = { counts: countRows([]), rows: [], mended: [], recordable: [] };
  for (const row of input.rows) {
    const mentions = mentionsOf(row);
    const count = decide(row, mentions, features, input);
    const { id, source, behavior, status, ref, evidence } = row;
    const cells = { id, source, behavior, status, ref, evidence };
    const claims = mentions.map(({ feature, index }) => ({ feature: feature.name, index }));
    verdict.rows.push({
      ...cells,
      ...count,
      exercised: exercisedBy(row, mentions),
      unobserved: doubtOf(row, mentions),
      claims,
    });

    if (input.holes?.gone.has(row.id)) continue;
    const real = mentions.filter(({ feature }) => feature.grade !== "rehearsal");
    if (row.status === "broken" && real.length > 0 && real.every((mention) => earns(mention, row)))
      verdict.mended.push(row.id);
    const takers = row.status === "proven" ? [] : provers(row, mentions, input.proof);
    if (!mentions.some(isFlaky) && takers.some((feature) => !feature.measured && sawRow(feature, row)))
      verdict.recordable.push(row.id);
  }
  for (const source of input.holes?.withoutRow ?? []) verdict.rows.push(standInRow(source));
  for (const source of input.holes?.unread ?? [])
    verdict.rows.push({ ...standInRow(source), cause: "source unread", why: "its source could not be read" });
  return { ...verdict, counts: countRows(verdict.rows) };
}

/** The first rule that fits decides. */
function decide(row: Row, mentions: Mention[], features: Map<string, FeatureResult>, input: VerdictInput): RowCount {
  const gone = input.holes?.gone.get(row.id);
  if (gone) return { counts: "blocked-here", cause: "source gone", why: gone };

  const failure = mentions.find(breaks);
  if (failure) {
    const why = `a claim of ${failure.feature.name} failed: ${failure.claim.text}`;
    return { counts: "broken", cause: "claim failed", why };
  }
  if (row.status !== "proven")
    return { counts: row.status, cause: "ledger", why: `the ledger says so; see ${row.ref}` };

  const meaning = meaningOf(row);
  const ref = meaning.features.map((name) => features.get(name)).find(Boolean);
  if (ref && reallyFailed(ref)) {
    const when = ref.failedBefore ? ` in ${ref.failedBefore} and then passed on the same inputs, so it is flaky` : "";
    return { counts: "broken", cause: "ref failed", why: `its ref ${ref.name} failed${when}` };
  }

  const needed = neededGrade(input.proof, row);
  if (ref?.outcome === "passed" && !ref.changedUnder && suffices(ref.grade, needed)) {
    const isNamed = mentions.some((mention) => mention.feature === ref && earns(mention, row));
    if (isNamed || ref.name === meaning.provenByPassOf)
      return { counts: "proven", cause: "passed", why: `${ref.name} passed in this run` };
  }

  const stale = input.receipts?.get(row.id)?.stale ?? (meaning.isVouchedFor ? [] : undefined);
  if (!stale) return whyNotEarned(row, ref, needed, mentions);
  if (stale.length === 0) return { counts: "proven", cause: "recorded", why: `recorded from a session of ${row.ref}` };
  const why = `recorded from a session of ${row.ref}, and stale: ${someOf(stale)} changed since`;
  return { counts: input.fresh ? "unproven" : "proven", cause: "recorded", why, stale };
}

function whyNotEarned(row: Row, ref: FeatureResult | undefined, needed: ProofGrade, mentions: Mention[]): RowCount {
  const unproven = (cause: RowCause, why: string): RowCount => ({ counts: "unproven", cause, why });
  if (!ref) return unproven("not run", `${row.ref} did not run`);
  if (ref.outcome === "skipped") return unproven("skipped", `${ref.name} was skipped: ${ref.skip?.reason}`);
  if (ref.outcome === "error") return unproven("environment", `${ref.name} met a fault of the environment`);
  if (ref.faultOfCheck) return unproven("fault of the check", `the check of ${ref.name} lost an assertion`);
  if (ref.grade === "rehearsal") return unproven("rehearsed", `${ref.name} was only rehearsed`);
  if (!suffices(ref.grade, needed))
    return unproven("needs a session", `${ref.name} is a drive, and this row needs a session`);
  if (ref.changedUnder)
    return unproven("changed under the run", `${someOf(ref.changedUnder)} changed while ${ref.name} ran`);
  if (mentions.some(({ feature }) => feature === ref))
    return unproven(
      "script did not run",
      `its ${row.source.startsWith("sub:") ? "subcommand" : "script"} was seen not to run in ${ref.name}`,
    );
  return unproven("not named", `no claim of ${ref.name} names it`);
}

export function neededGrade(proof: Config["proof"], row: Pick<Row, "source">): ProofGrade {
  if (typeof proof === "string") return proof;
  const { kind } = splitSource(row.source);
  return (Object.hasOwn(proof, kind) ? proof[kind] : proof["*"]) ?? "drive";
}

/** The features that earned a row at the grade it needs. None, when any claim on it failed. */
export function provers(row: Row, mentions: readonly Mention[], proof: Config["proof"]): FeatureResult[] {
  if (mentions.some(breaks)) return [];
  const earning = mentions.filter(
    (mention) => earns(mention, row) && suffices(mention.feature.grade, neededGrade(proof, row)),
  );
  return [...new Set(earning.map(({ feature }) => feature))];
}

function suffices(grade: Grade, needed: ProofGrade): boolean {
  return grade === "session" || grade === needed;
}

/** A rehearsal, a fault of the environment and a fault of the check say nothing against the product. */
function reallyFailed(feature: FeatureResult): boolean {
  return (
    feature.grade !== "rehearsal" &&
    !feature.faultOfCheck &&
    (feature.outcome === "failed" || feature.outcome === "flaky")
  );
}

export function breaks({ claim, feature }: Mention): boolean {
  return !claim.ok && !claim.lost && reallyFailed(feature);
}

/** The claim holds now, but it may be the one that failed on the same inputs. */
export function isFlaky({ feature }: Mention): boolean {
  return feature.failedBefore !== undefined && feature.grade !== "rehearsal";
}

function earns({ claim, feature }: { claim: Claim; feature: FeatureResult }, row: Row): boolean {
  return claim.ok && feature.outcome === "passed" && !feature.changedUnder && !claim.unearned?.includes(row.id);
}

function exercisedBy(row: Row, mentions: Mention[]): Grade | undefined {
  const grades = mentions.filter((mention) => earns(mention, row)).map(({ feature }) => feature.grade);
  return (["drive", "rehearsal", "session"] as const).find((grade) => grades.includes(grade));
}

/** For a proven row only its ref counts, since that is what it is proven by. */
function doubtOf(row: Row, mentions: Mention[]): Doubt | undefined {
  const earning = mentions.filter((mention) => earns(mention, row));
  const byRef = earning.filter(({ feature }) => row.status === "proven" && feature.name === row.ref);
  const doubts = (byRef.length > 0 ? byRef : earning).map(({ claim }) =>
    claim.unobserved?.find((doubt) => doubt.row === row.id),
  );
  const [first] = doubts;
  return first && doubts.every(Boolean) ? { cause: first.cause, by: first.by } : undefined;
}

/** Whether a result is of the row as it reads now. One that was stored without the row's text is taken to be. */
export function sawRow({ inputs }: FeatureResult, row: Row): boolean {
  return !inputs || !Object.hasOwn(inputs.rows, row.id) || inputs.rows[row.id] === hashRow(row);
}

function standInRow(source: Source): RowVerdict {
  return {
    ...source,
    status: "unproven",
    ref: "",
    evidence: "",
    counts: "unproven",
    cause: "no row",
    why: "it has no row in the ledger",
    claims: [],
  };
}

export function countRows(rows: readonly Pick<RowVerdict, "counts" | "exercised" | "stale">[]): Counts {
  const counting = (status: Status): number => rows.filter((row) => row.counts === status).length;
  return {
    total: rows.length,
    proven: counting("proven"),
    unproven: counting("unproven"),
    broken: counting("broken"),
    blocked: counting("blocked-here"),
    exercised: rows.filter((row) => row.exercised).length,
    driven: rows.filter((row) => row.exercised === "drive").length,
    rehearsed: rows.filter((row) => row.exercised === "rehearsal").length,
    stale: rows.filter((row) => row.stale).length,
  };
}
