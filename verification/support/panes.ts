import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "verify-ledger";
import type { Crew } from "./crew.ts";
import { PATIENCE_SEC } from "./watcher.ts";

export interface PaneOptions {
  /** By default `ship`. */
  kind?: "ship" | "secondmate";
  /** By default the worker is between turns. `exited` leaves a shell in the window. */
  worker?: "idle" | "busy" | "exited";
}

/** A task as the watcher sees it: a record, a folder and a window. */
export interface Pane {
  id: string;
  window: string;
  worktree: string;
  /** The path of one of the watcher's records on this window, such as `stale-since`. */
  marker(name: string): string;
  /** Changes what the window shows. */
  type(text: string): Promise<unknown>;
  /** Records the end of the worker's turn, as its hook would. */
  turnIdle(): Promise<unknown>;
}

/** Far cheaper than a spawn. The worker is the stand-in, under the name `claude`. */
export async function openPane(check: Check, crew: Crew, id: string, options: PaneOptions = {}): Promise<Pane> {
  const { kind = "ship", worker = "idle" } = options;
  const { bin, must, path, waitFor, write } = check;
  const tmux = (...args: string[]) => must(check.using({ quiet: true }).run("tmux", ...args));
  const window = `firstmate:fm-${id}`;
  const worktree = join(check.tmp, id);
  const shows = (pattern: RegExp | string) =>
    waitFor(
      `${pattern} in ${window}`,
      async () => (await tmux("capture-pane", "-p", "-t", window)).stdout.match(pattern),
      PATIENCE_SEC,
    );
  mkdirSync(worktree, { recursive: true });

  const isFirst = (await crew.windows()).length === 0;
  const place = isFirst ? ["new-session", "-s", "firstmate"] : ["new-window", "-t", "firstmate:"];
  const program = worker === "exited" ? ["bash", "--norc"] : [path("../stand-ins/claude"), "--brief"];
  await tmux(...place, "-d", "-n", `fm-${id}`, "-c", worktree, ...program);
  await shows(worker === "exited" ? /\S/ : "❯");
  write(`state/${id}.meta`, `window=${window}\nworktree=${worktree}\nharness=claude\nkind=${kind}\n`);

  const event = (verb: string, ...args: string[]) => must(bin("fm-busy-event.sh", verb, path("state"), id, ...args));
  await event("arm", "--state", worker === "busy" ? "busy" : "idle");
  return {
    id,
    window,
    worktree,
    marker: (name) => `state/.${name}-firstmate_fm-${id}`,
    type: (text) => tmux("send-keys", "-t", window, "-l", text).then(() => shows(text)),
    turnIdle: () => event("apply", "idle", "--current-gen", "--source", "claude-hook", "--event", "stop"),
  };
}
