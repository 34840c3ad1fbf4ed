// A confined check has a /tmp and a /run of its own. What it needs of the machine's has to be put back.
import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { Confinement } from "../model/confinement.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { expandSetting, inheritedVariables } from "./environment.ts";
import type { PreparedCheckout } from "./prepare.ts";

/** All that the checks of one tree are known to read. */
export function pathsNeededBy({ suite, temp, path, commands }: PreparedCheckout): string[] {
  const { checkout, configDir, dir, config } = suite;
  const trees = [...new Set([checkout, configDir, dir, PACKAGE_ROOT])];
  return [
    ...trees.flatMap((tree) => [tree, ...linksIn(tree)]),
    ...gitFoldersOf(checkout),
    ...[process.execPath, tmpdir(), temp.dir, temp.sockets, ...path],
    ...Object.values(commands).flat(),
    ...pathsAmong(inheritedVariables(config)),
    ...Object.values(config.env.set).flatMap((value) => expandSetting(value, {}).split(delimiter)),
  ];
}

export function pathsAmong(env: Record<string, string>): string[] {
  return Object.values(env).flatMap((value) => value.split(delimiter));
}

/** Which parts of /tmp and /run hold these paths, as they are spelt and as they really are. */
export function partsHolding(paths: readonly string[]): Pick<Confinement, "fromTmp" | "fromRun"> {
  const there = [...new Set(paths)].filter(isAbsolute).flatMap((path) => {
    const real = attempt(() => realpathSync.native(path));
    return real === undefined ? [] : [resolve(path), real];
  });
  const names = new Set(there.flatMap((path) => (path.startsWith("/tmp/") ? path.split("/").slice(2, 3) : [])));
  return {
    fromTmp: new Map([...names].map((name) => [name, attempt(() => readlinkSync(join("/tmp", name)))])),
    fromRun: [...new Set(there.filter((path) => path.startsWith("/run/")))].sort(),
  };
}

/** Such as a `node_modules` that is kept elsewhere. */
function linksIn(tree: string): string[] {
  const entries = attempt(() => readdirSync(tree, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(tree, name));
}

/** A worktree's repository, and those from which a repository borrows objects. */
function gitFoldersOf(dir: string): string[] {
  const dotGit = join(dir, ".git");
  if (!attempt(() => lstatSync(dotGit))) return dirname(dir) === dir ? [] : gitFoldersOf(dirname(dir));
  const gitDir = resolve(dir, linesOf(dotGit)[0]?.replace(/^gitdir: /, "") ?? dotGit);
  const stores = new Set([resolve(gitDir, linesOf(join(gitDir, "commondir"))[0] ?? ".", "objects")]);
  for (const store of stores)
    for (const line of linesOf(join(store, "info/alternates"))) stores.add(resolve(store, line));
  return [gitDir, ...stores];
}

function linesOf(file: string): string[] {
  return (attempt(() => readFileSync(file, "utf8")) ?? "").split(/\r?\n/).filter(Boolean);
}

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
