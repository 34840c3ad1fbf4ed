import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { quote } from "shlex";
import type { Predicate, SessionView } from "../../model/session.ts";
import { atLeast, filledLines, readIfThere } from "./probes.ts";

const LOG = "scripts.log";

/** Makes every bash script of the session log its start, and returns the `BASH_ENV` that does so. */
export function logScripts({ scratch }: SessionView, earlier: string | undefined): string {
  const hook = join(scratch, "on-start.sh");
  // `$_` comes last, so that it keeps its value.
  const note = `builtin printf '%s\\t%s\\t%s\\n%.0s' "\${PWD-}" "$0" "\${1-}" "$_" >>${quote(join(scratch, LOG))}`;
  // bash expands BASH_ENV as if it stood in double quotes.
  writeFileSync(hook, `{ [[ ! -f $0 ]] || ${note}; } 2>/dev/null\n${earlier ? `. "${earlier}"\n` : ""}`);
  return hook.replace(/[\\$`]/g, "\\$&");
}

/** A bash script of the code under test was started since the message, for more than its usage. */
export const scriptRan: Predicate = {
  form: "script.ran:PATH",
  baseline: (view) => startsOf(view).length,
  look(view, [path = ""], before) {
    const source = readIfThere(join(view.root, path));
    if (source === undefined) throw new Error(`the code under test has no ${path}`);
    if (!/^#!.*\bbash\b/.test(source)) throw new Error("only a bash script can be seen to run");
    const script = realpathSync(join(view.root, path));
    const starts = startsOf(view)
      .slice(Number(before))
      .filter(
        ([cwd = "", name = "", first = ""]) => !/^(-h|--help)$/.test(first) && isFile(resolve(cwd, name), script),
      );
    return atLeast("1", starts.length, "start");
  },
};

function startsOf({ scratch }: SessionView): string[][] {
  return filledLines(readIfThere(join(scratch, LOG))).map((line) => line.split("\t"));
}

function isFile(path: string, script: string): boolean {
  return basename(path) === basename(script) && existsSync(path) && realpathSync(path) === script;
}
