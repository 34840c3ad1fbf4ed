import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Check, Ran } from "verify-ledger";
import { type Crew, setUpCrew, TASK_TEXT } from "./crew.ts";
import { noProcessWith } from "./processes.ts";
import { installStandIn } from "./stand-in.ts";

/** The rows of a screen. The cursor is on the row that holds `CURSOR`, or else on the last. */
export type Screen = string[];
export const CURSOR = "‸";

interface Seat {
  /** The program's name. By default `codex`. */
  program?: string;
  /** By default an empty prompt. */
  screen?: Screen;
  /** What it shows once a line is submitted. */
  next?: Screen;
  /** More fields for its record. */
  fields?: Record<string, string>;
}

/** A crew in which every agent program is the painted stand-in. */
export interface PaintedCrew extends Crew {
  /** Sets what a task's worker will show when it starts, and after a line. */
  paint(id: string, screen: Screen, next?: Screen): void;
  /** Sets what a program prints for `--help` or `--list-models`. Otherwise that fails. */
  answer(program: string, flag: string, text: string): void;
  /** Set-up without a spawn: a window with a worker in it, and the task's record. Returns the id. */
  seat(seat?: Seat): Promise<string>;
  /** Runs `fm-spawn.sh`, and if it succeeds waits for the task's new worker. */
  launch(id: string, ...args: string[]): Promise<Ran>;
  /** Set-up: the worker exits, and leaves its shell in the window. */
  stop(id: string): Promise<void>;
  /** What the worker was last started with, with `<brief>` for the brief. */
  argumentsOf(id: string): string[];
  /** These variables of the worker's environment. */
  variablesOf(id: string, ...names: string[]): (string | undefined)[];
  /** `meta` without the tokens that differ each time. */
  settledMeta(id: string): Record<string, string>;
  /** The line that `fm-crew-state.sh` prints. */
  stateOf(id: string): Promise<string>;
}

const PROGRAMS = ["claude", "codex", "opencode", "pi", "pi-signed", "grok", "kimi", "cursor-agent", "muse"];
const OTHER_BACK_ENDS = ["herdr", "zellij", "cmux", "orca"];

export function setUpPaintedCrew(check: Check): PaintedCrew {
  // Runs after the crew's own clean-up: a tmux server with many windows takes a moment to end.
  check.defer(() => noProcessWith(check, check.path("../stand-ins")));
  const crew = setUpCrew(check);
  for (const program of PROGRAMS) installStandIn(check, program, "painted-worker");
  for (const program of OTHER_BACK_ENDS) check.standIn(program, "exit 1");
  // The screen stands still, so there is nothing to wait for.
  Object.assign(check.env, { FM_SEND_RETRIES: "2", FM_SEND_SLEEP: "0", FM_SEND_SETTLE: "0" });
  // The warning about a missing watcher costs five times as much as a refusal. Spawn can skip it, and send can be told
  // what it would search the process tree for.
  Object.assign(check.env, { FM_SPAWN_NO_GUARD: "1", FM_SUPERVISION_MODEL: "extension" });
  const file = (name: string): string => join(check.userHome, "workers", name);
  const tmux = (...args: string[]) => check.must(check.using({ quiet: true }).run("tmux", ...args));
  const starts = (id: string): number => crew.workerLog(id).filter((line) => line === "<started>").length;

  const painted: PaintedCrew = {
    ...crew,
    paint(id, screen, next) {
      check.write(file(`${id}.screen`), drawn(screen));
      if (next) check.write(file(`${id}.next`), drawn(next));
    },
    answer: (program, flag, text) => void check.write(file(program + flag), text),
    async seat({ program = "codex", screen = ["› "], next, fields } = {}) {
      const id = crew.taskId("seat");
      painted.paint(id, screen, next);
      const isFirst = (await crew.windows()).length === 0;
      const place = isFirst ? ["new-session", "-s", "firstmate"] : ["new-window", "-t", "firstmate:"];
      await tmux(...place, "-d", "-n", `fm-${id}`, "env", `PATH=${check.env.PATH}`, program);
      const harness = program.replace("-agent", "");
      writeMeta(check, id, { window: `firstmate:fm-${id}`, worktree: check.tmp, harness, kind: "ship", ...fields });
      await check.waitFor(`the worker of ${id}`, () => starts(id));
      return id;
    },
    async launch(id, ...args) {
      const before = starts(id);
      const ran = await check.bin("fm-spawn.sh", id, ...args);
      if (ran.status === 0) await check.waitFor(`the worker of ${id}`, () => starts(id) > before);
      return ran;
    },
    async stop(id) {
      const window = `=firstmate:=fm-${id}`;
      await tmux("send-keys", "-t", window, "/exit", "Enter");
      const program = async () => (await tmux("display-message", "-p", "-t", window, "#{pane_current_command}")).stdout;
      await check.waitFor(
        "its shell",
        async () => crew.workerLog(id).at(-1) === "<exited>" && /sh$/m.test(await program()),
      );
    },
    argumentsOf(id) {
      const given = check.read(file(`${id}.arguments`)).split("\0");
      return given.slice(0, -1).map((word) => (word.includes(TASK_TEXT) ? "<brief>" : word));
    },
    variablesOf(id, ...names) {
      const lines = check.read(file(`${id}.env`)).split("\n");
      return names.map((name) => lines.find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1));
    },
    settledMeta: (id) => Object.fromEntries(Object.entries(crew.meta(id)).filter(([key]) => !key.endsWith("_gen"))),
    stateOf: async (id) => (await check.bin("fm-crew-state.sh", id)).output.trimEnd(),
  };
  return painted;
}

/** Writes `state/<id>.meta` in the form that a spawn gives it. */
export function writeMeta(check: Check, id: string, fields: Record<string, string>): void {
  check.write(`state/${id}.meta`, fieldLines(fields));
}

export function fieldLines(fields: Record<string, string | number>): string {
  return Object.entries(fields)
    .map(([key, value]) => `${key}=${value}\n`)
    .join("");
}

/** Takes stand-ins off PATH. False, with failing scripts in their place, if the machine has such a program itself. */
export async function uninstall(check: Check, ...programs: string[]): Promise<boolean> {
  for (const program of programs) rmSync(check.standIn(program, "exit 1"));
  const found = await check.run("bash", "-c", 'type -P "$@"', "bash", ...programs);
  if (found.stdout) for (const program of programs) check.standIn(program, "exit 1");
  return !found.stdout;
}

function drawn(screen: Screen): string {
  const row = screen.findIndex((line) => line.includes(CURSOR)) + 1 || screen.length;
  return `${screen.join("\r\n").replace(CURSOR, "")}\x1b[${row};3H`;
}
