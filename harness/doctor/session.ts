import { listRuns, openRun } from "../history/stored.ts";
import type { Finding } from "../model/finding.ts";
import type { Suite } from "../model/suite.ts";

/** A scripted model says less than a real one and never goes astray, so its count is only a floor. */
export function tokenFinding(suite: Suite, name: string): Finding {
  for (const listed of listRuns(suite)) {
    if (listed.outcomes && !listed.outcomes().has(name)) continue;
    const opened = openRun(listed, suite);
    const result =
      opened.kind === "run" ? opened.run.result.features.find((feature) => feature.name === name) : undefined;
    const { input = 0, output = 0 } = result?.session?.tokens ?? {};
    if (!result || input + output === 0) continue;
    const which = `its last ${result.grade}${result.outcome === "passed" ? "" : `, which ended as ${result.outcome},`}`;
    return {
      level: "ok",
      text: `expect at least ${input + output} tokens: ${which} used ${input} in and ${output} out (${listed.dir})`,
    };
  }
  return { level: "warn", text: `its cost is not known; \`verify run ${name} --rehearse\` gives a floor for free` };
}
