import { statSync } from "node:fs";
import { basename, join } from "node:path";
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

/** An entry point: a script, one of the config's commands, or both. */
export interface Tool {
  /** What follows `bin:` in its row. */
  name: string;
  /** From the checkout. */
  path?: string;
}

/** By each name that `sources.subcommands` may use: its own, and a script's file name where that is no other's. */
export function findTools(suite: Pick<Suite, "checkout" | "config">): Map<string, Tool> {
  const scripts = findScripts(suite);
  const names = [...scripts.keys(), ...Object.keys(suite.config.commands)];
  const tools = new Map(names.map((name): [string, Tool] => [name, { name, path: scripts.get(name) }]));
  const byFileName = new Map<string, Tool | undefined>();
  for (const [name, tool] of tools) byFileName.set(basename(name), byFileName.has(basename(name)) ? undefined : tool);
  for (const [name, tool] of byFileName) if (tool && !tools.has(name)) tools.set(name, tool);
  return tools;
}
