import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { findRepository, readStatus, type Status } from "../git/repository.ts";
import { type Files, fingerprint, hashFile, hashFolder, readTree, type Tree } from "../git/tree.ts";
import { CONFIG_FILE, evidenceRoot, isInstalled, isWithin } from "../model/paths.ts";
import type { Code, RunResult } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";

/** The checkout's tree, less what is not code: the ledger, the lock, evidence and a run's own reports. */
export async function readCheckout(suite: Suite, outputs: readonly string[] = []): Promise<Tree> {
  const tree = await readTree(suite.checkout);
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  const inCheckout = (path: string): string => relative(suite.checkout, path);
  const apart = [suite.ledgerFile, suite.lockFile, real(evidenceRoot())].map(inCheckout).concat(outputs);
  const scratch = join(inCheckout(real(tmpdir())), "verify-");
  const isCode = (path: string): boolean =>
    !isAmong(apart, path) && !(path.startsWith(scratch) && /^\w{6}\//.test(path.slice(scratch.length)));
  const files = new Map([...unbuiltCommands(suite), ...tree.files].filter(([path]) => isCode(path)));
  return { ...tree, uncommitted: tree.uncommitted.filter(isCode), files };
}

/** What a command runs is code even where git ignores it, unless the build makes it anew for each run. */
function unbuiltCommands({ checkout, config }: Suite): [string, string][] {
  const words = config.build === undefined ? Object.values(config.commands).flat() : [];
  return words.flatMap((word) => {
    const file = resolve(checkout, word.replace("${VERIFY_ROOT}", "."));
    const hash = isWithin(checkout, file) && !existsSync(`${file}/`) && hashFile(file);
    return hash ? [[relative(checkout, file), hash]] : [];
  });
}

/** Tells the files whose change stales no proof and selects no feature. */
export function ignoredBy(suite: Suite): (path: string) => boolean {
  const { ignore } = suite.config;
  const [wanted, excepted] = [
    ignore.filter((glob) => !glob.startsWith("!")),
    ignore.filter((glob) => glob.startsWith("!")),
  ];
  return wanted.length === 0
    ? () => false
    : picomatch(wanted, { dot: true, ignore: excepted.map((glob) => glob.slice(1)) });
}

export function describeCheckout(suite: Suite, { root, commit, branch, uncommitted, files }: Tree): Code {
  const isIgnored = ignoredBy(suite);
  return {
    root,
    commit,
    branch,
    uncommitted,
    fingerprint: fingerprint(new Map([...files].filter(([path]) => !isIgnored(path)))),
  };
}

/** The files that decide what the checks do, relative to the config's folder. */
export function suiteFiles(suite: Suite): Files {
  const files: Files = new Map();
  for (const dir of [suite.checksDir, suite.tracesDir, suite.standInsDir])
    hashFolder(dir, `${relative(suite.configDir, dir)}/`, files);
  for (const path of suite.features.flatMap((feature) => broughtBy(suite, feature))) {
    const hash = hashFile(resolve(suite.configDir, path));
    if (hash) files.set(path, hash);
    else hashFolder(resolve(suite.configDir, path), `${path}/`, files);
  }
  for (const name of [CONFIG_FILE, suite.config.profile ?? CONFIG_FILE]) {
    const hash = hashFile(resolve(suite.configDir, name));
    if (hash) files.set(name, hash);
  }
  return files;
}

export async function describeSuite(suite: Suite, checkout: Tree, files: Files = suiteFiles(suite)): Promise<Code> {
  const { commit, branch, uncommitted } =
    suite.configDir === checkout.root ? checkout : await statusApart(suite.configDir);
  const isOurs = (path: string): boolean =>
    files.has(path) ||
    [suite.checksDir, suite.tracesDir, suite.standInsDir].some((dir) => isWithin(dir, join(suite.configDir, path)));
  return {
    root: suite.configDir,
    commit,
    branch,
    uncommitted: uncommitted.filter(isOurs),
    fingerprint: fingerprint(files),
  };
}

/** What has changed since a run, taken as a whole, if anything has. */
export async function changedSince(suite: Suite, run: RunResult): Promise<"the checkout" | "the suite" | undefined> {
  return codeChangeIn(suite, run, await readCheckout(suite), suiteFiles(suite));
}

export function codeChangeIn(
  suite: Suite,
  run: RunResult,
  tree: Tree,
  own: Files,
): "the checkout" | "the suite" | undefined {
  const isIgnored = ignoredBy(suite);
  // What changed under the run may have been put back since, and then the run drove other code.
  if (!run.changedByRun.every((path) => isIgnored(path))) return "the checkout";
  const files = new Map([...tree.files].filter(([path]) => !isAmong(run.outputs, path)));
  if (describeCheckout(suite, { ...tree, files }).fingerprint !== run.checkout.fingerprint) return "the checkout";
  return fingerprint(own) === run.suite.fingerprint ? undefined : "the suite";
}

/** Whether a relative path is one of `places`, or lies below one. */
export function isAmong(places: readonly string[], path: string): boolean {
  return places.some((place) => path === place || path.startsWith(`${place}/`));
}

// The repository around an installed package is its user's, and says nothing of the suite.
async function statusApart(dir: string): Promise<Status> {
  const repository = isInstalled(dir) ? undefined : await findRepository(dir);
  return repository ? readStatus(dir, repository) : { uncommitted: [] };
}

/** A trace's workspace and setup, from the config's folder. */
export function broughtBy({ dir, configDir }: Suite, { brings = [] }: Pick<Feature, "brings">): string[] {
  return brings.map((path) => relative(configDir, resolve(dir, path)));
}
