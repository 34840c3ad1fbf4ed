import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import { makeRedactor } from "../../evidence/redact.ts";
import { describeExit } from "../../model/exit.ts";
import type { Suite } from "../../model/suite.ts";
import { type HiddenFailure, watchFailures } from "../../sandbox/hidden-failure.ts";
import { runToEnd } from "../../sandbox/process.ts";
import { withTempRoot } from "../../sandbox/temp-root.ts";
import { bareSandbox } from "../bare-sandbox.ts";
import type { PremiseOf } from "./file.ts";
import { MOST_SAMPLES, type Observation, quoteLine, unverifiable } from "./observation.ts";

const DEFAULT_TIMEOUT_SEC = 60;
/** The shell's statuses for a program that it cannot run or find. */
const NOT_RUN = [126, 127];
/** bash speaking of the command itself: a syntax error, or a path that it could not open. */
const SHELL_ERROR = /^bash: (-c: )?line \d+: .*/m;

export function probeCommand(
  premise: PremiseOf<"command">,
  { checkout, suite }: { checkout: string; suite?: Suite },
  signal: AbortSignal,
): Promise<Observation> {
  const { command, status = 0, contains, timeoutSec = DEFAULT_TIMEOUT_SEC } = premise;
  const prints = premise.prints === undefined ? undefined : String(premise.prints).trim();
  const expected = [
    `exit ${status}`,
    prints !== undefined && `prints exactly ${quoteLine(prints)}`,
    contains && `its output contains ${quoteLine(contains)}`,
  ]
    .filter(Boolean)
    .join(", ");

  return withTempRoot(async (temp) => {
    const { paths } = bareSandbox(checkout, suite, temp);
    // In `missing | wc -l` and `! missing`, the status would not show that nothing looked.
    const missing = join(paths.dir, "not-found");
    const watched = watchFailures(command, join(paths.dir, "statuses"));
    const script = [`command_not_found_handle() { echo "$1" >${quote(missing)}; return 127; }`, watched.script].join(
      "\n",
    );
    const env = { ...paths.env, GIT_OPTIONAL_LOCKS: "0" };
    const { exit, output } = await runToEnd({ argv: ["bash", "-c", script], cwd: checkout, env, timeoutSec, signal });

    const lines = makeRedactor(suite?.config.env.pass ?? [])
      .text(output)
      .trim()
      .split(/\r?\n/)
      .filter(Boolean);
    const shown = (contains && lines.find((line) => line.includes(contains))) || undefined;
    const evidence = [
      { at: `$ ${command}`, text: describeExit(exit) },
      ...(shown ? [shown] : lines.slice(-MOST_SAMPLES)).map((line) => ({ at: "output", text: quoteLine(line) })),
    ];
    if (existsSync(missing))
      return unverifiable(`${readFileSync(missing, "utf8").trim()}: no such program`, expected, evidence);
    if (exit.kind !== "exited" || NOT_RUN.includes(exit.status))
      return unverifiable(`the command did not finish its work: ${describeExit(exit)}`, expected, evidence);

    const printed = output.replaceAll("\r\n", "\n").trim();
    const holds = exit.status === status && printed === (prints ?? printed) && output.includes(contains ?? "");
    const complaint = SHELL_ERROR.exec(lines.join("\n"))?.[0];
    if (complaint) return unverifiable(`bash could not run all of it: ${quoteLine(complaint)}`, expected, evidence);
    const hidden = watched.hidden(exit.status).find((failure) => counts(failure, prints === undefined && !contains));
    if (holds && hidden)
      return unverifiable(
        `a part of the command exited ${hidden.status}, which ${hidden.by} hides: ${quoteLine(hidden.text)}`,
        expected,
        evidence,
      );
    return {
      verdict: holds ? "confirmed" : "refuted",
      value: describeExit(exit) + (prints === undefined ? "" : `, printed ${quoteLine(lines.join("\n"))}`),
      expected,
      evidence,
      samples: [],
      assumptions: ["it ran in the checkout, with an empty HOME and only the variables that a check gets"],
    };
  });
}

/** To a search, 1 only means "none". So in a pipe that counts only where the status is all there is to go by. */
function counts({ status, by, isPipeSound }: HiddenFailure, isStatusOnly: boolean): boolean {
  return status > 1 || by === "what follows it" || (isStatusOnly && isPipeSound === true);
}
