export type PremiseVerdict = "confirmed" | "refuted" | "partial" | "unverifiable";

export interface Evidence {
  /** `file:line`, a path, or a command. */
  at: string;
  text: string;
}

/** What a probe saw. */
export interface Observation {
  verdict: PremiseVerdict;
  /** The exact count or value; or why the probe could not look. */
  value: string | number;
  expected: string;
  evidence: Evidence[];
  samples: string[];
  assumptions: string[];
}

/** One of several things that a premise says. Without `holds`, it could not be looked at. */
export interface Part extends Evidence {
  path?: string;
  holds?: boolean;
}

export const MOST_SAMPLES = 5;
export const MOST_EVIDENCE = 10;

export function unverifiable(why: string, expected = "", evidence: Evidence[] = []): Observation {
  return { verdict: "unverifiable", value: why, expected, evidence, samples: [], assumptions: [] };
}

/** Judges a premise about several files, rows or features. What speaks against it is shown first. */
export function judgeParts(parts: readonly Part[], expected: string, assumptions: string[] = []): Observation {
  const [failed, unseen, held] = [false, undefined, true].map((holds) =>
    parts.filter((part) => part.holds === holds),
  ) as [Part[], Part[], Part[]];
  const shown = [...failed, ...unseen, ...held];
  const against = held.length > 0 ? "partial" : "refuted";
  const tally = `it holds for ${held.length} of ${parts.length}${unseen.length > 0 ? `; ${unseen.length} could not be seen` : ""}`;
  return {
    verdict: failed.length > 0 ? against : unseen.length > 0 || held.length === 0 ? "unverifiable" : "confirmed",
    value: parts.length === 1 ? (parts[0]?.text ?? "") : tally,
    expected,
    evidence: shown.slice(0, MOST_EVIDENCE).map(({ at, text }) => ({ at, text })),
    samples: [...new Set(shown.flatMap(({ path }) => path ?? []))].slice(0, MOST_SAMPLES),
    assumptions,
  };
}

export function quoteLine(line: string): string {
  const text = line.trim();
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}...` : text);
}
