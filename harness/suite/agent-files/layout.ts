import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { listedFiles } from "../../git/listed.ts";
import { CONFIG_FILE } from "../../model/paths.ts";
import { type Declarations, textOf } from "./declarations.ts";
import { fieldsOf, inside, isFields } from "./model.ts";
import { declarePlugins } from "./plugins.ts";

/** Claude Code looks one level down for skills, and Codex this many. */
const CODEX_DEPTH = 6;
const SKILL_FOLDERS = { ".claude/skills": 1, ".agents/skills": CODEX_DEPTH, ".codex/skills": CODEX_DEPTH };

/** Looks wherever Claude Code and Codex do, and returns the folders of the plugins. */
export function declareAll(declared: Declarations): string[] {
  const own = { owner: "" };
  for (const folder of [".", ...subprojects(declared.checkout)]) {
    for (const [skills, depth] of Object.entries(SKILL_FOLDERS))
      declared.skills(join(folder, skills), folder === "." ? own : { owner: folder }, depth);
  }
  for (const [file, name] of declared.filesAt(".claude/commands", ".md")) declared.page("slash", file, own, name);
  for (const [file, name] of declared.filesAt(".claude/agents", ".md")) declared.page("subagent", file, own, name);
  for (const file of [".claude/settings.json", ".codex/hooks.json", ".codex/config.toml"]) declared.hooksFile(file);
  declareCodexSubagents(declared);
  return declarePlugins(declared);
}

function declareCodexSubagents(declared: Declarations): void {
  const subagent = { kind: "subagent", owner: "" } as const;
  const config = declared.open(".codex/config.toml");
  const roles = new Map<string | undefined, string>();
  for (const [name, role] of Object.entries(fieldsOf(config?.fields.agents))) {
    if (!config || !isFields(role)) continue;
    declared.add({ ...subagent, name, place: inside(config.place, "agents", name) }, role.description);
    if (typeof role.config_file === "string") roles.set(declared.real(join(".codex", role.config_file)), name);
  }
  for (const [file, stem] of declared.filesAt(".codex/agents", ".toml")) {
    const opened = declared.open(file);
    if (!opened) continue;
    const name = roles.get(opened.place.file) ?? (textOf(opened.fields.name) || stem);
    declared.add({ ...subagent, name, place: opened.place }, opened.fields.description);
  }
}

/** The subfolders with skills of their own, as in a monorepo. Those in a suite or in another product do not count. */
function subprojects(checkout: string): string[] {
  const globs = Object.keys(SKILL_FOLDERS).map((skills) => `*/**/${skills}/**`);
  const folders = listedFiles(checkout, globs).flatMap(
    (file) => /^([^.].*?)\/\.(?:claude|agents|codex)\/skills\//s.exec(file)?.[1] ?? [],
  );
  const isForeign = (folder: string): boolean =>
    folder !== "." &&
    (folder.endsWith("node_modules") ||
      [CONFIG_FILE, "behaviors.tsv"].some((name) => existsSync(join(checkout, folder, name))) ||
      isForeign(dirname(folder)));
  return [...new Set(folders)].filter((folder) => !isForeign(folder)).sort();
}
