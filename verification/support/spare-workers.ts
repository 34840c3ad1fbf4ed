import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Check } from "verify-ledger";

/**
 * Every teardown lists the user's processes and ends the remote-job workers whose checkout is gone.
 * This leaves out of that one listing the workers that are not the check's own.
 */
export function spareForeignWorkers(check: Check): void {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "ps"));
  const ps = quoted(candidates.find(existsSync) ?? "/bin/ps");
  check.standIn(
    "ps",
    `#!/bin/sh
[ "$1 $3 $4" = "-u -o pid=,command=" ] || exec ${ps} "$@"
${ps} "$@" | OWN=${quoted(`${dirname(check.home)}/`)} awk '!/fm-remote-job-worker/ || index($0, ENVIRON["OWN"])'
`,
  );
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
