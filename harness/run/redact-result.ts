import type { Redactor } from "../evidence/redact.ts";
import type { FeatureResult } from "../model/result.ts";

/** These hold our own words and the suite's names. A secret that equals one must not change the verdict. */
const OWN_WORDS = new Set(["name", "outcome", "grade", "check", "unearned", "cause", "kept", "ran", "kind", "state"]);

/** Redacts a result once, so that everything rendered from it is clean. */
export async function redactResult(
  redactor: Redactor,
  result: FeatureResult,
  rowIds: ReadonlySet<string>,
): Promise<FeatureResult> {
  const texts = new Set<string>();
  const mapTexts = (change: (text: string) => unknown, value: unknown, key = ""): unknown => {
    if (OWN_WORDS.has(key)) return value;
    if (typeof value === "string") return key === "rows" && rowIds.has(value) ? value : change(value);
    if (Array.isArray(value)) return value.map((item) => mapTexts(change, item, key));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mapTexts(change, inner, name)]));
  };
  mapTexts((text) => texts.add(text), result);

  // Nearly every result is clean, and one search tells.
  const all = [...texts].join("\n\0\n");
  if ((await redactor.text(all)) === all) return result;
  const clean = new Map<string, string>();
  for (const text of texts) clean.set(text, await redactor.text(text));
  const redacted = mapTexts((text) => clean.get(text) ?? "", result) as FeatureResult;

  // The endpoint comes through `env.pass`, and a receipt has to say where the model was. Its host tells that.
  const endpoint = result.session?.endpoint ?? "";
  if (redacted.session && redacted.session.endpoint !== endpoint && URL.canParse(endpoint))
    redacted.session.endpoint = await redactor.text(new URL(endpoint).host);
  return redacted;
}
