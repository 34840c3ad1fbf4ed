import { existsSync } from "node:fs";
import { join } from "node:path";
import { lazily } from "../model/once.ts";
import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { readCheckout } from "../suite/code.ts";
import { Present } from "./present.ts";
import { readResult } from "./runs.ts";
import type { LeftOut, Standing, StoredFolder } from "./standing.ts";
import { standingOf } from "./standing.ts";
import { listRuns, openRun } from "./stored.ts";

const RUNS_LOOKED_BACK = 20;

/** The standing of a suite's features, or of those named. `outputs` are reports in the checkout, and no code. */
export function readStanding(
  present: Present,
  { names = present.suite.features.map(({ name }) => name), outputs = [] as readonly string[] } = {},
): Standing {
  // What a later run wrote into the checkout is no change to an earlier run's code either.
  const reports = new Set(outputs);
  const folders = listRuns(present.suite).map((listed): StoredFolder => {
    const open = lazily((): ReturnType<StoredFolder["open"]> => {
      const opened = openRun(listed, present.suite);
      if (opened.kind !== "run") return opened;
      for (const path of opened.run.result.outputs) reports.add(path);
      const changesOf = lazily(() => present.changesSince(opened.run, [...reports]));
      return { ...opened, changesOf: (result) => changesOf()(result) };
    });
    return { ...listed, open };
  });
  return standingOf(names, folders);
}

/** For a command that has not read the checkout yet. */
export async function readPresent(suite: Suite, rows: readonly Row[]): Promise<Present> {
  return new Present(suite, await readCheckout(suite), rows);
}

/** A line for each folder that was left out. Those of one other suite, which may be many, share a line. */
export function leftOutLines({ leftOut }: Standing): string[] {
  const alike = new Map<string, LeftOut[]>();
  for (const folder of leftOut) alike.set(folder.why, [...(alike.get(folder.why) ?? []), folder]);
  return [...alike].map(([why, folders]) => {
    const dirs = folders.map(({ dir }) => dir);
    const hides = folders.flatMap((folder) => folder.hides);
    const named = dirs.every((dir) => why.includes(dir)) ? why : `${someOf(dirs, 3)}: ${why}`;
    return `left out${hides.length > 0 ? `, so nothing is known of ${someOf(hides)}` : ""}: ${named}`;
  });
}

/** What recent runs wrote into the checkout. Shards run in turn must not take each other's archives for new code. */
export function earlierOutputs(suite: Suite): string[] {
  const recent = listRuns(suite)
    .filter(({ foreign }) => !foreign)
    .slice(0, RUNS_LOOKED_BACK);
  const outputs = recent.flatMap(({ dir }) => {
    try {
      return readResult(dir).outputs;
    } catch {
      return [];
    }
  });
  return outputs.filter((path) => existsSync(join(suite.checkout, path)));
}
