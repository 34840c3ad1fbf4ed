import { existsSync, lstatSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Finding } from "../model/finding.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import type { Profile } from "../model/suite.ts";

export const firstmate: Profile = {
  name: "firstmate",
  defaults: {
    home: { env: "FM_HOME", dirs: ["data", "state", "config", "projects"], copy: [".tasks.toml"] },
    // Neither name nor mode alone tells an entry point from a library.
    sources: { bin: ["bin/*.sh", "!bin/*-lib.sh"], readme: "README.md#Features", agents: "AGENTS.md" },
    proof: "session",
  },
  get tools() {
    return backlogTool();
  },
  variables: /^(FMX?_|HERDR_|CMUX_|TASKS_AXI_|STATE$|CURSOR_PROJECTS_ROOT_OVERRIDE$)/,
  doctor: ({ checkout }) => firstmateFindings(checkout, process.platform),
  session: async () => (await import("./session/profile.ts")).firstmateSessions,
};

export function isFirstmate(dir: string): boolean {
  return existsSync(`${join(dir, "bin")}/`) && readdirSync(join(dir, "bin")).some((name) => /^fm-.*\.sh$/.test(name));
}

export function firstmateFindings(checkout: string, platform: NodeJS.Platform): Finding[] {
  const either = (holds: boolean, ok: string, warning: string): Finding =>
    holds ? { level: "ok", text: ok } : { level: "warn", text: warning };
  const link = join(checkout, ".claude/skills");
  const resolves = Boolean(existsSync(`${link}/`) && lstatSync(link).isSymbolicLink());
  const findings = [
    either(
      resolves,
      "the skill link .claude/skills resolves",
      "the skill link .claude/skills is not a link that resolves, so an agent here has no skills; clone with core.symlinks=true",
    ),
  ];
  if (platform === "win32") {
    const hasOverlay = existsSync(join(checkout, "platform/windows"));
    findings.push(
      either(
        hasOverlay,
        "the platform/windows/ overlay is here",
        "there is no platform/windows/ overlay, which a captain on Windows runs under",
      ),
    );
  }
  return findings;
}

/** tasks-axi is a dependency of this package, so that firstmate's backlog needs no global install. */
function backlogTool(): Record<string, string[]> {
  const folders = createRequire(join(PACKAGE_ROOT, "package.json")).resolve.paths("tasks-axi") ?? [];
  const script = folders
    .map((folder) => join(folder, "tasks-axi/dist/bin/tasks-axi.js"))
    .find((path) => existsSync(path));
  return script ? { "tasks-axi": [process.execPath, script] } : {};
}
