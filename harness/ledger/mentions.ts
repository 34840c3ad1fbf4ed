import type { Claim, FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";

/** A claim that names a row. */
export interface Mention {
  feature: FeatureResult;
  claim: Claim;
  /** Its position among the feature's claims. */
  index: number;
}

/** Indexes the claims once, so that scoring grows linearly. Every claim also names its feature's own row. */
export function mentionsByRow(features: readonly FeatureResult[]): (row: Pick<Row, "id" | "source">) => Mention[] {
  const byId = new Map<string, Mention[]>();
  const bySource = new Map<string, Mention[]>();
  for (const feature of features) {
    const mentions = feature.claims.map((claim, index) => ({ feature, claim, index }));
    const own = `feature:${feature.name}`;
    bySource.set(own, [...(bySource.get(own) ?? []), ...mentions]);
    for (const mention of mentions) {
      for (const id of mention.claim.rows) {
        const list = byId.get(id) ?? [];
        byId.set(id, list);
        list.push(mention);
      }
    }
  }
  return ({ id, source }) => {
    const [named = [], own] = [byId.get(id), bySource.get(source)];
    return own ? [...new Set([...own, ...named])] : named;
  };
}
