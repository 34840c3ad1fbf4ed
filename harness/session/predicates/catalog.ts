import type { Predicate, SessionProfile } from "../../model/session.ts";
import { filePredicates } from "./files.ts";
import { journalPredicates } from "./journal.ts";
import { projectPredicates } from "./project.ts";
import { remotePredicates } from "./remote.ts";
import { scriptRan } from "./scripts.ts";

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
    ...filePredicates,
    ...journalPredicates,
    ...projectPredicates,
    ...remotePredicates,
    scriptRan,
    turnEnded,
  ];
}
