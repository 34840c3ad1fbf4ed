/** What the hook noted during one check. */
export interface Sighting {
  /** Each start of a script, by the absolute path that it was called by. */
  starts: ScriptStart[];
  /** For a script in the check's own folders: each text that it had at a start. */
  texts: Map<string, Buffer[]>;
  /** What was given to `bash -c`. */
  inline: { command: string; args: string[] }[];
  /** A bash took its commands from a pipe. */
  wasPiped: boolean;
}

export interface ScriptStart {
  path: string;
  /** As many as fit in a note. */
  args: string[];
}
