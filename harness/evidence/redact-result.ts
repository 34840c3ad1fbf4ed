import type { FeatureResult } from "../model/result.ts";
import type { Redactor } from "./redact.ts";

/** These hold our own words and the suite's names. A secret that equals one must not change the verdict. */
const OWN_WORDS = new Set([
  "name",
  "outcome",
  "grade",
  "check",
  "unearned",
  "cause",
  "kept",
  "ran",
  "kind",
  "state",
  "row",
  "started",
  "subcommands",
]);

/** Redacts a result once, so that everything rendered from it is clean. */
export function redactResult(redactor: Redactor, result: FeatureResult, rowIds: ReadonlySet<string>): FeatureResult {
  const redacted = redactTexts(
    redactor,
    result,
    (key, text) => OWN_WORDS.has(key) || (key === "rows" && rowIds.has(text)),
  );

  // The endpoint comes through `env.pass`, and a receipt has to say where the model was. Its host tells that.
  const endpoint = result.session?.endpoint ?? "";
  if (redacted.session && redacted.session.endpoint !== endpoint && URL.canParse(endpoint))
    redacted.session.endpoint = redactor.text(new URL(endpoint).host);
  return redacted;
}

const FREE_TEXT = new Set(["behavior", "ref", "evidence", "why", "branch", "uncommitted"]);

/** For the ledger's cells and the description of the code. */
export function redactFreeText<T>(redactor: Redactor, value: T): T {
  return redactTexts(redactor, value, (key) => !FREE_TEXT.has(key));
}

export function redactTexts<T>(redactor: Redactor, whole: T, isKept: (key: string, text: string) => boolean): T {
  const mapTexts = (change: (text: string) => unknown, value: unknown, key = ""): unknown => {
    if (typeof value === "string") return isKept(key, value) ? value : change(value);
    if (Array.isArray(value)) return value.map((item) => mapTexts(change, item, key));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mapTexts(change, inner, name)]));
  };
  const texts = new Set<string>();
  mapTexts((text) => texts.add(text), whole);

  // Nearly everything is clean, and one search tells.
  const all = [...texts].join("\n\0\n");
  if (redactor.text(all) === all) return whole;
  const clean = new Map<string, string>();
  for (const text of texts) clean.set(text, redactor.text(text));
  return mapTexts((text) => clean.get(text) ?? "", whole) as T;
}
