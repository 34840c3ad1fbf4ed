import type { ClaimState, ComparedFeature, ComparisonWord, PairedClaim } from "../model/comparison.ts";
import type { Claim, FeatureResult } from "../model/result.ts";
import { plural, someOf } from "../model/words.ts";

/** The scripts that only one side has, by the ids of their rows. */
export interface ScriptChanges {
  added: ReadonlyMap<string, string>;
  removed: ReadonlyMap<string, string>;
  /** No file of the product differs, so whatever flips is flaky. */
  isSameCode?: boolean;
}

export const GREEN_ON_BOTH = "green on both sides";

/** Says what one feature shows about a change. It reads nothing but its input. */
export function judgeFeature(base: FeatureResult, change: FeatureResult, scripts: ScriptChanges): ComparedFeature {
  const claims = pairClaims(base.claims, change.claims);
  const [word, reason] = decide(base, change, claims, scripts);
  const doubt = scripts.isSameCode
    ? "with the same code on both sides"
    : change.grade === "rehearsal" && "in a rehearsal";
  return word === "proves" && doubt
    ? { name: change.name, word: "proves nothing", reason: `${reason}, but only ${doubt}`, claims }
    : { name: change.name, word, reason, claims };
}

function decide(
  base: FeatureResult,
  change: FeatureResult,
  claims: PairedClaim[],
  scripts: ScriptChanges,
): [ComparisonWord, string] {
  const among = (changed: ReadonlyMap<string, string>): string[] => [
    ...new Set(claims.flatMap(({ rows }) => rows.flatMap((id) => changed.get(id) ?? []))),
  ];
  const count = (from: ClaimState, to: ClaimState): number =>
    claims.filter((claim) => claim.base === from && claim.change === to).length;
  const ran = ({ outcome }: FeatureResult): boolean => outcome !== "skipped" && outcome !== "error";
  const [added, removed] = [among(scripts.added), among(scripts.removed)];

  if (removed.length > 0) return ["regressed", `its script is gone: ${someOf(removed)}`];
  if (ran(base) && change.skip?.cause === "script") return ["regressed", `its script is gone: ${change.skip.reason}`];
  if (!ran(change)) return ["not compared", `on the change: ${change.skip?.reason ?? change.fault}`];
  if (!ran(base)) {
    const isNew = base.skip?.cause === "script" || (base.skip?.cause === "check" && added.length > 0);
    if (!isNew) return ["not compared", `on the base: ${base.skip?.reason ?? base.fault}`];
    return change.outcome === "passed"
      ? ["proves", "its script is new"]
      : ["already broken", "its script is new, and it fails"];
  }

  const [wasGreen, isGreen] = [base.outcome === "passed", change.outcome === "passed"];
  const lost = count("held", "failed") + (isGreen ? 0 : count("held", "absent"));
  if (lost > 0) return ["regressed", `${plural(lost, "claim")} went from green to red`];
  if (wasGreen) return isGreen ? ["proves nothing", GREEN_ON_BOTH] : ["regressed", change.fault ?? "a new claim fails"];
  const won = count("failed", "held");
  if (won > 0)
    return [
      "proves",
      `${plural(won, "claim")} went from red to green${isGreen ? "" : ", and the feature still fails"}`,
    ];
  if (!isGreen) return ["already broken", "red on both sides"];
  return count("failed", "absent") > 0
    ? ["proves nothing", "the claim that was red is no longer made"]
    : ["proves", `it passes, and on the base it did not end cleanly: ${base.fault}`];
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
  const state = (claim: Claim | undefined): ClaimState => (claim ? (claim.ok ? "held" : "failed") : "absent");
  const pair = (shown: Claim, before?: Claim, after?: Claim): PairedClaim => ({
    text: shown.text,
    rows: shown.rows,
    base: state(before),
    change: state(after),
  });
  return [
    ...change.map((claim) => pair(claim, partners.get(claim), claim)),
    ...[...unpaired].map((claim) => pair(claim, claim)),
  ];
}
