import { lstatSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SessionProfile, SessionView } from "../../model/session.ts";
import { removeTree } from "../../sandbox/folders.ts";
import { readIfThere } from "../../session/predicates/probes.ts";
import { copyPredicates } from "./copy-predicates.ts";
import { homeHealth } from "./health.ts";
import { beaconAgeSec, reportedVerbs, stateNames, stemsOf } from "./home.ts";
import { memoryOf, observe } from "./memory.ts";
import { outsidePredicates } from "./outside-predicates.ts";
import { preflight } from "./preflight.ts";
import { supervisionPredicates } from "./supervision-predicates.ts";
import { taskPredicates } from "./task-predicates.ts";

export const firstmateSessions: SessionProfile = {
  predicates: [...taskPredicates, ...copyPredicates, ...outsidePredicates, ...supervisionPredicates],
  preflight,
  health: homeHealth,
  cloneIsHome: true,
  bypassPermissions: true,
  workerPrograms: ["claude", "codex", "opencode", "pi", "grok", "kimi", "cursor-agent", "muse"],
  recordFolders: ["state", "data"],
  observe,
  records,
  tick: (view) => ({
    metas: String(stemsOf(view.home, ".meta").length),
    beacon_age: String(beaconAgeSec(view.home) ?? "none"),
    primary: view.primary().activity,
    dones: String(reportedVerbs(view.home).filter((verb) => verb === "done").length),
  }),
  close,
};

function records({ home }: SessionView): string {
  const names = stateNames(home);
  const files = [
    ...names.filter((name) => /^[^.].*\.(meta|status)$/.test(name)).map((name) => `state/${name}`),
    ...["state/.wake-queue", "data/backlog.md", "data/projects.md"],
  ];
  const sections = files.map((file) => `# ${file}\n${readIfThere(join(home, file)) ?? "(absent)\n"}`);
  return [`# state/\n${names.join("\n")}\n`, ...sections].join("\n");
}

/** A task's folder is under /tmp whatever TMPDIR says. One that is older than the session is somebody else's. */
function close(view: SessionView): void {
  const { taskIds, taskFolders, startedAt } = memoryOf(view);
  writeFileSync(join(view.keep, "task-ids.txt"), [...taskIds].map((id) => `${id}\n`).join(""));
  // A folder of that name in the machine's /tmp is then not this session's.
  if (view.isConfined) return;
  for (const folder of taskFolders) {
    const stat = lstatSync(folder, { throwIfNoEntry: false });
    if (stat?.isDirectory() && stat.uid === process.getuid?.() && stat.birthtimeMs >= startedAt) removeTree(folder);
  }
}
