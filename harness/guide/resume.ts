import { differences } from "../git/tree.ts";
import type { Known } from "../history/standing.ts";
import { isCurrent, standingResult } from "../history/standing.ts";
import { describeChanges, isOfMachine } from "../model/inputs.ts";
import { someOf } from "../model/words.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { Situation } from "./situation.ts";
import type { Work } from "./work.ts";

/** One thing that a checkpoint says, held to the present. */
export interface Recheck {
  claim: string;
  state: "holds" | "stale" | "pending" | "void";
  /** What is so now, where that differs. */
  now?: string;
  rerun?: string;
}

export function recheck(checkpoint: Checkpoint, situation: Situation): Recheck[] {
  const place = recheckWork(checkpoint.work, situation.work);
  const moved = place.filter(isStale).map(({ claim }) => `the ${claim.split(/[ :]/, 1)[0]}`);
  const approvals = checkpoint.approvals.map((text): Recheck => {
    const claim = `approval: ${text}`;
    if (moved.length === 0) return { claim, state: "pending" };
    return { claim, state: "void", now: `${moved.join(" and ")} changed, so ask again` };
  });
  return [...place, ...recheckEvidence(checkpoint, situation), ...approvals];
}

export function isStale({ state }: Recheck): boolean {
  return state === "stale" || state === "void";
}

function recheckWork(before: Work, now: Work): Recheck[] {
  const compare = (claim: string, same: boolean, present: string): Recheck =>
    same ? { claim, state: "holds" } : { claim, state: "stale", now: present };
  const short = ({ commit }: Work): string => commit?.slice(0, 7) ?? "none";
  const paths = differences(new Map(Object.entries(before.changed)), new Map(Object.entries(now.changed)));
  const isPlain = [before, now].every(({ branch, commit }) => !branch && !commit);
  if (isPlain) return [compare("files as they were", before.digest === now.digest, "they have changed")];
  return [
    compare(`branch ${before.branch ?? "none"}`, before.branch === now.branch, `now ${now.branch ?? "none"}`),
    compare(`commit ${short(before)}`, before.commit === now.commit, `now ${short(now)}`),
    compare(
      `diff: ${someOf(Object.keys(before.changed)) || "nothing uncommitted"}`,
      paths.length === 0,
      `it now differs in ${someOf(paths)}`,
    ),
  ];
}

/** Evidence holds while the latest result on the present code says the same, whichever run gave it. */
function recheckEvidence({ evidence }: Checkpoint, { suite, standing }: Situation): Recheck[] {
  const say = (outcome: string, grade: string): string =>
    grade === "rehearsal" ? `${outcome} as a rehearsal` : outcome;
  return evidence
    .filter(({ outcome }) => outcome !== "skipped")
    .map(({ feature, outcome, grade }): Recheck => {
      const claim = `${feature} ${say(outcome, grade)}`;
      const known = standingResult(standing, feature);
      if (!suite.features.some(({ name }) => name === feature))
        return { claim, state: "stale", now: "the feature is gone" };
      if (known && isCurrent(known) && known.result.outcome !== "skipped") {
        const now = say(known.result.outcome, known.result.grade);
        return now === say(outcome, grade) ? { claim, state: "holds" } : { claim, state: "stale", now: `now ${now}` };
      }
      const command = { session: "VERIFY_REAL_SESSION=1 verify run", rehearsal: "verify run --rehearse" }[grade];
      const now = known ? whyGone(known) : "its evidence is gone";
      return { claim, state: "stale", now, rerun: `${command ?? "verify run"} ${feature}` };
    });
}

function whyGone({ changes }: Known): string {
  const what = changes.every(isOfMachine) ? "the environment" : "the code";
  return `${what} has changed since${changes.some(({ kind }) => kind !== "code") ? ` (${describeChanges(changes)})` : ""}`;
}

/** Joins the reruns that one command can do. */
export function rerunCommands(rechecks: readonly Recheck[]): string[] {
  const commands = new Map<string, string>();
  for (const rerun of rechecks.flatMap((entry) => entry.rerun ?? [])) {
    const [command, feature] = [rerun.slice(0, rerun.lastIndexOf(" ")), rerun.slice(rerun.lastIndexOf(" "))];
    commands.set(command, (commands.get(command) ?? command) + feature);
  }
  return [...commands.values()];
}
