import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import type { SandboxPaths } from "../model/check.ts";
import { MARK_VARIABLE } from "./leftovers.ts";
import type { PreparedCheckout } from "./prepare.ts";

/** Writes a script that opens a shell in a kept home, with the check's environment, and returns its path. */
export function writeKeptShell(
  { suite, bash }: PreparedCheckout,
  { dir, home, env }: SandboxPaths,
  name: string,
): string {
  const { pass } = suite.config.env;
  // With the mark, the next clean-up would take the user's shell for a leftover.
  const own = Object.entries(env).filter(([key]) => ![MARK_VARIABLE, "BASH_ENV", "TERM", ...pass].includes(key));
  // What was passed on may be a secret. So the script takes it from its caller, and the disk never holds it.
  const passed = pass.filter((key) => /^[A-Za-z_]\w*$/.test(key) && env[key]);
  const spell = (value: string): string => {
    const key = passed.find((one) => value.includes(process.env[one] || "\0"));
    return key
      ? value
          .split(process.env[key] ?? "")
          .map(spell)
          .join(`"\${${key}-}"`)
      : quote(value);
  };
  const settings = [
    ...own.map(
      ([key, value]) => `${quote(key)}=${Object.hasOwn(suite.config.env.set, key) ? spell(value) : quote(value)}`,
    ),
    ...passed.map((key) => `\${${key}+"${key}=$${key}"}`),
    'TERM="${TERM:-dumb}"',
    `PS1=${quote(`(${name.replace(/[^\w.-]/g, "_")}) \\w \\$ `)}`,
  ];
  const script = join(dir, "shell");
  const start = ["exec env -i", ...settings, `${quote(bash)} --noprofile --norc "$@"`].join(" \\\n  ");
  writeFileSync(script, `#!/bin/sh\ncd ${quote(home)} || exit\n${start}\n`, { mode: 0o700 });
  return script;
}
