import { dirname, join } from "node:path";
import type { Predicate, SessionView } from "../../model/session.ts";
import type { ScriptStart } from "../../model/sighting.ts";
import { readStarts } from "../../usage/hook.ts";
import { realPathOf } from "../../usage/starts.ts";
import { isPlainBash } from "../../usage/survey.ts";
import { atLeast } from "./probes.ts";

/** A bash script of the code under test was started since the message, for more than its usage. */
export const scriptRan: Predicate = {
  form: "script.ran:PATH",
  baseline: (view) => startsIn(view).length,
  look(view, [path = ""], before) {
    const script = realPathOf(join(view.root, path));
    if (script === undefined) throw new Error(`the code under test has no ${path}`);
    if (!isPlainBash(script)) throw new Error("only a bash script can be seen to run");
    const isUsage = (first = ""): boolean => first === "-h" || first === "--help";
    const starts = startsIn(view).slice(Number(before));
    const own = starts.filter((start) => !isUsage(start.args[0]) && realPathOf(start.path) === script);
    return atLeast("1", own.length, "start");
  },
};

/** The probes' folder stands in the check's own, beside the hook's notes. */
function startsIn({ scratch }: SessionView): ScriptStart[] {
  return readStarts(dirname(scratch));
}
