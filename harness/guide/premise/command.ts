import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import { makeRedactor } from "../../evidence/redact.ts";
import { describeExit } from "../../model/check.ts";
import type { Suite } from "../../model/suite.ts";
import { runToEnd } from "../../sandbox/process.ts";
import { withScratch } from "../../sandbox/scratch.ts";
import { bareSandbox } from "../bare-sandbox.ts";
import type { PremiseOf } from "./file.ts";
import { MOST_SAMPLES, type Observation, quoteLine, unverifiable } from "./observation.ts";

const DEFAULT_TIMEOUT_SEC = 60;
/** The shell's statuses for a program that it cannot run or find. */
const NOT_RUN = [126, 127];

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

  return withScratch(async (scratch) => {
    const { place } = bareSandbox(checkout, suite, scratch);
    // In `missing | wc -l` and `! missing`, the status would not show that nothing looked.
    const missing = join(place.dir, "not-found");
    const script = `command_not_found_handle() { echo "$1" >${quote(missing)}; return 127; }; ${command}`;
    const env = { ...place.env, GIT_OPTIONAL_LOCKS: "0" };
    const { exit, output } = await runToEnd({ argv: ["bash", "-c", script], cwd: checkout, env, timeoutSec, signal });

    const lines = (await makeRedactor(suite?.config.env.pass ?? []).text(output)).trim().split(/\r?\n/).filter(Boolean);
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
