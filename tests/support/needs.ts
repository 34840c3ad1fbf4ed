// A machine may have only Node, bash and git. A test that needs more skips, and names what is missing.
import { spawnSync } from "node:child_process";
import which from "which";

/** Options for a test that starts these programs. */
export function needing(...programs) {
  const missing = programs.filter((program) => !which.sync(program, { nothrow: true }));
  return { skip: missing.length > 0 && `not on PATH: ${missing.join(", ")}` };
}

/** Skips every test of a file. Call it before the first. */
export function fileNeeds(t, ...programs) {
  const { skip } = needing(...programs);
  if (!skip) return;
  t.plan(0, skip);
  process.exit(0);
}

/** Options for a test that confines. Many machines have bubblewrap and forbid it its namespaces. */
export function confining() {
  const works = spawnSync("bwrap", ["--ro-bind", "/", "/", "--dev", "/dev", "--unshare-net", "true"]).status === 0;
  return { skip: !works && "bwrap is not on PATH, or may not make namespaces" };
}
