import { existsSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { quote } from "shlex";
import type { SandboxPaths } from "../model/check.ts";
import { LIMITS } from "../model/limits.ts";

/** What bash was started on during one check. */
export interface Sighting {
  /** Absolute paths, each as it was called and with its links resolved. */
  scripts: string[];
  /** The commands given to `bash -c`, and their arguments. */
  inline: string;
}

/**
 * Has every bash of a check note what it was started on, and returns a function that reads the notes.
 * That one gives nothing when the notes cannot be trusted to be whole.
 */
export function observe({ dir, env }: SandboxPaths): () => Sighting | undefined {
  if (env.BASH_ENV !== undefined) return () => undefined;
  const hook = join(dir, "observer.sh");
  const [scripts, inline] = [join(dir, "observed"), join(dir, "observed-inline")];
  // No trap, option, function or variable is left behind. `$_` comes last, so that it keeps its value;
  // and under `bash -x` the trace of these lines goes nowhere.
  const source = `{ if [[ \${BASH_EXECUTION_STRING+set} ]]
then builtin printf '%s\\n' "$BASH_EXECUTION_STRING" "$0" \${1+"$@"} "$_" >>${quote(inline)}
else builtin printf '%s\\0%s\\0%.0s' "\${PWD-}" "$0" "$_" >>${quote(scripts)}
fi || : "$_"; } 2>/dev/null
`;
  writeFileSync(hook, source);
  // bash expands the value as if it stood in double quotes.
  env.BASH_ENV = hook.replace(/[\\$`]/g, "\\$&");

  return () => {
    const [started, commands] = [readNotes(scripts), readNotes(inline)];
    if (!existsSync(hook) || started === undefined || commands === undefined) return undefined;
    const called = new Set(
      [...started.matchAll(/([^\0]*)\0([^\0]*)\0/g)].map(([, cwd = "", script = ""]) => resolve(cwd, script)),
    );
    return {
      scripts: [...called].flatMap((path) => (existsSync(path) ? [path, realpathSync(path)] : path)),
      inline: commands,
    };
  };
}

function readNotes(file: string): string | undefined {
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined) return "";
  return size > LIMITS.fileBytes ? undefined : readFileSync(file, "utf8");
}
