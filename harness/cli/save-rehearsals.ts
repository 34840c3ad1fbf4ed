import { constants, copyFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Suite } from "../model/suite.ts";
import type { FinishedRun } from "../run/finish.ts";
import { SAVED_SCRIPT } from "../session/rehearsal/save.ts";
import { scriptFileOf } from "../session/rehearsal/script.ts";

/** Copies the script of each session that passed from the evidence into the suite. Returns a line for each session. */
export function saveRehearsals(suite: Suite, { dir, result }: FinishedRun): string[] {
  const lines = result.features.flatMap(({ name, outcome, grade, kept }) => {
    const feature = suite.features.find((one) => one.name === name);
    if (!feature || grade === "drive") return [];
    const saved = kept.find((path) => path.endsWith(SAVED_SCRIPT));
    if (outcome !== "passed" || !saved)
      return `warn - no rehearsal of ${name} was saved, since it ${outcome === "skipped" ? "skipped" : "did not pass"}`;
    const own = scriptFileOf(suite.tracesDir, feature);
    let file = own;
    for (let count = 1; existsSync(file); count++)
      file = own.replace(/json$/, `saved${count > 1 ? `-${count}` : ""}.json`);
    mkdirSync(dirname(file), { recursive: true });
    copyFileSync(join(dir, name, saved), file, constants.COPYFILE_EXCL);
    return `# saved a rehearsal of ${name} as ${file}${file === own ? "" : `; move it over ${own} to play it`}`;
  });
  return lines.length > 0 ? lines : ["warn - no rehearsal was saved, since no session ran"];
}
