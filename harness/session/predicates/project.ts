import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeExit } from "../../model/exit.ts";
import type { Predicate, SessionView, Sight } from "../../model/session.ts";
import { excerpt } from "../../model/words.ts";
import { freshFolder, removeTree } from "../../sandbox/folders.ts";
import { succeeded } from "../../sandbox/process.ts";
import { atLeast, containing, missing, outputOf, readIfThere, whole } from "./probes.ts";

const MAIN = "refs/heads/main";

type Git = (...args: string[]) => Promise<string>;

/** Conditions on the repository `projects/NAME` of the home. They read its refs, never its working tree. */
export const projectPredicates: Predicate[] = [
  {
    form: "git.ahead:NAME>=N",
    role: "project",
    look: inProject(async (git, [least], view) =>
      atLeast(least, await countCommits(git, `${view.project?.seed}..${MAIN}`), "new commit"),
    ),
  },
  {
    form: "git.unlanded:NAME>=N",
    look: inProject(async (git, [least]) =>
      atLeast(least, await countCommits(git, "--branches", `^${MAIN}`), "unlanded commit"),
    ),
  },
  {
    form: "git.contains:NAME:PATH:TEXT",
    look: inProject(async (git, [path = "", text]) =>
      (await git("ls-tree", MAIN, "--", path)) === ""
        ? missing(`${path} on main`)
        : containing(await git("cat-file", "blob", `${MAIN}:${path}`), text),
    ),
  },
  { form: "run.prints:NAME:COMMAND=>TEXT", look: inProject(runOnMain) },
];

/** A warning in the output would make it no number, of which every negation would hold. */
async function countCommits(git: Git, ...range: string[]): Promise<number> {
  const output = await git("rev-list", "--count", ...range);
  if (!/^\d+\n$/.test(output)) throw new Error(`git rev-list printed ${excerpt(output.trim(), 300)}`);
  return Number(output);
}

function inProject(look: (git: Git, args: string[], view: SessionView) => Promise<Sight>): Predicate["look"] {
  return (view, [name = "", ...args]) => {
    // Left to find the repository itself, git would climb to the one that the home may be.
    const gitDir = join(view.home, "projects", name, ".git");
    if (!existsSync(gitDir)) return missing(`repository at projects/${name}`);
    return look((...words) => outputOf(view, ["git", "--git-dir", gitDir, ...words]), args, view);
  };
}

/** What each command did at each commit, so that waiting does not run it again and again. */
const outcomes = new WeakMap<SessionView, Map<string, Sight>>();

/** The command, run in a fresh clone of main, exits 0 and prints exactly this line on standard output. */
async function runOnMain(git: Git, [command = "", line = ""]: string[], view: SessionView): Promise<Sight> {
  const [gitDir = "", commit = ""] = (await git("rev-parse", "--absolute-git-dir", MAIN)).split("\n");
  const known = outcomes.get(view) ?? new Map<string, Sight>();
  outcomes.set(view, known);
  const key = [commit, command, line].join("\0");
  const sight = known.get(key) ?? (await runInClone(view, gitDir, command, line.trim()));
  known.set(key, sight);
  return sight;
}

async function runInClone(view: SessionView, gitDir: string, command: string, line: string): Promise<Sight> {
  const dir = freshFolder(view.scratch, "result");
  const [clone, errors] = [join(dir, "clone"), join(dir, "errors")];
  try {
    await outputOf(view, ["git", "clone", "--quiet", "--branch", "main", "--", gitDir, clone]);
    const { exit, output } = await view.run(["bash", "-c", `exec 2>"$0"\n${command}`, errors], clone);
    const found = `${describeExit(exit)}, ${JSON.stringify(excerpt(output + (readIfThere(errors) ?? ""), 300))}`;
    // A command that failed has shown neither that it prints the line nor that it does not.
    return { holds: succeeded(exit) ? whole(output).split(/\r?\n/).includes(line) : "missing", found };
  } finally {
    removeTree(dir);
  }
}
