import type { Tree } from "../git/tree.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Finding } from "../model/finding.ts";
import { messageOf } from "../model/refusal.ts";
import type { DoctorCheck, Suite } from "../model/suite.ts";
import { plural, someOf } from "../model/words.ts";
import { readCheckout } from "../suite/code.ts";
import { confinementFindings } from "./confinement.ts";
import { usesFindings } from "./inputs.ts";
import { examineLedger } from "./ledger.ts";
import { folderFindings, standInFindings, toolFindings, variableFindings } from "./machine.ts";
import { canObserve, observationFindings } from "./observation.ts";
import { shadowFindings } from "./shadows.ts";

export interface Examination {
  findings: Finding[];
  tree: Tree;
  /** The hook works with the bash that the checks will get. */
  canObserve: boolean;
  /** Absent when it cannot be read. */
  ledger?: Ledger;
}

/** Is this checkout worth driving? It changes nothing. A check that cannot look is a problem, never a pass. */
export async function examine(suite: Suite, more: readonly DoctorCheck[] = []): Promise<Examination> {
  const problem = (error: unknown): Finding[] => [{ level: "not ok", text: messageOf(error) }];
  const unreadable: Finding[] = [];
  // git works while the ledger is being read.
  const reading = readCheckout(suite).catch((error): Tree => {
    unreadable.push(...problem(error));
    return { root: suite.checkout, uncommitted: [], files: new Map() };
  });
  const observing = canObserve();
  const checks = [
    toolFindings,
    async () => observationFindings(suite, await observing),
    standInFindings,
    shadowFindings,
    folderFindings,
    variableFindings,
    usesFindings,
    confinementFindings,
    ...(suite.profile.doctor ? [suite.profile.doctor] : []),
    ...more,
  ];
  const others = Promise.all(checks.map((check) => (async () => check(suite))().catch(problem)));
  const { ledger, findings } = examineLedger(suite);
  const tree = await reading;
  const checkout = unreadable.length > 0 ? unreadable : checkoutFindings(tree);
  return {
    tree,
    ledger,
    canObserve: await observing,
    findings: [suiteFinding(suite), ...checkout, ...findings, ...(await others).flat()],
  };
}

export function isWorthDriving(examination: Examination): examination is Examination & { ledger: Ledger } {
  return examination.ledger !== undefined && examination.findings.every(({ level }) => level !== "not ok");
}

function suiteFinding({ dir, features }: Suite): Finding {
  return features.length > 0
    ? { level: "ok", text: `suite: ${dir}, with ${plural(features.length, "feature")}` }
    : { level: "warn", text: `suite: ${dir} has no feature yet, so there is nothing to run` };
}

function checkoutFindings({ root, repository, commit, branch, uncommitted }: Tree): Finding[] {
  if (!repository)
    return [
      {
        level: "warn",
        text: `checkout: ${root} is a plain folder: it runs, but cannot be compared or have a session recorded`,
      },
    ];
  const kind = `${repository.top === root ? "" : "a folder inside "}${repository.linked ? "a linked worktree" : "the primary checkout"}`;
  return [
    { level: "ok", text: `checkout: ${root} is ${kind}` },
    commit
      ? { level: "ok", text: `commit ${commit} (${branch ?? "detached"})` }
      : { level: "warn", text: "there is no commit yet" },
    uncommitted.length > 0
      ? { level: "warn", text: `${plural(uncommitted.length, "uncommitted path")}: ${someOf(uncommitted)}` }
      : { level: "ok", text: "no uncommitted paths" },
  ];
}
