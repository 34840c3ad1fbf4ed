// Known defects, and the mark by which a check says which of its claims are expected to fail.
import { type Claim, type FeatureResult, isFailure } from "./result.ts";
import type { Row } from "./row.ts";

const MARK = "[known]";
/** The end of a claim as a check's source has it: perhaps a row tag, and then a quote or the end of the line. */
const WRITTEN_MARK = /\[known\] *(?:\[rows:[^\]]*\] *)?(?:["'`]|\r?$)/i;

/** Takes the mark off the end of a claim's text. */
export function readMark(written: string): Pick<Claim, "text" | "known"> {
  const text = written.trimEnd();
  const isMarked = text.slice(-MARK.length).toLowerCase() === MARK;
  return isMarked ? { text: text.slice(0, -MARK.length).trimEnd(), known: true } : { text: written };
}

export function markedText({ text, known }: Pick<Claim, "text" | "known">): string {
  return known ? `${text} ${MARK}` : text;
}

/** A check may end before its marked claim, so its source counts too. A wrong yes only makes the judgement stricter. */
export function writesMark(source: string): boolean {
  return source.split("\n").some((line) => WRITTEN_MARK.test(line) && !/^\s*(#|\/\/|\/?\*)/.test(line));
}

export interface Defects {
  /** It failed, and only by known defects. */
  has(feature: FeatureResult): boolean;
  hasClaim(feature: FeatureResult, claim: Claim): boolean;
}

/** A known defect is a failed claim whose rows the ledger has as broken. */
export function defectsBy(rows: readonly Pick<Row, "id" | "source" | "status">[]): Defects {
  const broken = rows.filter(({ status }) => status === "broken");
  const [ids, sources] = [new Set(broken.map(({ id }) => id)), new Set(broken.map(({ source }) => source))];
  const marking = new WeakMap<FeatureResult, boolean>();
  const hasClaim = (feature: FeatureResult, { ok, known, rows: named }: Claim): boolean => {
    if (ok) return false;
    if (!marking.has(feature)) marking.set(feature, feature.marksKnown || feature.claims.some((one) => one.known));
    const isOfBroken = named.length > 0 ? named.every((id) => ids.has(id)) : sources.has(`feature:${feature.name}`);
    return isOfBroken && (known || !marking.get(feature));
  };
  const has = (feature: FeatureResult): boolean => {
    const { outcome, claims, fault, failedBefore } = feature;
    if (!isFailure(feature) || outcome === "error" || fault !== undefined || failedBefore !== undefined) return false;
    return claims.every((claim) => claim.ok || hasClaim(feature, claim));
  };
  return { has, hasClaim };
}
