import { feature } from "verify-ledger";
import { cleanRefusals } from "./support/clean-refusal.ts";
import { setUpPaintedCrew } from "./support/painted-crew.ts";

const SHIP = "--mode local-only --yolo off";
const CARRIER = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;

/** What is wrong, the arguments after the task and its project, and what the refusal says. */
const MISTAKES: [string, string, string][] = [
  ["a flag at the end with no value", `${SHIP} --model`, "--model requires a value"],
  ["a flag whose value is the next flag", `--effort ${SHIP}`, "--effort requires a value"],
  ...["harness", "model", "effort", "backend", "mode", "yolo", "traceparent"].map((flag): [string, string, string] => [
    `an empty --${flag}`,
    `${SHIP} --${flag}=`,
    `--${flag} requires a non-empty value`,
  ]),
  ["an unknown effort", `${SHIP} --effort heroic`, "--effort must be one of low, medium, high, xhigh, max"],
  ["a change with no way of delivery", "--yolo off", "ship spawns require --mode"],
  ["a change with no word on approvals", "--mode local-only", "ship spawns require --yolo"],
  ["a project's policy in place of a mode", "--mode no-mistakes-prod-only --yolo off", "is a registry policy"],
  ["an unknown mode", "--mode by-post --yolo off", "direct-PR, local-only (got 'by-post')"],
  ["a mode that is not the brief's", "--mode direct-PR --yolo off --harness codex", "the brief says mode=local-only"],
  ["approvals that are neither on nor off", "--mode local-only --yolo yes", "--yolo must be on or off (got 'yes')"],
  ["a mode for a scout", "--scout --mode local-only", "--mode applies only to ship spawns"],
  ["approvals for a second mate", "--secondmate --yolo on", "--yolo applies only to ship spawns"],
  ["a trace carrier for a worker", `${SHIP} --traceparent ${CARRIER}`, "applies only to --secondmate spawns"],
  ["a malformed trace carrier", "--secondmate --traceparent 00-abc", "not a valid W3C traceparent"],
  ["a relaunch on another back end", "--relaunch --backend tmux", "--backend cannot override it"],
  ["a relaunch as another kind of task", "--relaunch --scout", "--scout/--secondmate cannot override it"],
  ["a relaunch with another mode", "--relaunch --mode direct-PR", "--mode cannot override it"],
  ["a relaunch with other approvals", "--relaunch --yolo on", "--yolo cannot override it"],
  ["a relaunch that names a project", "--relaunch", "--relaunch takes the task id only"],
];

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh"], proves: ["fm-spawn"] },
  async (check) => {
    const { bin, claim, using } = check;
    const crew = setUpPaintedCrew(check);
    await crew.project();
    const id = await crew.brief();
    const refuses = cleanRefusals(check, crew.windows);
    const spawn =
      (task: string, flags: string, env = {}) =>
      () =>
        using({ env }).bin("fm-spawn.sh", task, "projects/demo", ...flags.split(" "));

    await claim("the help is the whole header, and no code")
      .succeeded(bin("fm-spawn.sh", "--help"), /^Spawn a direct report/, "Batch dispatch", "On success prints")
      .lacks("set -eu", /^error:/m);

    for (const [mistake, flags, says] of MISTAKES) await refuses(`${mistake} starts nothing`, spawn(id, flags), says);

    await refuses("an id that is a path starts nothing", spawn("../escape", SHIP), "invalid task id", 2);
    await refuses("an id of 65 characters starts nothing", spawn("a".repeat(65), SHIP), "invalid task id", 2);
    await refuses(
      "a home that is not there starts nothing",
      spawn(id, SHIP, { FM_HOME: "nowhere" }),
      "FM_HOME directory cannot be resolved: nowhere",
    );
    await refuses(
      "an agent that is validating a change may not start a worker",
      spawn(id, `${SHIP} --harness codex`, { NO_MISTAKES_GATE: "1" }),
      "must not drive the fleet",
      3,
    );
  },
);
