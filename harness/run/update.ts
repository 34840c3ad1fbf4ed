// `run --update`. Its folder of evidence has no result.json, so nothing counts, records or reuses it.
import { Present } from "../history/present.ts";
import { beginRun, endRun } from "../history/summary.ts";
import { isFailure } from "../model/result.ts";
import { oneLine, plural } from "../model/words.ts";
import { featureLines, warningLines } from "../report/plain.ts";
import { prepareCheckout } from "../sandbox/prepare.ts";
import { withTempRoot } from "../sandbox/temp-root.ts";
import { Observer } from "../usage/observer.ts";
import { applyRewrites, type Rewrite } from "./rewrites.ts";
import { build, type RunRequest } from "./run.ts";
import { runFeatures } from "./schedule.ts";

type UpdateRequest = Pick<
  RunRequest,
  "suite" | "examination" | "features" | "jobs" | "timeoutSec" | "keepHomes" | "verbose" | "notes" | "signal"
> & { print(line: string): void };

/** Returns how many features failed all the same, and how many rewrites were refused, together. */
export function update(request: UpdateRequest): Promise<number> {
  const { suite, examination, signal, print } = request;
  const { tree, ledger, findings, canObserve } = examination;
  return withTempRoot(
    async (temp) => {
      await build(suite, temp, signal);
      const prepared = prepareCheckout(suite, temp);
      const evidence = beginRun(suite, tree.commit, new Date());
      const log: string[] = [];
      const say = (line: string): void => {
        log.push(line);
        print(line);
      };
      const announce = (line: string): void => say(oneLine(evidence.redactor.text(line)));
      [...warningLines(findings), ...request.notes].forEach(announce);

      const rewrites: Rewrite[] = [];
      const results = await runFeatures(request.features, {
        ...request,
        prepared,
        evidence,
        rows: ledger.rows,
        commit: tree.commit,
        observer: new Observer(suite, new Present(suite, tree, ledger.rows).survey),
        canObserve,
        sessions: { mode: "off" },
        announce,
        showLive: request.verbose ? print : undefined,
        rewrite: (rewrite) => void rewrites.push(rewrite),
        onFinish(result) {
          if (isFailure(result)) featureLines(result).forEach(say);
          else if (result.skip) announce(`# ${result.name} was skipped: ${result.skip.reason}`);
          else for (const warning of result.warnings) announce(`warn - ${warning}`);
        },
      });

      const { written, refused } = applyRewrites(signal.aborted ? [] : rewrites);
      const failures = results.filter(isFailure).length;
      for (const place of written) announce(`updated ${place}`);
      for (const reason of refused) announce(`not updated: ${reason}`);
      announce(`# evidence: ${evidence.dir}`);
      announce(
        `update: ${written.length} rewritten, ${plural(failures, "feature")} failed; this run proves nothing, so read the changes and run again`,
      );
      evidence.writeRedacted("run.log", `${log.join("\n")}\n`);
      endRun(evidence, suite, []);
      return failures + refused.length;
    },
    { keep: request.keepHomes },
  );
}
