import { join } from "node:path";
import { feature } from "verify-ledger";
import { type FinishedTask, setUpFleet } from "./support/finished.ts";
import { FORCE, teardownClaims } from "./support/teardown.ts";

const ABORTING = "is parked at a gate; aborting before the worker is removed";
const LOOKED = "axi status\n";
const ABORTED = `${LOOKED}axi abort --run r7\naxi status --run r7\n`;
const PARKED = { status: "awaiting_approval" };
const NOT_FOUND = 'error: "run \\"r7\\" not found"\n';

export default feature({ needs: ["git", "tmux", "lsof", "bin/fm-teardown.sh"] }, async (check) => {
  const { read, tmp, write } = check;
  const fleet = await setUpFleet(check);
  const { refuses, removes } = teardownClaims(check, fleet);
  const project = await fleet.crew.project();
  const earlier = await project.head();
  const head = await project.commit({ "menu.txt": "soup\n" });
  const fixed = await project.git("commit-tree", "-p", head, "-m", "Fix a finding", `${head}^{tree}`);
  Object.assign(check.env, { PIPELINE: tmp, FM_TEARDOWN_NM_TIMEOUT: "120" });
  check.standIn(
    "no-mistakes",
    `echo "$*" >>"$PIPELINE/calls"
case $* in
  "axi status") cat "$PIPELINE/before" ;;
  "axi status --run "*) cat "$PIPELINE/after"; ! grep -q ^error: "$PIPELINE/after" ;;
esac`,
  );
  const calls = () => read(join(tmp, "calls"));
  const run = ({ id }: FinishedTask, fields: Record<string, string>) => {
    const all = Object.entries({ id: '"r7"', branch: `fm/${id}`, head: `"${head.slice(0, 8)}"`, ...fields });
    return `run:\n${all.map(([key, value]) => `  ${key}: ${value}\n`).join("")}`;
  };
  const pipelineSays = (before: string, after = "") => {
    for (const [name, text] of Object.entries({ before, after, calls: "" })) write(join(tmp, name), text);
  };

  const task = await fleet.task("menu", project);
  const ended = { status: "completed", outcome: "cancelled" };
  for (const [what, before, after] of [
    ["waits for approval", PARKED, run(task, PARKED)],
    ["waits for a review of its fixes", { status: "fix_review", head: fixed }, run(task, { ...ended, id: "r8" })],
    ["waits for an agent", { status: "running", awaiting_agent: "parked 2m" }, "error: no daemon\n"],
    ["stands at a gate", { status: "running", gate: "review" }, ""],
  ] as const) {
    pipelineSays(run(task, before), after);
    const says = [ABORTING, "is still parked after axi abort"];
    await refuses(`a run that ${what} is aborted, and keeps the task until it is seen to end`, task.id, says, FORCE)
      .value(calls, "the calls")
      .equals(ABORTED);
  }
  pipelineSays(run(task, PARKED), run(task, ended));
  await removes("the task goes once its run is cancelled", task, { says: [ABORTING] })
    .value(calls, "the calls")
    .equals(ABORTED);

  const forgotten = await fleet.task("wine", project);
  pipelineSays(run(forgotten, PARKED), NOT_FOUND);
  await removes("or once the pipeline no longer knows the run", forgotten, { says: [ABORTING] })
    .value(calls, "the calls")
    .equals(ABORTED);

  for (const [id, what, fields] of [
    ["tea", "of another branch", { ...PARKED, branch: "fm/other" }],
    ["cake", "of an older commit", { ...PARKED, head: earlier }],
    ["bread", "that has ended", { ...PARKED, outcome: "failed" }],
    ["stew", "that is at work by itself", { status: "running" }],
  ] as const) {
    const other = await fleet.task(id, project);
    pipelineSays(run(other, fields));
    await removes(`a run ${what} is left alone`, other).value(calls, "the calls").equals(LOOKED);
  }
});
