import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Survey } from "../model/survey.ts";

/** The hash of each file that was driven, by which a later command tells what has changed. */
export const SURVEY_FILE = "files.json";

export function formatSurvey({ checkout, suite, beyond, watched }: Survey): string {
  const stored = { format: 1, checkout: [...checkout], suite: [...suite], beyond: [...beyond], watched: [...watched] };
  return `${JSON.stringify(stored)}\n`;
}

export function readSurvey(dir: string): Survey | undefined {
  // A merged run keeps each shard's, and they are all of the same code.
  const file = [join(dir, SURVEY_FILE), join(dir, "_shards/1", SURVEY_FILE)].find((path) => existsSync(path));
  if (file === undefined) return undefined;
  const { checkout, suite, beyond, watched } = JSON.parse(readFileSync(file, "utf8"));
  return { checkout: new Map(checkout), suite: new Map(suite), beyond: new Map(beyond), watched: new Set(watched) };
}
