import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { RESULT_FILE } from "../history/runs.ts";
import type { FeatureResult, Outcome } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import { parseLine } from "../run/claim-lines.ts";
import { readBytes } from "../suite/text.ts";

/**
 * Reads a `run.log` that the original wrote. Scripts print into that log too, so a result counts
 * only inside its own section, and no later line takes back a failure.
 */
export function readOriginalLog(file: string, suite: Suite): FeatureResult[] {
  const results = new Map<string, FeatureResult>();
  const grades = new Map(suite.features.map(({ name, grade }) => [name, grade]));
  let section: { name: string; claims: FeatureResult["claims"] } | undefined;
  for (const line of new TextDecoder().decode(readBytes(file)).split(/\r?\n/)) {
    const [, heading] = /^=== (\S+)/.exec(line) ?? [];
    const claim = parseLine(line);
    const [, name = "", word] = /^\s*result:\s+(\S+)\s+(\S+)/.exec(line) ?? [];
    if (heading) section = { name: heading, claims: [] };
    if (claim?.type === "claim") section?.claims.push({ ok: claim.ok, text: claim.text, rows: [] });
    const grade = grades.get(name);
    if (!grade || (section && section.name !== name) || results.get(name)?.outcome === "failed") continue;
    const claims = section?.claims ?? [];
    const hasFailed =
      word === "failed" || claims.some(({ ok }) => !ok) || (word === "passed" && section?.claims.length === 0);
    const outcome: Outcome = hasFailed ? "failed" : word === "passed" ? "passed" : "skipped";
    const skip = outcome === "skipped" ? ({ cause: "check", reason: "the log says so" } as const) : undefined;
    results.set(name, {
      name,
      outcome,
      skip,
      grade,
      claims,
      check: "",
      ms: 0,
      warnings: [],
      commands: [],
      output: "",
      kept: [],
      standIns: [],
    });
  }
  return [...results.values()];
}

/** The log that a RUN names, when the original wrote it. */
export function findOriginalLog(run: string): string | undefined {
  const log = statSync(run, { throwIfNoEntry: false })?.isDirectory() ? join(run, "run.log") : run;
  const isOurs = /\.(tgz|gz|json)$/.test(log) || existsSync(join(dirname(log), RESULT_FILE));
  return existsSync(log) && !isOurs ? log : undefined;
}
