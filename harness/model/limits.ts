const MB = 1024 * 1024;

/** Each is well above real use. Past it we refuse, or truncate and say so. */
export const LIMITS = {
  /** A file that the harness reads whole, and does not parse. */
  fileBytes: 50 * MB,
  ledgerBytes: 8 * MB,
  ledgerLines: 30_000,
  ledgerLineCharacters: 100_000,
  jsonBytes: 4 * MB,
  /** behaviors.lock has a hash for each file of each session. */
  receiptsBytes: 20 * MB,
  yamlBytes: MB / 8,
  markdownBytes: MB,
  snapshotBytes: MB,
  /** What a tool prints as its help, and how long it may take. */
  helpBytes: MB / 2,
  helpSec: 20,
  /** For a parser whose time is not linear in the size. */
  parseSec: 1.5,
  globCharacters: 1000,
  globWildcards: 4,
  globGroups: 8,
  /** A check, and any other shell file that is parsed. */
  shellBytes: 2 * MB,
  /** Levels within levels, in whatever is parsed. */
  nesting: 100,
  /** Output kept of one command, and of a check's own printing. */
  outputBytes: 10 * MB,
  /** Output kept of all of one check's commands together. */
  transcriptBytes: 20 * MB,
  /** Output of one command in result.json; the transcript has the rest. */
  excerptCharacters: 4000,
  /** The TAP or the JUnit XML of one test command. */
  testReportBytes: 512 * MB,
  /** In the copy of the checkout that a test command gets. */
  copiedFiles: 200_000,
  claimsPerCheck: 50_000,
  lineCharacters: 8000,
  /** What a result holds of one file that a claim read or a check kept, and of all those of a check. */
  shownFileBytes: 16 * 1024,
  claimFilesBytes: MB / 4,
  keptFileBytes: 50 * MB,
  /** What a private copy of compare or sabotage gets of the files that git ignores. */
  ignoredBytes: 1024 * MB,
  ignoredFiles: 200_000,
} as const;

export function megabytes(bytes: number): string {
  return bytes < MB ? `${Math.round(bytes / 1024)} kB` : `${Math.round(bytes / MB)} MB`;
}

export function overLimit(bytes: number): string {
  return `it is over the limit of ${megabytes(bytes)}`;
}

export const TOO_DEEP: string = `it is nested past the limit of ${LIMITS.nesting} levels`;
