import { feature } from "verify-ledger";
import { writeMeta } from "./support/painted-crew.ts";

const READY = "done: PR 7, checks green";
const GREEN = "CI checks running\nall CI checks passed - still monitoring";
const steps = (row: string) => `steps[1]{step,status,findings,duration_ms}:\n  ${row}`;
const NO_RUN = "unknown · source: none · no backend target recorded";

/** The case, what `axi status` says of the run, the state and its detail, and the worker's report and the log of CI. */
const RUNS: [string, string, string, string, { report?: string; log?: string }?][] = [
  ["a running step", "status: running", "working", "validating (running)"],
  ["an unheard-of status", "status: queued", "working", "run active (queued)"],
  ["a cancelled run", "status: cancelled", "failed", "run cancelled"],
  ["a merged change", "status: completed\noutcome: passed", "done", "run passed: PR merged/closed"],
  ["passed checks", 'outcome: "checks-passed"', "done", "checks green: PR ready for review"],
  ["an unheard-of outcome", "outcome: shelved", "unknown", "outcome: shelved"],
  [
    "a gate with a question that the worker passed on",
    "status: running\ngate:\n  step: review\nfindings[2]{id,action}:\n  r1,ask-user",
    "parked",
    "parked at review: 2 finding(s) (ask-user: authority decision)",
    { report: "needs-decision: keep it?" },
  ],
  ["a step that waits", `status: running\n${steps("lint,fix_review,3,10")}`, "parked", "parked at lint: 3 finding(s)"],
  ["a wait at no named step", "status: awaiting_approval", "parked", "parked at awaiting_approval"],
  [
    "a run that has moved on from a question",
    "status: fixing",
    "working",
    "validating (fixing) · status-log superseded by active run",
    { report: "needs-decision: keep it?" },
  ],
  [
    "a run that failed after a blocker",
    "outcome: failed",
    "failed",
    "run failed · status-log superseded (run failed)",
    { report: "blocked: no key" },
  ],
  [
    "green checks that are still watched",
    `status: running\n${steps("ci,running,0,10")}`,
    "done",
    "checks green: PR ready for review (still monitoring for merge/close)",
    { log: GREEN },
  ],
  [
    "checks that turned red again",
    "status: ci",
    "working",
    "ci running",
    { report: READY, log: `${GREEN}\nchecks failed` },
  ],
  ["a fix after green checks", "status: fixing", "working", "validating (fixing)", { report: READY, log: GREEN }],
];

export default feature({ needs: ["git", "bin/fm-crew-state.sh"], proves: ["fm-crew-state"] }, async (check) => {
  const { bin, claim, userHome, write } = check;
  const copy = await check.repo("copy");
  await copy.git("checkout", "--quiet", "-b", "fm/task");
  const [older, head, fixed] = [await copy.head(), await copy.commit({ a: "1" }), await copy.commit({ a: "2" })];
  await copy.git("reset", "--quiet", "--hard", head);
  writeMeta(check, "task", { worktree: copy.dir, kind: "ship" });
  check.standIn("no-mistakes", 'cat "$HOME/pipeline/$1 $2"');
  const answer = (request: string, text: string) => write(`${userHome}/pipeline/${request}`, `${text}\n`);
  const current = (lines: string, commit = head, branch = "fm/task") =>
    answer("axi status", `id: "r1"\nbranch: ${branch}\nhead: "${commit.slice(0, 8)}"\n${lines}`);
  const reads = (text: string, line: string) =>
    claim(text).succeeded(bin("fm-crew-state.sh", "task")).equals(`state: ${line}\n`);

  for (const [run, lines, state, detail, { report = "", log = "" } = {}] of RUNS) {
    current(lines);
    answer("axi logs", log);
    write("state/task.status", `${report}\n`);
    await reads(`${run} reads as ${state}`, `${state} · source: run-step · ${detail}`);
  }

  current("status: ci");
  answer("axi logs", "");
  const reported = "done · source: status-log · PR 7, checks green · run still monitoring PR";
  await reads("where the log of CI says nothing, the worker's word on green checks counts", reported);
  current("outcome: failed", fixed);
  await reads("a run that has added fixes to the work is still its run", "failed · source: run-step · run failed");
  current("outcome: failed", older);
  await reads("a run of older code is not", NO_RUN);

  current("outcome: failed", head, "fm/other");
  const listed = (status: string) =>
    answer(
      "runs --limit",
      `failed  fm/other  ${head} today\nfailed  fm/task  ${older} today\n${status}  fm/task  ${head} today`,
    );
  listed("running");
  await reads("behind another branch's run, its own is found in the list, and its report counts", reported);
  write("state/task.status", "");
  await reads("with no report that run is at work", "working · source: run-step · validating (background run)");
  listed("completed");
  await reads("and done when it has completed", "done · source: run-step · run completed");
  writeMeta(check, "task", { worktree: copy.dir, kind: "scout" });
  await reads("a scout is never given a run", NO_RUN);
});
