import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { stringify } from "smol-toml";
import { copyTree } from "../../model/copy-tree.ts";
import { readJson } from "../../suite/json.ts";
import { readIfThere } from "../predicates/probes.ts";
import type { AgentKind } from "./agent.ts";
import { type Agent, type AgentSetting, DUMMY_KEY, without } from "./agent.ts";
import { watchCodex } from "./codex-journal.ts";
import { jsonOrNothing } from "./json-lines.ts";
import { codexLogin, type Login } from "./login.ts";

/** A longer paste is folded into a placeholder. */
const PASTE = /.{1,400}/gsu;

/** The copy is not trusted, so the checkout's own config and hooks are not loaded. */
const HEADLESS_FLAGS = ["exec", "--sandbox", "read-only", "--ignore-rules", "--ephemeral"];

export const codex: AgentKind = {
  setUp,
  tools: ["exec_command", "write_stdin", "apply_patch", "update_plan", "view_image", "spawn_agent"],
  cannotTell: { "hook.ran": "Codex keeps no record of its hooks; look for what the hook does" },
  headless: {
    flags: (_, answerFile) => [...HEADLESS_FLAGS, "--output-last-message", answerFile, "-"],
    answer: (_, answerFile) => ({ text: readIfThere(answerFile) || undefined }),
  },
};

function setUp(setting: AgentSetting): Agent {
  const { program, dir, scripted } = setting;
  const login: Login = scripted
    ? { env: {}, file: { OPENAI_API_KEY: DUMMY_KEY }, secrets: [] }
    : codexLogin(setting.env);
  const endpoint = scripted ? `${scripted}/v1` : setting.env.OPENAI_BASE_URL;
  const model = scripted ? "scripted" : process.env.VERIFY_SESSION_MODEL;
  const provider = { name: "verify", base_url: endpoint, wire_api: "responses", requires_openai_auth: true };
  const config = {
    ...(model ? { model } : {}),
    ...(endpoint ? { model_provider: "verify", model_providers: { verify: provider } } : {}),
    approval_policy: "never",
    sandbox_mode: "danger-full-access",
    check_for_update_on_startup: false,
    cli_auth_credentials_store: "file",
    analytics: { enabled: false },
    notice: { hide_rate_limit_model_nudge: true },
    features: { plugins: setting.plugins.length > 0 },
    plugins: Object.fromEntries(setting.plugins.map((plugin) => [installPlugin(plugin, dir), { enabled: true }])),
    mcp_servers: setting.mcp ? serversIn(setting.mcp) : {},
    projects: Object.fromEntries(setting.trusted.map((path) => [path, { trust_level: "trusted" }])),
  };
  writeFileSync(join(dir, "config.toml"), stringify(config));
  writeFileSync(join(dir, "auth.json"), JSON.stringify(login.file), { mode: 0o600 });
  return {
    // Its daemon would outlive the session. The hooks are those of the code under test, which is there to be run.
    argv: [program, "--no-daemon", "--dangerously-bypass-hook-trust", ...setting.args],
    env: { ...without(setting.env, /^(OPENAI_(API_KEY|BASE_URL)|CODEX_API_KEY)$/), CODEX_HOME: dir },
    model: model || "default",
    endpoint,
    secrets: login.secrets,
    quit: "/quit",
    // The space, which is dropped again, closes the file picker that a final @name opens.
    pastes: (message) => `${message} `.match(PASTE) ?? [],
    ...watchCodex(setting),
  };
}

/** Codex loads plugins only from its own cache. Returns the name that it goes by there. */
function installPlugin(plugin: string, dir: string): string {
  const manifests = [".codex-plugin", ".claude-plugin"].map((folder) =>
    readIfThere(join(plugin, folder, "plugin.json")),
  );
  const name = basename(jsonOrNothing<{ name?: string }>(manifests.find(Boolean))?.name ?? plugin);
  copyTree(plugin, join(dir, "plugins/cache/verify", name, "local"), { links: "keep" });
  return `${name}@verify`;
}

function serversIn(file: string): object {
  const { mcpServers = {} } = readJson(file) as { mcpServers?: Record<string, { type?: string; headers?: object }> };
  return Object.fromEntries(
    Object.entries(mcpServers).map(([name, { type: _, headers, ...server }]) => [
      name,
      { ...server, ...(headers && { http_headers: headers }) },
    ]),
  );
}
