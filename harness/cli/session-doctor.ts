import { tokenFinding } from "../doctor/session.ts";
import type { Finding } from "../model/finding.ts";
import type { SessionOptions } from "../model/session.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { whyUnrecordable } from "../proof/published.ts";
import { kindOf } from "../run/kinds/table.ts";
import { examineSession } from "../run/session-check.ts";
import { prepareCheckout } from "../sandbox/prepare.ts";
import { withTempRoot } from "../sandbox/temp-root.ts";
import { catchInterrupts } from "./interrupt.ts";

/** What `verify doctor FEATURE...` adds for each session among the features. */
export function sessionFindings(
  suite: Suite,
  features: readonly Feature[],
  sessions: SessionOptions,
): Promise<Finding[]> {
  const signal = catchInterrupts();
  return withTempRoot(async (temp) => {
    const prepared = prepareCheckout(suite, temp);
    const why = sessions.mode === "real" ? await whyUnrecordable(suite) : "a rehearsal is never proof";
    const recording: Finding = why
      ? { level: "warn", text: `its result could not be recorded: ${why}` }
      : { level: "ok", text: "its result could be recorded" };
    const findings: Finding[] = [];
    for (const feature of features) {
      const isOurs = feature.grade === "session" && kindOf(feature).sessionIsOurs;
      const own: Finding[] = isOurs
        ? [
            ...(await examineSession({ prepared, feature, sessions, signal })),
            recording,
            tokenFinding(suite, feature.name),
          ]
        : [{ level: "ok", text: "it holds no session of ours, so the lines above are all that it needs" }];
      findings.push(...own.map(({ level, text }) => ({ level, text: `${feature.name}: ${text}` })));
    }
    return findings;
  });
}
