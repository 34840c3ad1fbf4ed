import type { ClaimState, ComparedFeature, ComparisonWord, PairedClaim, SideName } from "../model/comparison.ts";
import { GREEN_ON_BOTH } from "../model/comparison.ts";
import type { Claim, FeatureResult } from "../model/result.ts";
import { plural, someOf } from "../model/words.ts";
import { REFUSED_WRITE } from "../sandbox/confine.ts";

/** What is known of a change, for one feature. */
export interface Circumstances {
  /** The scripts that only one side has, by the ids of their rows. */
  added: ReadonlyMap<string, string>;
  removed: ReadonlyMap<string, string>;
  /** The files that only the change has. */
  newFiles?: readonly string[];
  /** The scripts that have a new path, each with its old one. */
  renamed?: ReadonlyMap<string, string>;
  /** No file of the product differs among the feature's inputs, so whatever flips is flaky. */
  isSameCode?: boolean;
  /** On the change it fails, and only by known defects. */
  isKnownRed?: boolean;
}

type Finding = [ComparisonWord, string];

const GONE = "its script is gone";

/** Says what one feature shows about a change. It reads nothing but its input. */
export function judgeFeature(base: FeatureResult, change: FeatureResult, known: Circumstances): ComparedFeature {
  const claims = pairClaims(base.claims, change.claims);
  const [word, reason] = decide(base, change, claims, known);
  const judged = { name: change.name, word, reason, claims };
  if (known.isSameCode && isFlip(judged)) return doubted(judged, "only with the same code on both sides");
  const renaming = word === "proves" ? renamingFor(change, known) : undefined;
  if (renaming) return doubted(judged, `${renaming}, which alone can explain that`);
  return word === "proves" && change.grade === "rehearsal" ? doubted(judged, "only in a rehearsal") : judged;
}

/** A finding that rests on two runs that went differently, which chance or their order could also explain. */
export function isFlip({ word, reason }: ComparedFeature): boolean {
  return word === "proves" || (word === "regressed" && !reason.startsWith(GONE));
}

/** Holds a flip to a second round in the other order. In that one a base has to run without its new script. */
export function judgeAgain(
  first: ComparedFeature,
  wasSkipped: boolean,
  [base, change]: [FeatureResult, FeatureResult],
  known: Circumstances,
): ComparedFeature {
  // That the script is missing is a fault of the check there, and no claim that noticed.
  if (wasSkipped && (base.outcome === "passed" || (base.faultOfCheck && base.claims.length > 0 && !failsClaim(base))))
    return doubted(first, "the check also passes without it");
  const second = judgeFeature(base, change, known);
  const repeats = wasSkipped ? passes(change, known) : second.word === first.word;
  if (repeats) return first;
  const doubt = `not again in the other order (${second.reason})`;
  return { ...first, word: "not compared", reason: `${first.reason}, but ${doubt}` };
}

function renamingFor({ ran = [], claims }: FeatureResult, { renamed, added }: Circumstances): string | undefined {
  const claimed = claims.flatMap(({ rows }) => rows.flatMap((id) => added.get(id) ?? []));
  const path = [...claimed, ...ran].find((one) => renamed?.has(one));
  return path && `${renamed?.get(path)} was renamed to ${path}`;
}

/** A regression that does not count is still no clean bill. */
function doubted(judged: ComparedFeature, doubt: string): ComparedFeature {
  const word = judged.word === "proves" ? "proves nothing" : "not compared";
  return { ...judged, word, reason: `${judged.reason}, but ${doubt}` };
}

function passes({ outcome }: FeatureResult, { isKnownRed = false }: Circumstances): boolean {
  return outcome === "passed" || isKnownRed;
}

function decide(base: FeatureResult, change: FeatureResult, claims: PairedClaim[], known: Circumstances): Finding {
  const among = (changed: ReadonlyMap<string, string>): string[] => [
    ...new Set(claims.flatMap(({ rows }) => rows.flatMap((id) => changed.get(id) ?? []))),
  ];
  const count = (from: ClaimState, to: ClaimState): number =>
    claims.filter((claim) => claim.base === from && claim.change === to).length;
  const [added, removed] = [among(known.added), among(known.removed)];

  if (removed.length > 0) return ["regressed", `${GONE}: ${someOf(removed)}`];
  if (wasJudged(base) && change.skip?.cause === "script") return ["regressed", `${GONE}: ${change.skip.reason}`];
  if (!wasJudged(change)) return unjudged("change", change);
  if (!wasJudged(base)) {
    // To a check that does not say what it needs, a script that the base lacks looks like a slip of its own.
    const missesScript = base.skip?.cause === "check" || (base.lost !== undefined && failsClaim(base));
    const isNew = base.skip?.cause === "script" || (missesScript && added.length > 0);
    return isNew ? judgeNewScript(base, change, known) : unjudged("base", base);
  }

  const [wasGreen, isGreen] = [base.outcome === "passed", change.outcome === "passed"];
  const lost = count("held", "failed") + (isGreen ? 0 : count("held", "absent"));
  const won = count("failed", "held");
  const alsoWon = won > 0 ? `, and ${won} from red to green` : "";
  if (lost > 0) return ["regressed", `${plural(lost, "claim")} went from green to red${alsoWon}`];
  if (wasGreen) return isGreen ? ["proves nothing", GREEN_ON_BOTH] : ["regressed", change.fault ?? "a new claim fails"];
  const flips = `${plural(won, "claim")} went from red to green`;
  if (won > 0 && passes(change, known)) {
    const doubt = doubtOfFlips(base, change, claims);
    if (doubt) return ["proves nothing", `${flips}, but ${doubt}`];
    return ["proves", isGreen ? flips : `${flips}, and only known defects are left`];
  }
  if (!isGreen) {
    const refused = change.warnings.find((text) => text.startsWith(REFUSED_WRITE));
    if (refused) return ["not compared", refused];
    if (!failsClaim(change)) return unjudged("change", change);
    if (!failsClaim(base)) return unjudged("base", base);
    return ["already broken", won > 0 ? `${flips}, but the feature still fails` : "red on both sides"];
  }
  if (failsClaim(base)) return ["proves nothing", "the claim that was red is no longer made"];
  // A check that does not load, say for a module that is new, has shown nothing of the base.
  const cameToProduct = [base.claims, base.commands, base.started].some((list) => list?.length);
  return cameToProduct
    ? ["proves", `it passes, and on the base it did not end cleanly: ${base.fault}`]
    : unjudged("base", base);
}

