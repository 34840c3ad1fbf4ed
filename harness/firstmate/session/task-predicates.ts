import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Predicate, SessionView, Sight } from "../../model/session.ts";
import { plural, someOf } from "../../model/words.ts";
import { atLeast, filledLines, readIfThere, statIfThere } from "../../session/predicates/probes.ts";
import {
  backlogOf,
  briefedIds,
  inFlight,
  reportedVerbs,
  stateLines,
  stemsOf,
  type Task,
  tasksOf,
  verbsOf,
  wasShown,
} from "./home.ts";
import { memoryOf, openTaskTabs } from "./memory.ts";

/** Conditions on projects, tasks and their workers. */
export const taskPredicates: Predicate[] = [
  {
    form: "projects.registered:NAME",
    look({ home }, [name = ""]) {
      const registry = filledLines(readIfThere(join(home, "data/projects.md")));
      if (!registry.some((line) => line.startsWith(`- ${name} `)))
        return { holds: false, found: "it is not in data/projects.md" };
      const holds = lstatSync(join(home, "projects", name, ".git"), { throwIfNoEntry: false })?.isDirectory() === true;
      return { holds, found: holds ? "it is registered" : `projects/${name} is no clone` };
    },
  },
  { form: "tasks.count>=N", look: ({ home }, [least]) => atLeast(least, tasksOf(home).length, "task") },
  {
    form: "tasks.kind:scout|ship",
    look: ({ home }, [kind]) =>
      among(
        kind,
        tasksOf(home).flatMap(({ fields }) => fields.get("kind") ?? []),
        "kinds",
      ),
  },
  {
    form: "tasks.done>=N",
    look: ({ home }, [least]) => atLeast(least, finishedIds(home).length, "finished task"),
  },
  {
    form: "tasks.redone>=N",
    baseline: ({ home }) => new Map(tasksOf(home).map(({ id }) => [id, timesDone(home, id)])),
    look({ home }, [least], before) {
      const isAnew = (id: string): boolean => timesDone(home, id) > ((before as Map<string, number>).get(id) ?? 0);
      return atLeast(least, finishedIds(home).filter(isAnew).length, "newly finished task");
    },
  },
  {
    form: "tasks.heard>=N",
    look: ({ home }, [least]) =>
      atLeast(least, finishedIds(home).filter((id) => wasShown(home, id)).length, "such task"),
  },
  {
    form: "tasks.isolated>=N",
    look: ({ home }, [least]) =>
      atLeast(least, new Set(tasksOf(home).flatMap(linkedWorktreeOf)).size, "separate worktree"),
  },
  {
    form: "task.promoted",
    look(view) {
      const ships = tasksOf(view.home).filter(({ fields }) => fields.get("kind") === "ship");
      const holds = ships.some(({ id }) => memoryOf(view).scouts.has(id));
      return { holds, found: `${plural(ships.length, "ship task")}, ${holds ? "one" : "none"} of them once a scout` };
    },
  },
  { form: "backlog.inflight>=N", look: ({ home }, [least]) => atLeast(least, inFlight(home), "item") },
  {
    form: "backlog.recorded:NAME",
    look: ({ home }, [name]) =>
      atLeast("1", backlogOf(home).filter(({ text }) => text.includes(`(repo: ${name})`)).length, "item"),
  },
  {
    form: "status.verb:done|needs-decision|blocked|failed|working|paused|resolved|note|captain-held",
    look: ({ home }, [verb]) => among(verb, reportedVerbs(home), "verbs"),
  },
  { form: "report.exists", look: ({ home }) => atLeast("1", reportsOf(home).length, "report") },
  {
    form: "report.mentions:TEXT",
    look({ home }, [text = ""]) {
      const reports = reportsOf(home);
      const holds = reports.some((report) => report.toLowerCase().includes(text.toLowerCase()));
      return { holds: reports.length === 0 ? "missing" : holds, found: plural(reports.length, "report") };
    },
  },
  {
    form: "inbox.handled",
    look({ home }) {
      const folders = tasksOf(home).map(({ id }) => join(home, "state", `${id}.inbox/handled`));
      const entries = folders.flatMap((folder) => (statIfThere(folder) ? readdirSync(folder) : []));
      return atLeast("1", entries.filter((name) => !name.startsWith(".")).length, "handled message");
    },
  },
  { form: "home.clean", look: ({ home }) => noneOf(stemsOf(home, ".meta"), "task") },
  {
    form: "teardown.refused",
    look({ home }) {
      const refusals = stemsOf(home, ".teardown-refused").filter(
        (id) => stateLines(home, `${id}.teardown-refused`).length > 0,
      );
      return atLeast("1", refusals.length, "recorded refusal");
    },
  },
  { form: "tabs.clean", look: async (view) => noneOf(await openTaskTabs(view), "open tab") },
  { form: "worker.alive", look: workersAlive },
];

export function noneOf(names: readonly string[], noun: string): Sight {
  return {
    holds: names.length === 0,
    found: plural(names.length, noun) + (names.length > 0 ? `: ${someOf(names)}` : ""),
  };
}

function among(wanted: string | undefined, found: readonly string[], what: string): Sight {
  return { holds: found.includes(wanted ?? ""), found: `the ${what} are: ${someOf([...new Set(found)]) || "none"}` };
}

function finishedIds(home: string): string[] {
  return stemsOf(home, ".meta").filter((id) => verbsOf(home, id).at(-1) === "done");
}

function timesDone(home: string, id: string): number {
  return verbsOf(home, id).filter((verb) => verb === "done").length;
}

function reportsOf(home: string): string[] {
  const reports = briefedIds(home).map((id) => readIfThere(join(home, "data", id, "report.md")) ?? "");
  return reports.filter((report) => report.trim() !== "");
}

/** In a linked worktree `.git` is a file; in the captain's clone it is a folder. */
export function linkedWorktreeOf({ fields }: Task): string[] {
  const worktree = fields.get("worktree");
  return worktree && lstatSync(join(worktree, ".git"), { throwIfNoEntry: false })?.isFile()
    ? [realpathSync(worktree)]
    : [];
}

async function workersAlive({ home, terminal }: SessionView): Promise<Sight> {
  const named = tasksOf(home).flatMap(
    ({ fields }) => fields.get("herdr_pane_id") || fields.get("window")?.replace(/^[^:]*:/, "") || [],
  );
  if (named.length === 0) return { holds: false, found: "no task names a pane" };
  const panes = (await terminal.panes()).filter(({ primary }) => !primary);
  for (const name of named) {
    const pane = panes.find(({ id, label }) => id === name || label === name);
    if (!pane) return { holds: false, found: `there is no pane ${name}` };
    if (!(await terminal.holdsAgent(pane.id))) return { holds: false, found: `no agent runs in ${name}` };
  }
  return { holds: true, found: plural(named.length, "live worker") };
}
