import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, normalize } from "node:path";
import { parse as parseToml } from "smol-toml";
import type { ConfigFile } from "../model/config.ts";
import { NAME } from "../model/row.ts";
import { readAgentFiles } from "../suite/agent-files.ts";
import { withDefaults } from "../suite/config.ts";
import { findScripts } from "../suite/entry-points.ts";
import { readJson } from "../suite/json.ts";
import { agentFileKinds } from "../suite/sources/agent-files.ts";
import { readText } from "../suite/text.ts";

const LARGEST_SCRIPT_BYTES = 1024 * 1024;

/** A first config for a checkout, from what its own files say. */
export function guessConfig(checkout: string): ConfigFile {
  const scripts = [...findScripts({ checkout, config: withDefaults({}) }).values()];
  const entry = nodeCommands(checkout, scripts) ?? cargoCommands(checkout) ?? {};
  const variable = homeVariable(
    checkout,
    [...scripts, ...Object.values(entry.commands ?? {}).flat()],
    [basename(checkout), ...scripts.map((script) => basename(script)), ...Object.keys(entry.commands ?? {})],
  );
  return { ...entry, ...(variable ? { home: { env: variable } } : {}), ...instructions(checkout) };
}

/** Only a session shows that an agent follows instructions: a drive could do no more than read them. */
function instructions(checkout: string): ConfigFile {
  const { files, plugins } = readAgentFiles(checkout);
  const kinds = [
    ...(existsSync(join(checkout, "AGENTS.md")) ? ["agents"] : []),
    ...(files.length > 0 ? agentFileKinds.map(({ name }) => name) : []),
  ];
  return {
    ...(files.length > 0 ? { sources: { agentFiles: true } } : {}),
    ...(plugins.length > 0 ? { agent: { name: "claude", plugins } } : {}),
    ...(kinds.length > 0 ? { proof: Object.fromEntries(kinds.map((kind) => [kind, "session"])) } : {}),
  };
}

function nodeCommands(checkout: string, scripts: string[]): ConfigFile | undefined {
  if (!existsSync(join(checkout, "package.json"))) return undefined;
  type Manifest = { name?: string; bin?: string | Record<string, string>; scripts?: { build?: string } };
  const manifest = (readJson(join(checkout, "package.json")) ?? {}) as Manifest;
  const named =
    typeof manifest.bin === "string" ? { [basename(manifest.name ?? checkout)]: manifest.bin } : manifest.bin;
  const bins = Object.entries(named ?? {}).filter(([name]) => NAME.test(name));
  if (bins.length === 0) return undefined;
  const commands = bins.flatMap(([name, path]) => (scripts.includes(normalize(path)) ? [] : [[name, ["node", path]]]));
  return {
    ...(manifest.scripts?.build ? { build: "npm run build" } : {}),
    ...(commands.length > 0 ? { commands: Object.fromEntries(commands) } : {}),
  };
}

function cargoCommands(checkout: string): ConfigFile | undefined {
  if (!existsSync(join(checkout, "Cargo.toml"))) return undefined;
  const manifest = parseToml(readText(join(checkout, "Cargo.toml"))) as {
    package?: { name?: string };
    bin?: { name?: string }[];
  };
  const targets = manifest.bin ?? (existsSync(join(checkout, "src/main.rs")) ? [manifest.package] : []);
  const names = targets.flatMap((target) => target?.name ?? []);
  if (names.length === 0) return undefined;
  return { build: "cargo build", commands: Object.fromEntries(names.map((name) => [name, [`target/debug/${name}`]])) };
}

/** The `<NAME>_HOME` that the code mentions most, among those whose name starts like the product's or one of its commands. */
function homeVariable(checkout: string, entryFiles: string[], names: string[]): string | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const folders = new Set([...entryFiles.filter((file) => file.includes("/")).map(dirname), "lib", "src"]);
  const mentions = new Map<string, number>();
  for (const folder of [...folders].map((name) => join(checkout, name)).filter((path) => existsSync(`${path}/`))) {
    for (const file of readdirSync(folder).map((name) => join(folder, name))) {
      const stat = statSync(file, { throwIfNoEntry: false });
      if (!stat?.isFile() || stat.size > LARGEST_SCRIPT_BYTES) continue;
      for (const [variable, stem = ""] of readFileSync(file, "latin1").matchAll(/\b([A-Z][A-Z0-9_]{0,40})_HOME\b/g)) {
        if (names.some((name) => bare(name).startsWith(bare(stem))))
          mentions.set(variable, (mentions.get(variable) ?? 0) + 1);
      }
    }
  }
  return [...mentions].sort(([, a], [, b]) => b - a)[0]?.[0];
}
