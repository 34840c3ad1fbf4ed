import type { SourceKind } from "./kind.ts";

/** A promise that is made outside the checkout, so there is nothing to hold it to. */
export const upstream: SourceKind = { name: "upstream", rank: 6, hold: () => ({ withoutRow: [], gone: [] }) };
