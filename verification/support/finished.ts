import { appendFileSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Check, Repo } from "verify-ledger";
import { type Crew, setUpCrew } from "./crew.ts";
import { besideHome, REGISTRY } from "./secondmate.ts";

/** Fields of a task's record. `undefined` leaves one out. */
export type Fields = Record<string, string | undefined>;

/** A task as `fm-spawn.sh` records it, with a window in which no worker runs any more. */
export interface Recorded {
  id: string;
  meta: string;
  /** The files and folders that its teardown removes. */
  leaves: string[];
  /** Writes its record anew, with these fields changed and this text after it. */
  record(changes?: Fields, more?: string): void;
}

export interface FinishedTask extends Recorded {
  worktree: Repo;
  /** The file that says who has the worktree, until treehouse takes it back. */
  holder: string;
  /** The file of `fm/<id>`. */
  branch: string;
  tmp: string;
}

export interface Mate extends Recorded {
  home: string;
  /** Its line in the registry. */
  route: string;
}

export interface Place {
  /** The home that has the task. By default the check's. */
  home?: string;
  /** Its worktree or home, where that is not to be the usual one. */
  at?: string;
  /** What runs in its window. */
  command?: string[];
}

export interface Fleet {
  crew: Crew;
  /** A folder beside the home, for all that must lie outside it. */
  yard: string;
  /** The ids whose windows should be open. */
  open: Set<string>;
  /** A local-only ship task on `fm/<id>`, unless the fields say otherwise. */
  task(id: string, project: Repo, fields?: Fields, place?: Place): Promise<FinishedTask>;
  /** A second mate with a small home and a route. One whose home is already there gets only a record and a window. */
  mate(id: string, place?: Place): Promise<Mate>;
}

/** What workers' hooks leave in a worktree. */
export const HOOK_FILES = [
  ".claude/settings.local.json",
  ".opencode/plugins/fm-turn-end.js",
  ".fm-grok-turnend",
  ".fm-kimi-turnend",
];

export function recordText(fields: Fields): string {
  const lines = Object.entries(fields).map(([key, value]) => (value === undefined ? "" : `${key}=${value}\n`));
  return lines.join("");
}

export function routeTo(id: string, place: string): string {
  return `- ${id} - Keeps the menus (${place}; scope: menus; projects: ; added 2026-01-01)\n`;
}

/** Writes tasks by hand, which costs far less than a spawn. */
export async function setUpFleet(check: Check): Promise<Fleet> {
  const { must, path, write } = check;
  const crew = setUpCrew(check);
  const tmux = (...args: string[]) => must(check.using({ quiet: true, cwd: check.tmp }).run("tmux", ...args));
  const yard = besideHome(check, "yard");
  const open = new Set<string>();
  mkdirSync(yard);
  // Otherwise each teardown starts tasks-axi three times to word its reminder.
  write("config/backlog-backend", "manual\n");
  // The warning about a missing watcher costs as much as a refusal.
  Object.assign(check.env, { FM_TEARDOWN_GUARD_DONE: "1", FM_SUPERVISION_MODEL: "extension" });
  await tmux("new-session", "-d", "-s", "firstmate", "-n", "captain", "sleep", "900");

  const recorded = async (id: string, fields: Fields, place: Place): Promise<Recorded> => {
    const { home = check.home, command = ["sleep", "900"] } = place;
    await tmux("new-window", "-d", "-t", "firstmate:", "-n", `fm-${id}`, ...command);
    open.add(id);
    const meta = join(home, `state/${id}.meta`);
    const usual = { window: `firstmate:fm-${id}`, endpoint_task_id: id, harness: "codex", yolo: "off", ...fields };
    const record = (changes: Fields = {}, more = "") => void write(meta, recordText({ ...usual, ...changes }) + more);
    record();
    return { id, meta, record, leaves: [meta, write(join(home, `state/${id}.status`), "done: finished\n")] };
  };

  return {
    crew,
    yard,
    open,
    async task(id, project, fields = {}, place = {}) {
      const dir = place.at ?? join(check.userHome, ".treehouse/pool", id, basename(project.dir));
      await project.git("worktree", "add", "--quiet", "-b", `fm/${id}`, dir);
      const holder = write(join(dirname(dir), ".holder"), `lease ${id}\n`);
      const branch = join(project.dir, ".git/refs/heads/fm", id);
      const tmp = dirname(write(join(yard, "tmp", id, "build.log"), "built\n"));
      const ship = { worktree: dir, project: project.dir, kind: "ship", mode: "local-only", tasktmp: tmp };
      const task = await recorded(id, { ...ship, ...fields }, place);
      const leaves = [...task.leaves, holder, branch, tmp];
      return { ...task, leaves, holder, branch, tmp, worktree: check.repoAt(dir) };
    },
    async mate(id, place = {}) {
      const home = place.at ?? join(yard, "mates", id);
      const route = routeTo(id, `home: ${home}`);
      if (!check.exists(home)) {
        write(join(home, ".fm-secondmate-home"), `${id}\n`);
        write(join(home, "data/learnings.md"), "The soup changes on Mondays.\n");
        write(join(home, "config/backlog-backend"), "manual\n");
        mkdirSync(join(home, "state"));
        appendFileSync(path(REGISTRY), route);
      }
      const fields = { worktree: home, project: home, kind: "secondmate", mode: "secondmate", home };
      const mate = await recorded(id, fields, place);
      return { ...mate, home, route, leaves: [...mate.leaves, home] };
    },
  };
}
