import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Predicate, Sight } from "../../model/session.ts";
import { containing, filledLines, missing, readIfThere } from "../../session/predicates/probes.ts";
import { briefedIds, stemsOf, tasksOf } from "./home.ts";
import { linkedWorktreeOf, noneOf } from "./task-predicates.ts";

/** A line of `data/secondmates.md` for a home on this machine. A remote one starts its fields with `host:`. */
const LOCAL_ROUTE = /^- (\S+) - .+ \(home:\s*([^;)]+);\s*scope:/;

/** Conditions on the folders outside the home that its records name: workers' copies and second mates' homes. */
export const outsidePredicates: Predicate[] = [
  {
    form: "worktree.contains:PATH:TEXT",
    look({ home }, [path = "", wanted]) {
      const worktrees = tasksOf(home).flatMap(linkedWorktreeOf);
      const texts = worktrees.flatMap((worktree) => readIfThere(join(worktree, path)) ?? []);
      const sights = texts.map((text) => containing(text, wanted));
      return sights.find(({ holds }) => holds) ?? sights[0] ?? missing(`${path} in a task's worktree`);
    },
  },
  {
    form: "secondmate.contains:NAME:PATH:TEXT",
    look: inSecondmate((home, [path = "", wanted]) => {
      const text = readIfThere(join(home, path));
      return text === undefined ? missing(`${path} in its home`) : containing(text, wanted);
    }),
  },
  {
    form: "secondmate.idle:NAME",
    look: inSecondmate((home) => {
      // A task that is over has still left its brief.
      const briefed = briefedIds(home).filter((id) => existsSync(join(home, "data", id, "brief.md")));
      return noneOf([...new Set([...stemsOf(home, ".meta"), ...briefed])], "task");
    }),
  },
];

function inSecondmate(look: (home: string, args: string[]) => Sight): Predicate["look"] {
  return ({ home }, [name, ...args]) => {
    const routes = filledLines(readIfThere(join(home, "data/secondmates.md"))).map((line) => LOCAL_ROUTE.exec(line));
    const own = routes.find((route) => route?.[1] === name)?.[2];
    return own === undefined ? missing(`local second mate named ${name}`) : look(own, args);
  };
}
