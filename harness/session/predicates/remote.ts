import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Predicate, SessionView } from "../../model/session.ts";
import { atLeast, filledLines, outputOf } from "./probes.ts";

interface PullRequest {
  headRefOid: string;
  mergeCommit: { oid: string } | null;
}

interface Remembered {
  text: string;
  goodUntil: number;
}

/** How long to wait before asking a forge the same again. */
const FORGE_PAUSE = { mostMs: 3000, timesItsAnswer: 10 };
const answers = new WeakMap<SessionView, Map<string, Remembered>>();

/** Conditions on the repository behind `{{remoteOrigin}}`, counted from just before the message. */
export const remotePredicates: Predicate[] = [
  {
    form: "remote.ahead>=N",
    role: "remote",
    baseline: fetchMain,
    look: async (view, [least], before) => atLeast(least, (await commitsSince(view, before)).length, "new commit"),
  },
  {
    form: "remote.merged>=N",
    role: "remote",
    baseline: fetchMain,
    async look(view, [least], before) {
      const commits = await commitsSince(view, before);
      const pulls = commits.length === 0 ? [] : await mergedPulls(view);
      // A branch pushed straight to main shows as a merged pull request whose merge commit is its own head.
      const merged = pulls.filter(
        ({ mergeCommit, headRefOid }) => commits.includes(mergeCommit?.oid ?? "") && mergeCommit?.oid !== headRefOid,
      );
      return atLeast(least, merged.length, "merged pull request");
    },
  },
];

function inMirror(view: SessionView, ...args: string[]): Promise<string> {
  return outputOf(view, ["git", "--git-dir", join(view.scratch, "mirror.git"), ...args]);
}

async function fetchMain(view: SessionView): Promise<string> {
  if (!view.remote) throw new Error("this session has no remote");
  if (!existsSync(join(view.scratch, "mirror.git"))) await inMirror(view, "init", "--quiet", "--bare");
  await inMirror(view, "fetch", "--quiet", "--", view.remote, "+refs/heads/main:refs/heads/main");
  return (await inMirror(view, "rev-parse", "refs/heads/main")).trim();
}

async function commitsSince(view: SessionView, before: unknown): Promise<string[]> {
  const head = await sparingly(view, `main since ${before}`, () => fetchMain(view));
  return filledLines(await inMirror(view, "rev-list", `${before}..${head}`));
}

async function mergedPulls(view: SessionView): Promise<PullRequest[]> {
  const argv = [
    "gh",
    "pr",
    "list",
    "--repo",
    view.remote ?? "",
    "--state",
    "merged",
    "--json",
    "mergeCommit,headRefOid",
  ];
  return JSON.parse(await sparingly(view, "pulls", () => outputOf(view, argv)));
}

async function sparingly(view: SessionView, question: string, ask: () => Promise<string>): Promise<string> {
  const known = answers.get(view) ?? new Map<string, Remembered>();
  answers.set(view, known);
  const [last, began] = [known.get(question), performance.now()];
  if (last && began < last.goodUntil) return last.text;
  const text = await ask();
  const now = performance.now();
  known.set(question, {
    text,
    goodUntil: now + Math.min(FORGE_PAUSE.mostMs, FORGE_PAUSE.timesItsAnswer * (now - began)),
  });
  return text;
}
