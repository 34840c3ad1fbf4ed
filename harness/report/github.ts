import { join, relative } from "node:path";
import { isWithin } from "../model/paths.ts";
import type { RunResult } from "../model/result.ts";
import { excerpt } from "../model/words.ts";
import { printable } from "./escape.ts";
import { explain, problemsOf, whyUnfinished } from "./summary.ts";

/** Workflow commands: one for each failed check, at its file, and one for each trouble of the run itself. */
export function annotations(result: RunResult, workspace: string): string[] {
  const unfinished = whyUnfinished(result);
  const ofRun = [...(unfinished ? [unfinished] : []), ...result.missedGates.map((miss) => `gate missed: ${miss}`)];
  const ofChecks = result.features.flatMap((feature) => {
    const problems = problemsOf(feature).map((problem) => `${problem.text}\n${explain(problem, feature)}`.trimEnd());
    if (problems.length === 0) return [];
    const place = placeOf(feature.claims.find(({ ok }) => !ok)?.at ?? feature.check, result.suite.root, workspace);
    const level = result.excused.includes(feature.name) ? "warning" : "error";
    return command(level, { ...place, title: `${feature.name} ${feature.outcome}` }, problems.join("\n\n"));
  });
  // GitHub shows only the first ten errors of a step.
  return [...ofRun.map((text) => command("error", { title: "verify" }, text)), ...ofChecks];
}

/** The properties for `file` or `file:line` below `root`. A file outside the workspace has none. */
export function placeOf(at: string, root: string, workspace: string): Record<string, string> {
  const [, path = at, line] = /^(.*):(\d+)$/s.exec(at) ?? [];
  const file = join(root, path);
  return isWithin(workspace, file) ? { file: relative(workspace, file), ...(line && { line }) } : {};
}

/** The runner obeys `##[` anywhere in a line. It obeys `::` only at the start, where a check's text never is. */
export function withoutCommands(lines: string): string {
  return lines.replaceAll("##[", "##\\[");
}

export function command(level: string, properties: Record<string, string>, message: string): string {
  const encode = (text: string, special: RegExp): string => printable(text).replace(special, encodeURIComponent);
  const written = Object.entries(properties).map(
    ([key, value]) => `${key}=${withoutCommands(encode(value, /[%\n:,]/g))}`,
  );
  return `::${level} ${written.join(",")}::${withoutCommands(encode(excerpt(message, 4000), /[%\n]/g))}`;
}
