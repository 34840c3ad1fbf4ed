import { contains, findCommit, remoteBranches, shallowHint } from "../git/history.ts";
import { findRepository } from "../git/repository.ts";
import { Refusal, unknownName } from "../model/refusal.ts";
import type { RunResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { describeCheckout, describeSuite, readCheckout } from "../suite/code.ts";

/** Code that others can get: committed, and on a branch of a remote. */
export type Published = { commit: string; suiteCommit: string; head: string } | { why: string };

const DEFAULT_HEADS = ["origin/main", "origin/HEAD"];

/** Nothing is fetched: it goes by the remote-tracking branches as they are. */
export async function findPublished(
  suite: Suite,
  run: Pick<RunResult, "checkout" | "suite">,
  heads: readonly string[],
): Promise<Published> {
  const [{ commit }, suiteCommit] = [run.checkout, run.suite.commit];
  const uncommitted = [...new Set([...run.checkout.uncommitted, ...run.suite.uncommitted])];
  if (!commit || !/^[0-9a-f]{40,64}$/.test(commit) || !(await findRepository(suite.checkout)))
    return { why: "the checkout has no git commit; commit and push it, then run the session" };
  if (uncommitted.length > 0)
    return {
      why: `there are uncommitted changes in its code (${someOf(uncommitted)}); commit and push them, then run the session`,
    };
  if (!suiteCommit) return { why: "the suite has no git commit; commit it, then run the session" };

  const branches = await remoteBranches(suite.checkout);
  const isHere = (await findCommit(suite.checkout, commit)) !== undefined;
  const wanted = [...DEFAULT_HEADS, ...heads];
  for (const head of isHere ? wanted : []) {
    const tip = branches.get(head);
    if (tip && (await contains(suite.checkout, tip, commit))) return { commit, suiteCommit, head };
  }
  const way =
    (await shallowHint(suite.checkout)) ??
    (isHere
      ? "push it, and name any other branch with `verify record --head origin/BRANCH`"
      : "this clone lacks it, so fetch it");
  return { why: `${["origin/main", ...heads].join(" or ")} does not contain the commit ${commit.slice(0, 7)}; ${way}` };
}

/** The short names of `--head`s, which must be remote-tracking branches: a local one shows nothing to anyone else. */
export async function readHeads(suite: Suite, written: readonly string[]): Promise<string[]> {
  const branches =
    written.length > 0 && (await findRepository(suite.checkout)) ? await remoteBranches(suite.checkout) : new Map();
  return written.map((name) => {
    const head = name.replace(/^(?:refs\/)?remotes\//, "");
    if (!branches.has(head))
      throw new Refusal(`--head: ${unknownName("remote-tracking branch", name, branches.keys())}`);
    return head;
  });
}

/** Why a session on the present code could not be recorded, if it could not. */
export async function whyUnrecordable(suite: Suite): Promise<string | undefined> {
  const tree = await readCheckout(suite);
  const code = { checkout: describeCheckout(suite, tree), suite: await describeSuite(suite, tree) };
  const published = await findPublished(suite, code, []);
  return "why" in published ? published.why : undefined;
}
