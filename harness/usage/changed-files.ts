import { statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { escapePath, globSync } from "tinyglobby";
import type { Files } from "../git/tree.ts";
import { differences, hashFile } from "../git/tree.ts";
import type { Inputs } from "../model/inputs.ts";
import { lazily } from "../model/once.ts";
import { evidenceRoot } from "../model/paths.ts";
import { Refusal } from "../model/refusal.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { isAmong } from "../suite/code.ts";
import { globFault } from "../suite/globs.ts";
import { patternMatcher } from "./file-index.ts";
import { Mentions } from "./mentions.ts";
import { realPathOf } from "./starts.ts";
import { usersOf } from "./used.ts";

/**
 * The files that a check's `uses` matches, whatever git or the config ignores. A folder stands for all in it. Our own
 * evidence and `outputs` are left out, and so are git's own files unless a glob spells `.git`.
 */
export function filesMatching({ checkout }: Suite, uses: readonly string[], outputs: readonly string[] = []): Files {
  if (uses.length === 0) return new Map();
  // A name is taken as it is written too, since it may hold a character that a glob reads otherwise.
  const patterns = uses.flatMap((written) => {
    const limit = globFault(written);
    if (limit) throw new Refusal(`uses ${written.slice(0, 80)}: expected a glob within the limit of ${limit}`);
    const glob = written.replace(/^(!?)\$\{?VERIFY_ROOT\}?\//, "$1");
    // A leading slash may be the checkout's, as in .gitignore.
    const readings = glob.startsWith("/") ? [glob, `.${glob}`] : [glob];
    return glob.startsWith("!") ? glob : readings.flatMap((one) => [one, escapePath(one)]);
  });
  const ofGit = patterns.filter((glob) => /^(?!!)(.*\/)?\.git\//.test(glob));
  const options = { cwd: checkout, dot: true, onlyFiles: false };
  const paths = [...globSync(patterns, { ...options, ignore: ["**/.git/**"] }), ...globSync(ofGit, options)];
  const apart = [relative(checkout, realPathOf(evidenceRoot()) ?? evidenceRoot()), ...outputs];
  // A folder with something in it is told by that.
  const parents = new Set(paths.map((path) => `${dirname(path)}/`));
  return hashesOf(
    checkout,
    paths.filter((path) => !isAmong(apart, path.replace(/\/$/, "")) && !parents.has(path)),
  );
}

/** Of what each path leads to, with all its permissions. One that leads nowhere is left out. */
export function hashesOf(checkout: string, paths: readonly string[]): Files {
  const files: Files = new Map();
  for (const path of paths.toSorted()) {
    const file = realPathOf(resolve(checkout, path)) ?? "";
    const hash = path.endsWith("/") ? "folder" : hashFile(file);
    const stat = statSync(file, { throwIfNoEntry: false });
    if (hash && stat) files.set(path, `${hash} ${(stat.mode & 0o777).toString(8)}`);
  }
  return files;
}

/** Compares two surveys once, and returns a function that gives the changed files among one result's inputs. */
export function changedInputs(
  suite: Suite,
  then: Survey,
  now: Survey,
  isOutput: (path: string) => boolean,
): (result: FeatureResult) => string[] {
  const changed = differences(then.checkout, now.checkout).filter((path) => !isOutput(path));
  // A build is not observed, and may read any script.
  const isScript = (path: string): boolean =>
    suite.config.build === undefined &&
    [then, now].every((survey) => survey.watched.has(path) || !survey.checkout.has(path));
  const survey = { ...now, watched: new Set(changed.filter(isScript)) };
  const usedBy = usersOf(suite, survey, { checkout: changed, suite: differences(then.suite, now.suite) });
  const beyond = differences(then.beyond, now.beyond).filter((path) => !isOutput(path));

  // What a feature would have run or read, had the script been there and executable.
  const modeOf = (files: Files, path: string): string | undefined => files.get(path)?.slice(0, 6);
  const everyScript = usedBy({ name: "", check: "", grade: "drive" }).checkout.filter(isScript);
  const reshaped = everyScript.filter((path) => modeOf(then.checkout, path) !== modeOf(now.checkout, path));
  const folders = new Set([...then.watched].map((path) => dirname(path)));
  const inNewFolder = reshaped.filter((path) => !folders.has(dirname(path)));
  const namedBy = patternMatcher(reshaped, suite.checkout);
  const added = reshaped.filter((path) => now.checkout.has(path));
  // A script that is gone is still known by its name.
  const mentions = lazily(
    () =>
      new Mentions(suite, {
        ...now,
        checkout: new Map([...then.checkout, ...now.checkout]),
        watched: new Set([...then.watched, ...now.watched]),
      }),
  );

  return (result) => {
    const { checkout, suite: own } = usedBy(result);
    const { globs = [], names = [], needs = [] } = result.inputs ?? {};
    const wanted = namedBy([...globs, ...names, ...needs.filter((need) => need.includes("/"))]);
    const seen = [...own, ...checkout, ...wanted, ...inNewFolder, ...beyond];
    if (seen.length > 0 || everyScript.length === 0) return [...new Set(seen)];
    return [
      ...new Set([...mentions().throughOtherFiles(result, everyScript), ...mentions().newlyFound(result, added)]),
    ];
  };
}

/** The files among a result's own `inputs.files` that have changed, and those that its `uses` now matches too. */
export function changedExtras(suite: Suite, { uses, files }: Inputs, outputs: readonly string[]): string[] {
  const now = new Map([...hashesOf(suite.checkout, Object.keys(files)), ...filesMatching(suite, uses)]);
  return differences(new Map(Object.entries(files)), now).filter((path) => !isAmong(outputs, path));
}
