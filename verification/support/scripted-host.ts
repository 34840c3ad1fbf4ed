import { join } from "node:path";
import type { Check, Runner } from "verify-ledger";
import { HOST, MATE } from "./remote.ts";
import { REGISTRY } from "./secondmate.ts";
import { installStandIn } from "./stand-in.ts";

export const CONTROL = "fm-remote-secondmate-control.sh";

/** The record of the remote second mate, once it runs. */
export const REMOTE_META = {
  window: `remote:${MATE}`,
  endpoint_task_id: MATE,
  worktree: "/srv/mate",
  project: "/srv/code",
  harness: "codex",
  kind: "secondmate",
  mode: "secondmate",
  yolo: "off",
  tasktmp: "",
  model: "",
  effort: "",
  home: "/srv/mate",
  projects: "menus",
  remote_host: HOST,
  remote_root: "/srv/code",
  remote_backend: "herdr",
  remote_herdr_session: "fm-remote",
  remote_target: "fm-remote:w1:p2",
};

/** A registered host that only answers. It is for the first mate's side of what needs Herdr over there. */
export interface ScriptedHost extends Runner {
  /** Until told otherwise, each script exits 0 and prints nothing. */
  answer(script: string, status: number, ...lines: string[]): void;
  /** The requests since this was last called, each as its words. */
  takeRequests(): string[][];
}

export async function scriptedHost(check: Check): Promise<ScriptedHost> {
  const file = (name: string): string => join(check.userHome, "host", name);
  installStandIn(check, "ssh", "scripted-ssh");
  check.write(file("requests"), "");
  Object.assign(check.env, { FM_SPAWN_NO_GUARD: "1", FM_SUPERVISION_MODEL: "extension" });
  const route = `host: ${HOST}; root: /srv/code; home: /srv/mate; scope: menus; projects: menus; added 2026-01-01`;
  check.write(REGISTRY, `- ${MATE} - Keeps the menus (${route})\n`);
  return {
    // `fm-on.sh` wants a checkout that git tracks.
    ...check.using({ root: await check.privateCopy() }),
    answer: (script, status, ...lines) => void check.write(file(script), [status, ...lines, ""].join("\n")),
    takeRequests() {
      const lines = check.read(file("requests")).split("\n").slice(0, -1);
      check.write(file("requests"), "");
      return lines.map((line) => line.split("\t"));
    },
  };
}
