import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Check } from "verify-ledger";

/**
 * Every teardown lists the user's processes and ends the remote-job workers whose checkout is gone.
 * This leaves out of that one listing the workers that are not the check's own.
 * Confined checks each number their terminals from 0, so the listing of a terminal is kept to the check's own too.
 */
export function spareForeignWorkers(check: Check): void {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "ps"));
  const ps = quoted(candidates.find(existsSync) ?? "/bin/ps");
  check.standIn(
    "ps",
    `#!/bin/sh
if [ "$1 $3 \${4%%,*}" = "-t -o pid=" ] && [ -d /proc/self ]; then
  ${ps} "$@" | while read -r pid rest; do [ "/proc/$pid/ns/mnt" -ef /proc/self/ns/mnt ] && echo "$pid $rest"; done
  exit 0
fi
[ "$1 $3 $4" = "-u -o pid=,command=" ] || exec ${ps} "$@"
${ps} "$@" | OWN=${quoted(`${dirname(check.home)}/`)} awk '!/fm-remote-job-worker/ || index($0, ENVIRON["OWN"])'
`,
  );
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
