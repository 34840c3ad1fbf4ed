import { createHash } from "node:crypto";

export const STATUSES = ["proven", "unproven", "broken", "blocked-here"] as const;
export type Status = (typeof STATUSES)[number];

export const COLUMNS = ["id", "source", "behavior", "status", "ref", "evidence"] as const;
export type Column = (typeof COLUMNS)[number];

/** One behavior: a row of `behaviors.tsv`. */
export interface Row {
  id: string;
  source: string;
  behavior: string;
  status: Status;
  ref: string;
  evidence: string;
  /** Where the row starts in the file, from 1. */
  line: number;
  /** Set by a translation. Use `meaningOf`. */
  meaning?: RowMeaning;
}

/** What the ref and the evidence of a proven row come to. */
export interface RowMeaning {
  /** The features that the ref may name, the likeliest first. */
  features: string[];
  /** The feature whose pass proves the row, though no claim names it. */
  provenByPassOf?: string;
  /** The row counts as recorded without a receipt. */
  isVouchedFor?: boolean;
}

export function meaningOf(row: Row): RowMeaning {
  return row.meaning ?? { features: [row.ref] };
}

/** The shape of a row id and of a feature name. */
export const NAME = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;

/** `bin:backends/tmux.sh` has the kind `bin` and the target `backends/tmux.sh`. */
export function splitSource(source: string): { kind: string; target: string } {
  const colon = source.indexOf(":");
  return colon < 0 ? { kind: "", target: source } : { kind: source.slice(0, colon), target: source.slice(colon + 1) };
}

/** Tells a row that has been reworded, or given another source. */
export function hashRow({ source, behavior }: Pick<Row, "source" | "behavior">): string {
  return createHash("sha256").update(`${source}\t${behavior}`).digest("hex");
}

/** Whether the evidence cell has the form that `record` writes for a session. */
export function hasRecordedEvidence(row: Row): boolean {
  return /^[0-9a-f]{40,64} held through step \d+,/.test(row.evidence);
}
