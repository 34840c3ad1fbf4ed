// A checkout may be one folder of a repository, and use files from the others.
import { statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { escapePath, globSync } from "tinyglobby";
import { repositoryAbove } from "../git/repository.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { evidenceRoot, isInstalled, isWithin } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import { hasWildcard } from "./file-index.ts";
import type { Use } from "./reading.ts";
import { ANY, STAR } from "./reading.ts";
import { isProgram } from "./scripts.ts";
import { realPathOf } from "./starts.ts";
import { type Text, Values } from "./values.ts";

export interface Seen {
  /** The texts that bash was started on, with their arguments; and those that they may have brought in. */
  started: ReadonlyMap<Text, readonly string[]>;
  texts: Iterable<Text>;
  /** The paths that were started. */
  called: Iterable<string>;
  /** The check's own folder, and the private copies of the checkout. */
  dir: string;
  copies: readonly string[];
  env: Record<string, string>;
  textOf(file: string): Text | undefined;
}

/** The files of the same repository, outside the checkout, that a check started, sourced or named. From the checkout. */
export function neighboursUsed(suite: Suite, seen: Seen): string[] {
  const { checkout } = suite;
  const top = repositoryAbove(checkout)?.top;
  if (top === undefined || top === checkout) return [];
  const ours = [checkout, suite.checksDir, suite.tracesDir, suite.standInsDir, suite.ledgerFile, suite.lockFile];
  const passing = [PACKAGE_ROOT, evidenceRoot(), dirname(seen.dir)].filter((dir) => !isWithin(dir, top) || dir === top);
  const apart = [...ours, ...passing, join(top, ".git")];
  const isNeighbour = (path: string): boolean =>
    isWithin(top, path) && !isInstalled(relative(top, path)) && !apart.some((dir) => isWithin(dir, path));
  const copiedTops = seen.copies.map((copy) => resolve(copy, relative(checkout, top)));
  const inRepository = (path: string): string => {
    const copy = copiedTops.find((one) => isWithin(one, path));
    return copy ? join(top, relative(copy, path)) : path;
  };

  const found = new Set([...seen.called].map((path) => inRepository(realPathOf(path) ?? path)).filter(isNeighbour));
  const texts = new Set(seen.texts);
  const values = new Values(seen.started, seen.env, (value) => value.startsWith(`${top}/`));
  for (const text of texts) values.add(text);
  for (const text of texts) {
    const entered = text.reading.folders.flatMap((word) => values.of(word, text));
    const own = [checkout, ...(text.path ? [dirname(text.path)] : [])];
    const bases = [...own, ...entered.flatMap((folder) => placesOf(folder, own))];
    for (const { word, use } of text.reading.references) {
      const places = values
        .of(word, text)
        .flatMap((value) => placesOf(value, bases))
        .map(inRepository);
      for (const file of places
        .filter(isNeighbour)
        .flatMap((place) => filesAt(place, use, checkout))
        .filter(isNeighbour)) {
        found.add(file);
        const inner = use === "source" || use === "start" || isProgram(file, "") ? seen.textOf(file) : undefined;
        if (inner) values.add(inner);
        if (inner) texts.add(inner);
      }
    }
  }
  return [...found].map((file) => relative(checkout, file)).sort();
}

/** What stands before a `..` and cannot be worked out is taken for one of the folders that the text knows. */
function placesOf(value: string, bases: readonly string[]): string[] {
  const climb = value.indexOf("/../", value.lastIndexOf(ANY, value.lastIndexOf("/../")));
  const path = climb > 0 && value.lastIndexOf(ANY, climb) >= 0 ? value.slice(climb + 1) : value;
  // A name that is all unknown would fit every file.
  if (path === "" || path.startsWith(ANY)) return [];
  return [...new Set(bases.map((base) => resolve(base, path)))];
}

function filesAt(place: string, use: Use, checkout: string): string[] {
  const options = { absolute: true, dot: true, expandDirectories: false, ignore: ["**/node_modules/**", "**/.git/**"] };
  if (hasWildcard(place)) {
    const cwd = dirname(place.split(ANY)[0]?.split(STAR)[0]?.concat("x") ?? place);
    const pieces = relative(cwd, place).replaceAll(ANY, STAR).split(STAR);
    return globSync(pieces.map(escapePath).join("*").replace(/\*+/g, "*"), { ...options, cwd });
  }
  const real = realPathOf(place);
  if (!real || !statSync(real).isDirectory()) return real ? [place] : [];
  return use === "walk" && !isWithin(real, checkout) ? globSync("**", { ...options, cwd: place }) : [];
}
