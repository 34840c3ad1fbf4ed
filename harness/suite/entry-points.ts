import { statSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import type { Suite } from "../model/suite.ts";

/** The executable files that the config's globs match: relative paths, by the name that follows `bin:`. */
export function findScripts({ checkout, config }: Pick<Suite, "checkout" | "config">): Map<string, string> {
  const paths = globSync(config.sources.bin ?? ["bin/**"], { cwd: checkout }).sort();
  const executable = paths.filter(
    (path) => (statSync(join(checkout, path), { throwIfNoEntry: false })?.mode ?? 0) & 0o111,
  );
  return new Map(executable.map((path) => [path.replace(/^bin\//, ""), path]));
}
