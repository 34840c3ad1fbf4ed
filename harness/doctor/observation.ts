import { delimiter } from "node:path";
import { execa } from "execa";
import type { Finding } from "../model/finding.ts";
import { callerPath } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import { findProgram, locateCommand } from "../sandbox/needs.ts";
import { asBashEnv, HOOK_FILE, PROBE_FILE } from "../usage/hook.ts";
import { leadsToCheckout } from "../usage/states.ts";

const PROBE_TIMEOUT_MS = 10_000;

/** Starts a script with the bash that the checks will get, and sees whether the hook notes it. No file is written. */
export async function canObserve(): Promise<boolean> {
  const bash = findProgram("bash");
  if (!bash) return false;
  // The notes go to standard output, which `cat` makes a real pipe.
  const { stdout } = await execa("/bin/sh", ["-c", '"$0" "$1" argument | cat', bash, PROBE_FILE], {
    env: {
      PATH: [...callerPath(), "/usr/bin", "/bin"].join(delimiter),
      BASH_ENV: asBashEnv(HOOK_FILE),
      VERIFY_NOTES: "/dev/stdout",
    },
    extendEnv: false,
    stdin: "ignore",
    timeout: PROBE_TIMEOUT_MS,
    reject: false,
  });
  return `\0${stdout}`.includes(`\0${PROBE_FILE}\0\u001fargument\u001f`);
}

export function observationFindings(suite: Suite, works: boolean): Finding[] {
  const bash = findProgram("bash");
  const hook: Finding = works
    ? { level: "ok", text: `what runs is observed: ${bash} noted a script that it started` }
    : {
        level: "warn",
        text: `every script is not observed: ${bash} did not note a start through BASH_ENV, so a claim earns its rows unchecked; put another bash first on PATH`,
      };
  const strays = Object.entries(suite.config.commands).filter(
    ([, argv]) => !leadsToCheckout(locateCommand(argv, suite.checkout), suite),
  );
  return [
    ...(bash ? [hook] : []),
    ...strays.map(
      ([name]): Finding => ({
        level: "warn",
        text: `the command ${name} names no file of the checkout, so it may run an installed copy and not the checkout's code; name a file in it, or set a search path such as "PYTHONPATH": "\${VERIFY_ROOT}" in env.set`,
      }),
    ),
  ];
}
