// How a process is started under bubblewrap, and what bubblewrap tells of it.

import { closeSync, openSync, readSync, unlinkSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import type { Confinement } from "../model/confinement.ts";
import type { Exit } from "../model/exit.ts";

/** One start under bubblewrap. */
export interface Wrapped {
  argv: string[];
  /** To be handed over as the descriptor that `wrap` was given. */
  reportFd: number;
  /** The id of the program itself, which leads a session of its own. */
  pid(): number | undefined;
  /** Takes the first output, which is bubblewrap's own if the program never starts. */
  hear(data: Buffer): void;
  /** How the program ended, from how bubblewrap did. */
  close(exit: Exit): Exit;
}

const REPORT_BYTES = 1024;
const SIGNALLED = 128;

/** There is no namespace of process ids: leftovers are found, and stopped, from outside. */
export function wallsOf({ tmp, fromTmp, fromRun, write, network }: Confinement): string[] {
  const readOnly = (path: string): string[] => ["--ro-bind-try", path, path];
  const folders = [...fromTmp].flatMap(([name, link]) => (link === undefined ? [join("/tmp", name)] : []));
  return [
    ...["--new-session", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", tmp, "/tmp"],
    ...folders.flatMap(readOnly),
    // A read-only mount does not close a socket, and those of the machine's services are in /run.
    ...(network ? [] : ["--unshare-net", "--tmpfs", "/run", ...fromRun.flatMap(readOnly)]),
    ...write.flatMap((path) => ["--bind", path, path]),
    ...(network ? [] : ["--remount-ro", "/run"]),
  ];
}

export function wrap(confinement: Confinement, argv: readonly string[], cwd: string, descriptor: number): Wrapped {
  const file = join(confinement.reports, "report");
  const reportFd = openSync(file, "w+");
  unlinkSync(file);
  let last: string | undefined;
  let heard = "";
  const report = (): string => {
    const buffer = Buffer.alloc(REPORT_BYTES);
    return last ?? buffer.toString("utf8", 0, readSync(reportFd, buffer, 0, REPORT_BYTES, 0));
  };
  const reported = (key: string): number | undefined => {
    const wholeLines = report().split("\n").slice(0, -1);
    return wholeLines.map((line) => JSON.parse(line)[key]).find((value) => value !== undefined);
  };
  const own = ["--chdir", cwd, "--json-status-fd", String(descriptor)];
  return {
    argv: [confinement.program, ...wallsOf(confinement), ...own, "--", ...argv],
    reportFd,
    pid: () => reported("child-pid"),
    hear(data) {
      if (heard.length < REPORT_BYTES) heard += data.toString("utf8", 0, REPORT_BYTES);
    },
    close(exit) {
      const wasOpen = last === undefined;
      last = report();
      if (wasOpen) closeSync(reportFd);
      if (exit.kind !== "exited") return exit;
      // It reports a status only for a program that did start.
      if (reported("exit-code") === undefined)
        return { kind: "not started", reason: `it could not be confined: ${heard.trim() || "bwrap gave no reason"}` };
      // Like a shell, it turns a signal into a status. In doubt that is a crash, which proves nothing.
      const signal = Object.entries(constants.signals).find(([, number]) => SIGNALLED + number === exit.status);
      return signal ? { kind: "signalled", signal: signal[0] } : exit;
    },
  };
}
