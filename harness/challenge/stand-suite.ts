// Today's suite stands in every private copy, so that a check that finds code by a relative path finds that copy's.
import { rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { commitInCopy } from "../git/copy.ts";
import { CONFIG_FILE, isInstalled, isWithin } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import { findScripts } from "../suite/entry-points.ts";
import { realPathOf } from "../usage/starts.ts";
import { carry, walk } from "./carry.ts";
import type { IgnoredFiles } from "./ignored.ts";

/** Data files that count as part of the suite, by their paths below `from`. */
export interface Fixtures {
  from: string;
  paths: readonly string[];
}

/** Whether the suite is part of what a private copy of `top` copies. */
export function standsInCopy({ dir }: Suite, top: string): boolean {
  return isWithin(top, dir) && !isInstalled(relative(top, dir));
}

/** The suite's files and folders, from `top`: its whole folder, unless that holds the product too. */
export function suitePlaces(suite: Suite, top: string): string[] {
  if (!standsInCopy(suite, top)) return [];
  const { checkout, dir, configDir, config } = suite;
  const ofCommands = Object.values(config.commands).flatMap((argv) => argv.filter((word) => /[./]/.test(word)));
  const code = [".", ...findScripts(suite).values(), ...ofCommands.map((word) => word.replace("${VERIFY_ROOT}", "."))];
  const holdsProduct = code.some((path) => isWithin(dir, resolve(checkout, path)));
  const own = [
    suite.ledgerFile,
    suite.lockFile,
    suite.featuresDir,
    suite.checksDir,
    suite.tracesDir,
    suite.standInsDir,
  ];
  const settings = [CONFIG_FILE, config.profile ?? CONFIG_FILE].map((name) => resolve(configDir, name));
  const places = [...(holdsProduct ? [] : [dir]), ...own, ...settings].filter((place) => isWithin(top, place));
  return [...new Set(places)]
    .filter((place) => !places.some((other) => other !== place && isWithin(other, place)))
    .map((place) => relative(top, place));
}

/** Puts today's suite and its `fixtures` in a copy, and returns the suite as it stands there. */
export async function standSuite(
  suite: Suite,
  { top, names }: IgnoredFiles,
  copy: string,
  fixtures: Fixtures = { from: top, paths: [] },
): Promise<Suite> {
  const moved = (path: string): string => (isWithin(top, path) ? join(copy, relative(top, path)) : path);
  const places = [{ from: top, paths: suitePlaces(suite, top) }, fixtures].flatMap(({ from, paths }) =>
    paths.map((place) => ({ from, place })),
  );
  const ignored = new Set(names);
  for (const { from, place } of places) {
    // Only in a real folder of the copy: at another commit it may be a link that leads out.
    const folder = join(copy, dirname(place));
    if (realPathOf(folder) === folder) rmSync(join(copy, place), { recursive: true, force: true });
    const skips = (path: string): boolean => basename(path) === ".git" || (path !== place && ignored.has(path));
    carry(from, copy, walk(from, place, skips), { isAged: false });
  }
  if (places.length > 0) await commitInCopy(copy, ".", "Today's checks", { onlyIfChanged: true });
  if (!standsInCopy(suite, top)) return { ...suite, checkout: moved(suite.checkout) };
  const keys = ["checkout", "configDir", "dir", "ledgerFile", "lockFile"] as const;
  const folders = ["featuresDir", "checksDir", "tracesDir", "standInsDir"] as const;
  return {
    ...suite,
    ...Object.fromEntries([...keys, ...folders].map((key) => [key, moved(suite[key])])),
    features: suite.features.map((feature) => ({ ...feature, file: moved(feature.file) })),
  };
}
