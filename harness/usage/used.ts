import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { differences, type Files } from "../git/tree.ts";
import { CONFIG_FILE, isWithin } from "../model/paths.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { ignoredBy } from "../suite/code.ts";
import { readScript } from "./script-text.ts";

export type User = Pick<FeatureResult, "name" | "check" | "grade" | "ran">;

/** What a feature's result rests on. */
export interface Used {
  checkout: Files;
  /** The check, the config and what the checks share, relative to the config's folder. */
  suite: Files;
}

/** The scripts that a feature ran and every file whose use cannot be told, less `ignore` and other features' files. */
export function filesUsed(suite: Suite, survey: Survey, feature: User): Used {
  const [isIgnored, isSuites] = [ignoredBy(suite), suitePathsIn(suite, survey)];
  const ran = new Set(feature.ran ?? survey.watched);
  const descriptions = placeIn(suite, survey, suite.featuresDir);
  const isOthers = (path: string): boolean =>
    path.startsWith(`${descriptions}/`) && path.endsWith(".md") && path !== `${descriptions}/${feature.name}.md`;
  const isUsed = (path: string): boolean =>
    (ran.has(path) || !survey.watched.has(path)) && !isSuites(path) && !isOthers(path) && !isIgnored(path);
  const isShared = sharedWith(suite, feature);
  return {
    checkout: new Map([...survey.checkout].filter(([path]) => isUsed(path))),
    suite: new Map([...survey.suite].filter(([path]) => path === feature.check || isShared(path))),
  };
}

/** The used files that have since changed or gone; and apart, the files that would now be used and were not. */
export function changesTo(
  used: Used,
  suite: Suite,
  now: Survey,
  feature: User,
): { changed: string[]; added: string[] } {
  const isIgnored = ignoredBy(suite);
  const ran = feature.ran && [...feature.ran, ...gathered(suite, now, feature.ran)];
  const present = filesUsed(suite, now, { ...feature, ran });
  const changed = [...used.checkout].flatMap(([path, hash]) =>
    now.checkout.get(path) === hash || isIgnored(path) ? [] : path,
  );
  return {
    changed: [...differences(used.suite, present.suite), ...changed],
    added: [...present.checkout.keys()].filter((path) => !used.checkout.has(path)),
  };
}

const globsOf = new Map<string, RegExp[]>();

/** A script that takes in a whole folder, as with `for file in lib/*.sh`, also takes in what is added to it. */
function gathered({ checkout }: Suite, now: Survey, ran: readonly string[]): string[] {
  const globs = ran
    .filter((path) => now.watched.has(path))
    .flatMap((path) => {
      const hash = now.checkout.get(path) ?? "";
      if (!globsOf.has(hash)) {
        const lines = readFileSync(join(checkout, path), "utf8").match(/^.*\bfor \w+ in .*\*.*/gm) ?? [];
        globsOf.set(hash, readScript(lines.join("\n"), { shell: true }).loops);
      }
      return globsOf.get(hash) ?? [];
    });
  const takenIn = globs.filter((glob) => ran.some((path) => glob.test(`/${path}`)));
  return [...now.watched].filter((path) => takenIn.some((glob) => glob.test(`/${path}`)));
}

/** Tells the checkout's paths that are the suite's checks, traces, stand-ins, ledger, lock and config. */
export function suitePathsIn(suite: Suite, survey: Survey): (path: string) => boolean {
  const { checksDir, tracesDir, standInsDir, ledgerFile, lockFile, configDir } = suite;
  const places = [checksDir, tracesDir, standInsDir, ledgerFile, lockFile, join(configDir, CONFIG_FILE)].flatMap(
    (place) => placeIn(suite, survey, place) ?? [],
  );
  return (path) => places.some((place) => path === place || path.startsWith(`${place}/`));
}

/** A checkout that is driven by a suite from elsewhere may hold its own copy of that suite. */
function placeIn({ checkout, configDir }: Suite, survey: Survey, place: string): string | undefined {
  if (isWithin(checkout, place)) return relative(checkout, place);
  return survey.checkout.has(CONFIG_FILE) ? relative(configDir, place) : undefined;
}

function sharedWith(suite: Suite, { name, check, grade }: User): (path: string) => boolean {
  const [checks, traces] = [suite.checksDir, suite.tracesDir].map((dir) => `${relative(suite.configDir, dir)}/`) as [
    string,
    string,
  ];
  return (path) => {
    if (path.startsWith(checks)) return check.startsWith(checks) && !/\.verify\.(sh|ts)$/.test(path);
    if (!path.startsWith(traces)) return true;
    const isOthers =
      /^(?:rehearsals\/)?[^/]+\.json$/.test(path.slice(traces.length)) && !path.endsWith(`/${name}.json`);
    return grade === "rehearsal" && !isOthers;
  };
}
