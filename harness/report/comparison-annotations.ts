import type { ChangedScript, Comparison } from "../model/comparison.ts";
import type { Suite } from "../model/suite.ts";
import { plural } from "../model/words.ts";
import { describeStale, regressionsOf, unmeasuredIn } from "./comparison.ts";
import { command, placeOf } from "./github.ts";

/** GitHub keeps no more for a job. */
const MOST_ANNOTATIONS = 50;

/** Workflow commands: an error for each regression, at its claim, and a warning for each stretch of changed commands that did not run. */
export function comparisonAnnotations(
  comparison: Comparison,
  { checkout, configDir }: Pick<Suite, "checkout" | "configDir">,
  workspace: string,
): string[] {
  const { features, coverage = [], staleReceipts } = comparison;
  const errors = features
    .filter(({ word }) => word === "regressed")
    .map((feature) => {
      const showings = regressionsOf(feature, comparison);
      const place = showings[0] ? placeOf(showings[0].at, configDir, workspace) : {};
      const parts = [feature.reason, ...showings.map(({ text, evidence }) => `${text}\n${evidence}`.trimEnd())];
      return command("error", { ...place, title: `${feature.name} regressed` }, parts.join("\n\n"));
    });
  const unrun = coverage.flatMap((script) =>
    stretchesOf(script).map(({ line, lastLine, texts }) => {
      const place = placeOf(`${script.path}:${line}`, checkout, workspace);
      const title = `No check ran ${plural(texts.length, "changed command")}`;
      const doubt = script.doubt ? [`More may have run than was seen: ${script.doubt}`] : [];
      const end = place.file ? { endLine: String(lastLine) } : undefined;
      return command("warning", { ...place, ...end, title }, [...texts, ...doubt].join("\n"));
    }),
  );
  const notices = [
    ...staleReceipts.map((receipt) => command("notice", { title: "Stale receipt" }, describeStale(receipt))),
    ...coverage
      .flatMap(unmeasuredIn)
      .map(({ place, why }) =>
        command("notice", { ...placeOf(place, checkout, workspace), title: "Not measurable" }, why),
      ),
  ];
  return [...errors, ...unrun, ...notices].slice(0, MOST_ANNOTATIONS);
}

/** The commands that did not run, joined where one follows another. */
function stretchesOf({ path, commands }: ChangedScript): { line: number; lastLine: number; texts: string[] }[] {
  const stretches: ReturnType<typeof stretchesOf> = [];
  for (const { line, lastLine, text } of commands.filter(({ state }) => state === "did not run")) {
    const last = stretches.at(-1);
    const said = `${path}:${line}: ${text}`;
    if (last && line <= last.lastLine + 1) {
      last.lastLine = Math.max(last.lastLine, lastLine);
      last.texts.push(said);
    } else stretches.push({ line, lastLine, texts: [said] });
  }
  return stretches;
}
