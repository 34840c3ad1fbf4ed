const MB = 1024 * 1024;

/** Each is well above real use. Past it we refuse, or truncate and say so. */
export const LIMITS = {
  /** The ledger, and any other file that the harness reads whole. */
  fileBytes: 50 * MB,
  /** A shell file that is parsed. */
  shellBytes: 2 * MB,
  /** Levels within levels, in whatever is parsed. */
  nesting: 100,
  /** Output kept of one command, and of a check's own printing. */
  outputBytes: 10 * MB,
  /** Output kept of all of one check's commands together. */
  transcriptBytes: 20 * MB,
  /** Output of one command in result.json; the transcript has the rest. */
  excerptCharacters: 4000,
  claimsPerCheck: 50_000,
  lineCharacters: 8000,
  keptFileBytes: 50 * MB,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / MB)} MB`;
}
