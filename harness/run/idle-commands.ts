import { basename, join } from "node:path";
import type { Feature } from "../model/suite.ts";
import type { Sighting } from "../sandbox/observe.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import { readBytes } from "../suite/text.ts";

/** The check reaches into the checkout, or takes in a helper that may. */
const REACHES_OUT = /VERIFY_ROOT|\broot\b|BASH_SOURCE|\$0|from ["']\.|^\s*(?:\.|source) (?!"?\$\{?VERIFY_LIB)/m;

/** The config's commands that a check cannot have run. Each starts through a bash script of ours, which would be seen. */
export function idleCommands(
  prepared: PreparedCheckout,
  feature: Feature,
  { scripts }: Sighting,
  standIns: ReadonlySet<string>,
): Set<string> {
  const unseen = Object.entries(prepared.suite.config.commands).filter(
    ([name]) => !scripts.includes(join(prepared.shims, name)),
  );
  if (unseen.length === 0 || feature.grade === "session") return new Set();
  const code = readBytes(feature.file).toString();
  const words = new Set(code.replace(/(?:not )?ok - .*|\[rows?:.*/gi, "").match(/[\w.-]+/g));
  // It may also have started the command's program by itself.
  const mayBypass = ([program = ""]: string[]): boolean => REACHES_OUT.test(code) || words.has(basename(program));
  return new Set(unseen.flatMap(([name, argv]) => (standIns.has(name) || !mayBypass(argv) ? name : [])));
}