function doubtOfFlips(base: FeatureResult, change: FeatureResult, claims: PairedClaim[]): string | undefined {
  const idle = change.claims.filter(({ rows, unearned = [] }) => rows.length > 0 && unearned.length === rows.length);
  const won = claims.filter((claim) => claim.base === "failed" && claim.change === "held");
  if (won.every(({ text }) => idle.some((claim) => claim.text === text))) return "its script was seen not to run";
  // Behind known defects, a product that no longer starts turns "prints no warning" green and nothing red.
  const succeeds = ({ commands }: FeatureResult): boolean => commands.some(({ ending }) => ending === "exit 0");
  return change.outcome !== "passed" && succeeds(base) && !succeeds(change)
    ? "none of its commands succeeds any more"
    : undefined;
}

function judgeNewScript(base: FeatureResult, change: FeatureResult, known: Circumstances): Finding {
  if (!passes(change, known))
    return failsClaim(change) ? ["already broken", "its script is new, and it fails"] : unjudged("change", change);
  // Of a script that cannot be observed, the second round will show whether the check does without it.
  const isTestedAgain = base.skip?.cause === "script" && change.grade !== "session";
  const earns = ({ unearned, unobserved }: Claim, id: string): boolean =>
    known.added.has(id) && !unearned?.includes(id) && (isTestedAgain || !unobserved?.some(({ row }) => row === id));
  const held = change.claims.filter(({ ok }) => ok);
  const namesNewScript = held.some(({ rows }) => rows.some((id) => known.added.has(id)));
  const ran = namesNewScript
    ? held.some((claim) => claim.rows.some((id) => earns(claim, id)))
    : held.length > 0 && (isTestedAgain || change.ran?.some((path) => known.newFiles?.includes(path)));
  return ran ? ["proves", "its script is new"] : ["proves nothing", "its script is new, but was not seen to run"];
}

/** A skip, a fault of the environment and a fault of the check say nothing of the product. */
function wasJudged(result: FeatureResult): boolean {
  return result.outcome !== "skipped" && result.outcome !== "error" && !result.lost;
}

function failsClaim({ claims }: FeatureResult): boolean {
  return claims.some(({ ok }) => !ok);
}

function unjudged(side: SideName, { skip, fault }: FeatureResult): Finding {
  return ["not compared", `on the ${side}: ${skip?.reason ?? fault}`];
}

/**
 * Pairs claims by their words and rows. A plain shell check words a failure differently from a
 * pass, so what is left over is paired in order with a claim on the same rows.
 */
function pairClaims(base: readonly Claim[], change: readonly Claim[]): PairedClaim[] {
  const partners = new Map<Claim, Claim>();
  const unpaired = new Set(base);
  for (const keyOf of [(claim: Claim) => `${claim.rows} ${claim.text}`, (claim: Claim) => `${claim.rows}`]) {
    const waiting = new Map<string, Claim[]>();
    for (const claim of [...unpaired].reverse())
      waiting
        .set(keyOf(claim), waiting.get(keyOf(claim)) ?? [])
        .get(keyOf(claim))
        ?.push(claim);
    for (const claim of change) {
      const partner = partners.has(claim) ? undefined : waiting.get(keyOf(claim))?.pop();
      if (!partner) continue;
      partners.set(claim, partner);
      unpaired.delete(partner);
    }
  }
  const positions = new Map([base, change].flatMap((claims) => claims.map((claim, at) => [claim, at] as const)));
  const state = (claim: Claim | undefined): ClaimState => (claim ? (claim.ok ? "held" : "failed") : "absent");
  const pair = (shown: Claim, before?: Claim, after?: Claim): PairedClaim => ({
    text: shown.text,
    rows: shown.rows,
    base: state(before),
    change: state(after),
    index: { base: before && positions.get(before), change: after && positions.get(after) },
  });
  return [
    ...change.map((claim) => pair(claim, partners.get(claim), claim)),
    ...[...unpaired].map((claim) => pair(claim, claim)),
  ];
}
