export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  session: number;
  /** With the pid, it names one process for good. */
  started: string;
  hasTerminal: boolean;
  command(): string;
  /** The environment it was started with, as one text. */
  environment(): string;
  /** Its working directory is in this folder; or its output is, or its command line names it, as the system tells. */
  worksIn(dir: string): boolean;
}
