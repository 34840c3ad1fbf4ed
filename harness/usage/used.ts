import { basename, dirname, join, relative } from "node:path";
import type { Files } from "../git/tree.ts";
import { CONFIG_FILE, isWithin, snapshotsOf } from "../model/paths.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { broughtBy, ignoredBy, isAmong } from "../suite/code.ts";

export type User = Pick<FeatureResult, "name" | "check" | "grade" | "ran">;

/** Paths of the checkout, and paths from the config's folder. */
export interface Paths {
  checkout: string[];
  suite: string[];
}

/**
 * Sorts paths once by who uses them, and returns a function that gives one feature's: the scripts that it ran and every
 * file whose use cannot be told, less `ignore` and other features' files.
 */
export function usersOf(suite: Suite, survey: Survey, paths: Paths): (feature: User) => Paths {
  const [isIgnored, isSuites] = [ignoredBy(suite), suitePathsIn(suite, survey)];
  const descriptions = `${placeIn(suite, survey, suite.featuresDir)}/`;
  const isDescription = (path: string): boolean => path.startsWith(descriptions) && path.endsWith(".md");
  const code = new Set(paths.checkout.filter((path) => !isSuites(path) && !isIgnored(path)));
  const scripts = [...code].filter((path) => survey.watched.has(path));
  const unwatched = [...code].filter((path) => !survey.watched.has(path) && !isDescription(path));

  const checks = `${relative(suite.configDir, suite.checksDir)}/`;
  const traces = `${relative(suite.configDir, suite.tracesDir)}/`;
  const inSuite = new Set(paths.suite);
  const shared = paths.suite.filter((path) => !isOneFeatures(suite, path));
  const folders = new Set(suite.features.map(({ file }) => relative(suite.checksDir, snapshotsOf(file))));
  const isSnapshot = (path: string): boolean =>
    path.startsWith(checks) && folders.has(dirname(path.slice(checks.length)));
  const snapshots = shared.filter(isSnapshot);
  const ofChecks = shared.filter((path) => path.startsWith(checks) && !isSnapshot(path));
  const ofRehearsals = shared.filter((path) => path.startsWith(traces));
  const ofAll = shared.filter((path) => !path.startsWith(checks) && !path.startsWith(traces));

  const byName = new Map(suite.features.map((feature) => [feature.name, feature]));

  return ({ name, check, grade, ran }) => {
    // A setup may take in what lies beside it.
    const brought = broughtBy(suite, byName.get(name) ?? {});
    const isBrought = (path: string): boolean =>
      isAmong(brought, path) || (path.startsWith(traces) && !path.startsWith(`${traces}rehearsals/`));
    const own = [
      check,
      ...(grade === "rehearsal"
        ? [`${traces}rehearsals/${basename(check).replace(/(\.verify)?\.\w+$/, "")}.json`]
        : []),
    ];
    return {
      checkout: [
        ...unwatched,
        ...[...(ran ?? scripts), `${descriptions}${name}.md`].filter((path) => code.has(path)),
      ].sort(),
      suite: [
        ...ofAll,
        ...own.filter((path) => inSuite.has(path)),
        ...(check.startsWith(checks) || check.endsWith(".md") ? ofChecks : []),
        ...snapshots.filter((path) => dirname(path) === snapshotsOf(check)),
        ...(grade === "rehearsal" ? ofRehearsals : []),
        ...(brought.length > 0 ? [...ofChecks, ...(grade === "rehearsal" ? [] : ofRehearsals)].filter(isBrought) : []),
      ].sort(),
    };
  };
}

/** What a feature's result rests on, each file with its hash. */
export function filesUsed(suite: Suite, survey: Survey, feature: User): { checkout: Files; suite: Files } {
  const used = usersOf(suite, survey, { checkout: [...survey.checkout.keys()], suite: [...survey.suite.keys()] })(
    feature,
  );
  const withHashes = (paths: string[], files: Files): Files =>
    new Map(paths.map((path) => [path, files.get(path) ?? ""]));
  return {
    checkout: withHashes([...new Set(used.checkout)], survey.checkout),
    suite: withHashes(used.suite, survey.suite),
  };
}

/** Whether a path from the config's folder is a check or a rehearsal, which only its own feature uses. */
export function isOneFeatures(suite: Suite, path: string): boolean {
  const folder = dirname(join(suite.configDir, path));
  const isCheck = suite.checkKinds.some((kind) => folder === suite[kind.folder] && path.endsWith(kind.ending));
  return isCheck || (folder === join(suite.tracesDir, "rehearsals") && path.endsWith(".json"));
}

/** Tells the checkout's paths that are the suite's checks, traces, stand-ins, ledger, lock and config. */
export function suitePathsIn(suite: Suite, survey: Survey): (path: string) => boolean {
  const { checksDir, tracesDir, standInsDir, ledgerFile, lockFile, configDir } = suite;
  const places = [checksDir, tracesDir, standInsDir, ledgerFile, lockFile, join(configDir, CONFIG_FILE)].flatMap(
    (place) => placeIn(suite, survey, place) ?? [],
  );
  return (path) => isAmong(places, path);
}

/** A checkout that is driven by a suite from elsewhere may hold its own copy of that suite. */
function placeIn({ checkout, configDir }: Suite, survey: Survey, place: string): string | undefined {
  if (isWithin(checkout, place)) return relative(checkout, place);
  return survey.checkout.has(CONFIG_FILE) ? relative(configDir, place) : undefined;
}
