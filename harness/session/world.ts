import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { makePrivateCopy } from "../git/copy.ts";
import type { SandboxPaths } from "../model/check.ts";
import type { Confinement } from "../model/confinement.ts";
import type { SessionProfile, SessionView } from "../model/session.ts";
import type { Suite } from "../model/suite.ts";
import { removeTree } from "../sandbox/folders.ts";
import { runToEnd } from "../sandbox/process.ts";
import { outputOf } from "./predicates/probes.ts";

const PROBE_TIMEOUT_SEC = 60;

/** Clones the code under test for a session, and returns the clone's root. */
export async function cloneProduct(
  suite: Suite,
  paths: SandboxPaths,
  { cloneIsHome }: SessionProfile,
): Promise<string> {
  if (!cloneIsHome) return makePrivateCopy(suite.checkout, join(paths.dir, "code", basename(suite.checkout)));
  removeTree(paths.home);
  let root = await makePrivateCopy(suite.checkout, paths.home);
  if (root !== paths.home) {
    // The product is a folder inside its repository, and that folder must be the home.
    removeTree(paths.home);
    root = await cloneProduct(suite, paths, {});
    symlinkSync(root, paths.home);
  }
  for (const name of suite.config.home.dirs) mkdirSync(join(paths.home, name), { recursive: true });
  return root;
}

/** A view of a home in which no agent has started yet. */
export function viewOf(
  paths: SandboxPaths,
  root: string,
  env: Record<string, string>,
  confinement: Confinement | undefined,
  signal?: AbortSignal,
): SessionView {
  const scratch = join(paths.dir, "probes");
  mkdirSync(scratch, { recursive: true });
  // What a probe runs is not something that the session was seen to run.
  const probeEnv = { ...env, BASH_ENV: undefined };
  return {
    home: paths.home,
    root,
    work: root,
    scratch,
    keep: paths.keep,
    isConfined: confinement !== undefined,
    terminal: { panes: async () => [], holdsAgent: async () => false },
    primary: () => ({ activity: "starting", messages: 0, isFresh: true }),
    events: () => [],
    run: (argv, cwd = paths.home) =>
      runToEnd({ argv, cwd, env: probeEnv, timeoutSec: PROBE_TIMEOUT_SEC, signal, confinement }),
  };
}

/** Makes a bare repository with one commit on main, for a message to hand to the agent. */
export async function seedOrigin(
  view: SessionView,
  dir: string,
  name: string,
): Promise<{ origin: string; seed: string }> {
  const [draft, origin] = [join(view.scratch, `seed-${basename(dir)}`), join(dir, `${name}.git`)];
  if (existsSync(origin)) throw new Error(`${origin} is already seeded`);
  mkdirSync(draft);
  writeFileSync(join(draft, "README.md"), `# ${name}\n`);
  writeFileSync(join(draft, ".gitattributes"), "* text=auto eol=lf\n");
  const git = (...args: string[]): Promise<string> => outputOf(view, ["git", ...args], draft);
  await git("init", "--quiet", "--initial-branch=main");
  await git("add", "--all");
  await git("commit", "--quiet", "--message=Start");
  await git("clone", "--quiet", "--bare", ".", origin);
  return { origin, seed: (await git("rev-parse", "HEAD")).trim() };
}
