import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Predicate, SessionProfile } from "../../model/session.ts";
import { atLeast, containing, filledLines, missing, readIfThere, statIfThere } from "./probes.ts";
import { projectPredicates } from "./project.ts";
import { remotePredicates } from "./remote.ts";
import { scriptRan } from "./scripts.ts";

const homePredicates: Predicate[] = [
  {
    form: "file.exists:PATH",
    look({ home }, [path = ""]) {
      if (!existsSync(home)) throw new Error("the home is gone");
      const holds = statIfThere(join(home, path)) !== undefined;
      return { holds, found: holds ? "it is there" : "it is not there" };
    },
  },
  {
    form: "file.contains:PATH:TEXT",
    look({ home }, [path = "", wanted]) {
      const text = readIfThere(join(home, path));
      return text === undefined ? missing(path) : containing(text, wanted);
    },
  },
  {
    form: "file.lines:PATH>=N",
    look({ home }, [path = "", least]) {
      const text = readIfThere(join(home, path));
      return text === undefined ? missing(path) : atLeast(least, filledLines(text).length, "line");
    },
  },
];

const turnEnded: Predicate = {
  form: "turn.ended",
  role: "timing",
  baseline: (view) => view.primary().messages,
  look(view, _, before) {
    const { activity, messages } = view.primary();
    return { holds: messages > Number(before) && activity === "resting", found: `the primary is ${activity}` };
  },
};

/** Every condition that a step may use. A profile's own come first, so that it can redefine one. */
export function catalogOf(profile: SessionProfile): Predicate[] {
  return [
    ...(profile.predicates ?? []),
    ...homePredicates,
    ...projectPredicates,
    ...remotePredicates,
    scriptRan,
    turnEnded,
  ];
}
