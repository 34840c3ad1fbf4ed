/** The files of a checkout and of its suite at one moment, each with its mode and the hash of its content. */
export interface Survey {
  checkout: Map<string, string>;
  /** Relative to the config's folder. */
  suite: Map<string, string>;
  /** What the code leads to and git does not list, such as the target of a link. Relative to the checkout. */
  beyond: Map<string, string>;
  /** The checkout's files whose use can be told: bash scripts and shell libraries. */
  watched: Set<string>;
}
