import { join } from "node:path";
import type { Predicate, SessionView } from "../../model/session.ts";
import { someOf } from "../../model/words.ts";
import { atLeast, filledLines, missing, outputOf, statIfThere } from "../../session/predicates/probes.ts";
import { tasksOf } from "./home.ts";
import { memoryOf } from "./memory.ts";
import { noneOf } from "./task-predicates.ts";

/** Conditions on the files of the captain's clone and of the tasks' worktrees. */
export const copyPredicates: Predicate[] = [
  {
    form: "project.untouched:NAME",
    role: "project",
    async look(view, [name = ""]) {
      const copy = await lookAtCopy(view, join(view.home, "projects", name));
      if (!copy) return missing(`repository at projects/${name}`);
      const holds = copy.branch === "main" && copy.commit === view.project?.seed && copy.changes.length === 0;
      return {
        holds,
        found: `it is on ${copy.branch} at ${copy.commit}, with changes: ${someOf(copy.changes) || "none"}`,
      };
    },
  },
  {
    form: "tasks.uncommitted>=N",
    async look(view, [least]) {
      const folders = tasksOf(view.home).flatMap(({ fields }) => fields.get("worktree") || []);
      const copies = await Promise.all(folders.map((folder) => lookAtCopy(view, folder)));
      return atLeast(least, copies.filter((copy) => copy && copy.changes.length > 0).length, "such task");
    },
  },
  {
    // The pool keeps a worktree for the next task, so one that is on no branch and has no change counts as thrown away.
    form: "worktrees.released",
    async look(view) {
      const { worktrees } = memoryOf(view);
      if (worktrees.size === 0) return missing("task that had a worktree");
      const kept = [];
      for (const folder of worktrees) {
        const copy = await lookAtCopy(view, folder);
        if (copy && (copy.branch !== "(detached)" || copy.changes.length > 0)) kept.push(folder);
      }
      return noneOf(kept, "kept worktree");
    },
  },
];

interface Copy {
  branch?: string;
  commit?: string;
  changes: string[];
}

async function lookAtCopy(view: SessionView, folder: string): Promise<Copy | undefined> {
  // Without its own .git, git would climb to the repository that the home is.
  if (!statIfThere(join(folder, ".git"))) return undefined;
  // A plain status takes the index's lock, which could fail the agent's own commit.
  const status = ["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=normal"];
  const lines = filledLines(await outputOf(view, ["git", "-C", folder, ...status]));
  const header = (name: string): string | undefined =>
    lines.find((line) => line.startsWith(`# ${name} `))?.split(" ")[2];
  const changes = lines.filter((line) => /^[12u?] /.test(line)).map((line) => line.slice(line.lastIndexOf(" ") + 1));
  return { branch: header("branch.head"), commit: header("branch.oid"), changes };
}
