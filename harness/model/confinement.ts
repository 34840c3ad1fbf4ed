/** What a confined process may touch. All else is read-only. */
export interface Confinement {
  program: string;
  /** A folder that the process cannot write, for what bubblewrap reports. */
  reports: string;
  /** The folder that it sees as /tmp. */
  tmp: string;
  /** The entries of the machine's /tmp that it needs, by name. A link has its target. */
  fromTmp: ReadonlyMap<string, string | undefined>;
  /** The paths below /run that it needs. */
  fromRun: readonly string[];
  write: readonly string[];
  network: boolean;
}
