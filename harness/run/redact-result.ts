import type { Redactor } from "../evidence/redact.ts";
import type { FeatureResult } from "../model/result.ts";

/** These hold our own words and the suite's names. A secret that equals one must not change the verdict. */
const OWN_WORDS = new Set([
  "name",
  "outcome",
  "grade",
  "check",
  "rows",
  "unearned",
  "cause",
  "kept",
  "ran",
  "kind",
  "state",
  "file",
]);

/** Redacts a result once, so that everything rendered from it is clean. */
export async function redactResult(redactor: Redactor, result: FeatureResult): Promise<FeatureResult> {
  const clean = async (value: unknown): Promise<unknown> => {
    if (typeof value === "string") return redactor.text(value);
    if (Array.isArray(value)) return Promise.all(value.map(clean));
    if (typeof value !== "object" || value === null) return value;
    const entries = Object.entries(value).map(async ([key, inner]) => [
      key,
      OWN_WORDS.has(key) ? inner : await clean(inner),
    ]);
    return Object.fromEntries(await Promise.all(entries));
  };
  return (await clean(result)) as FeatureResult;
}
