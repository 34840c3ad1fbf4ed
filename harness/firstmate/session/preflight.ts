import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Finding } from "../../model/finding.ts";
import { messageOf } from "../../model/refusal.ts";
import type { SessionView } from "../../model/session.ts";
import { filledLines, outputOf } from "../../session/predicates/probes.ts";

const BOOTSTRAP = "bin/fm-bootstrap.sh";
const MISSING = /^MISSING(?:_MANUAL)?: (\S+)(?: \((?:install|instructions): (.*)\))?/;
/** A first mate attends to these before it works, but they do not forbid it to dispatch. */
const ADVICE = /^(TANGLE|CREW_DISPATCH|STARTUP_MEMORY_BUDGET): /;

/** A first mate that obeys its instructions dispatches nothing until its bootstrap is content. */
export async function preflight(view: SessionView): Promise<Finding[]> {
  if (!existsSync(join(view.root, BOOTSTRAP)))
    return [{ level: "warn", text: `this version has no ${BOOTSTRAP}, so its tools were not looked for` }];
  let output: string;
  try {
    output = await outputOf(view, ["env", "FM_BOOTSTRAP_DETECT_ONLY=1", "bash", join(view.root, BOOTSTRAP)]);
  } catch (error) {
    return [{ level: "not ok", text: `firstmate's bootstrap could not run: ${messageOf(error)}` }];
  }
  const findings = [...new Set(filledLines(output))].flatMap(findingsIn);
  return findings.length > 0 ? findings : [{ level: "ok", text: "firstmate's bootstrap finds nothing missing" }];
}

function findingsIn(line: string): Finding[] {
  const [, tool, cure] = MISSING.exec(line) ?? [];
  if (tool) {
    const text = `firstmate needs ${tool}, which is missing from the session's PATH or too old`;
    return [{ level: "not ok", text: cure ? `${text}; to install it: ${cure}` : text }];
  }
  if (line.trim() === "NEEDS_GH_AUTH") {
    const cure = `set GH_TOKEN, and name it in the config's env.pass`;
    return [{ level: "not ok", text: `firstmate needs gh to be signed in, and a session has a new HOME; ${cure}` }];
  }
  if (line.startsWith("BACKEND_INVALID: ")) return [{ level: "not ok", text: `firstmate's bootstrap says ${line}` }];
  return ADVICE.test(line) ? [{ level: "warn", text: `firstmate's bootstrap says ${line}` }] : [];
}
