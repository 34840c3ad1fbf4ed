import { randomBytes } from "node:crypto";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Check, Ran, Repo, RepoOptions } from "verify-ledger";
import { noProcessWith } from "./processes.ts";
import { spareForeignWorkers } from "./spare-workers.ts";
import { installStandIn } from "./stand-in.ts";

export type Mode = "local-only" | "direct-PR" | "no-mistakes";

export interface TaskOptions {
  /** By default, `taskId("task")`. */
  id?: string;
  /** By default `demo`, which `project()` makes. */
  project?: string;
  /** By default `local-only`. */
  mode?: Mode | "scout";
  /** The name under which the stand-in worker runs. By default `codex`. */
  harness?: "codex" | "claude";
}

/** A task whose worker is at its prompt. */
export interface Task {
  id: string;
  /** The tmux target of exactly its window. */
  window: string;
  worktree: Repo;
  /** Commits on `fm/<id>`, as its worker would, and returns the commit. */
  commit(files: Record<string, string>): Promise<string>;
  /** Appends a line to its status file, as its worker would. */
  report(line: string): void;
}

export interface Crew {
  /** Makes `projects/<name>`, with a local origin unless told otherwise, and registers it. */
  project(name?: string, options?: RepoOptions & { mode?: Mode }): Promise<Repo>;
  /** An id that no other run has and that is no prefix of another. Its `/tmp/fm-<id>` is removed at the end. */
  taskId(word: string): string;
  /** Set-up: scaffolds the brief and fills it in. Returns the task's id. */
  brief(options?: TaskOptions): Promise<string>;
  /** Only runs `fm-spawn.sh`, for a claim to judge. */
  trySpawn(id: string, options?: TaskOptions): Promise<Ran>;
  /** Set-up: waits for the worker of a task that was spawned. */
  started(id: string): Promise<Task>;
  /** Set-up: `brief`, `trySpawn` and `started`. */
  spawn(options?: TaskOptions): Promise<Task>;
  /** The fields of `state/<id>.meta`. It throws if there is none. */
  meta(id: string): Record<string, string>;
  /** Each line submitted to the worker, with `<started>`, `<Escape>`, `<C-c>` and `<exited>` where they happened. */
  workerLog(id: string): string[];
  /** The arguments that the worker was last started with, one a line. */
  workerLaunch(id: string): string;
  /** The names of the windows on the private tmux server. */
  windows(): Promise<string[]>;
}

const AGENTS = ["claude", "codex", "opencode", "pi", "pi-signed", "grok", "kimi", "cursor-agent", "agent", "muse"];
const NETWORK_TOOLS = ["gh", "gh-axi", "no-mistakes"];

export const TASK_TEXT = "Greet the captain.";

/** Hides every agent program, and the tools that reach a forge, behind a script that fails. A later `standIn` wins. */
export function shadowPrograms(check: Check): void {
  for (const name of [...AGENTS, ...NETWORK_TOOLS]) {
    check.standIn(name, `echo "${name} is not available in a check" >&2; exit 1`);
  }
}

/** Readies the home for workers: `shadowPrograms`, treehouse, the worker, and a tmux server that ends with the check. */
export function setUpCrew(check: Check): Crew {
  const quietly = check.using({ quiet: true });
  const ids: string[] = [];
  const workerFile = (id: string, kind: string): string => join(check.userHome, "workers", `${id}.${kind}`);
  shadowPrograms(check);
  spareForeignWorkers(check);
  installStandIn(check, "treehouse");
  installStandIn(check, "codex");
  installStandIn(check, "claude", "codex");
  // On a loaded machine the worker can take longer to read a line than fm-send.sh waits by default.
  check.env.FM_SEND_RETRIES = "20";
  check.defer(async () => {
    await quietly.run("tmux", "kill-server");
    // A pane's treehouse hands its worktree back as it goes.
    await noProcessWith(check, check.path("../stand-ins/treehouse"));
    // fm-spawn.sh makes these whatever TMPDIR says.
    for (const id of ids) rmSync(`/tmp/fm-${id}`, { recursive: true, force: true });
  });

  const crew: Crew = {
    async project(name = "demo", { mode = "local-only", ...options } = {}) {
      appendFileSync(check.path("data/projects.md"), `- ${name} [${mode}] - a fixture (added 2026-01-01)\n`);
      return check.repo(`projects/${name}`, { origin: true, ...options });
    },
    taskId(word) {
      const id = `${word}-${randomBytes(4).toString("hex")}`;
      ids.push(id);
      return id;
    },
    async brief({ id = crew.taskId("task"), project = "demo", mode = "local-only" } = {}) {
      await check.must(check.bin("fm-brief.sh", id, project, ...(mode === "scout" ? ["--scout"] : ["--mode", mode])));
      const file = `data/${id}/brief.md`;
      check.write(file, check.read(file).replace(/^\{(TASK|DONE_CHECK)\}$/gm, TASK_TEXT));
      return id;
    },
    trySpawn(id, { project = "demo", mode = "local-only", harness = "codex" } = {}) {
      const delivery = mode === "scout" ? ["--scout"] : ["--mode", mode, "--yolo", "off"];
      return check.bin("fm-spawn.sh", id, `projects/${project}`, ...delivery, "--harness", harness);
    },
    async started(id) {
      const { window, worktree: dir } = crew.meta(id);
      if (!window || !dir) throw new Error(`state/${id}.meta names no window or no worktree`);
      await check.waitFor(`the worker of ${id}`, () => crew.workerLog(id).includes("<started>"));
      const worktree = check.repoAt(dir);
      return {
        id,
        worktree,
        window: `=${window.replace(":", ":=")}`,
        async commit(files) {
          await worktree.git("checkout", "--quiet", "-B", `fm/${id}`);
          return worktree.commit(files);
        },
        report: (line) => appendFileSync(check.path(`state/${id}.status`), `${line}\n`),
      };
    },
    async spawn(options) {
      const id = await crew.brief(options);
      await check.must(crew.trySpawn(id, options));
      return crew.started(id);
    },
    meta(id) {
      const fields = check.read(`state/${id}.meta`).matchAll(/^([^=\n]+)=(.*)$/gm);
      return Object.fromEntries([...fields].map(([, key, value]) => [key, value]));
    },
    workerLog: (id) => (check.exists(workerFile(id, "log")) ? linesOf(check.read(workerFile(id, "log"))) : []),
    workerLaunch: (id) => check.read(workerFile(id, "launch")),
    windows: async () => linesOf((await quietly.run("tmux", "list-windows", "-a", "-F", "#{window_name}")).stdout),
  };
  return crew;
}

function linesOf(text: string): string[] {
  return text.split("\n").slice(0, -1);
}
