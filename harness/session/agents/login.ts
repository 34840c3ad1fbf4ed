import { homedir } from "node:os";
import { join } from "node:path";
import { readIfThere } from "../predicates/probes.ts";
import { EnvironmentFault } from "../stops.ts";
import { jsonOrNothing } from "./json-lines.ts";

/**
 * The user's login, and nothing else of theirs. A refresh token stays behind: using it would
 * replace it, and so sign the user out of their own agent.
 */
export interface Login {
  env: Record<string, string>;
  /** The content of the program's own login file. */
  file?: object;
  secrets: string[];
}

type Env = Record<string, string>;

interface ClaudeCredentials {
  claudeAiOauth?: { accessToken?: string; expiresAt?: number };
}

export function claudeLogin(env: Env): Login {
  const own = process.env.CLAUDE_CONFIG_DIR;
  // OATH is a slip so common that it is taken too.
  const token = process.env.CLAUDE_CODE_OAUTH_TOKEN || process.env.CLAUDE_CODE_OATH_TOKEN;
  const keys = {
    ...callersKeys(env, "ANTHROPIC_BASE_URL", ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"]),
    ...(token ? { CLAUDE_CODE_OAUTH_TOKEN: token } : {}),
  };
  const passed = Object.keys(env).some((name) => /^CLAUDE_CODE_USE_/.test(name));
  if (passed || Object.keys(keys).length > 0) return { env: keys, secrets: Object.values(keys) };

  const saved = readJson<ClaudeCredentials>(own || join(homedir(), ".claude"), ".credentials.json")?.claudeAiOauth;
  if (saved?.accessToken) {
    if ((saved.expiresAt ?? Number.POSITIVE_INFINITY) < Date.now())
      throw new EnvironmentFault("your claude login has expired; start claude once to renew it");
    return { env: {}, file: { claudeAiOauth: { ...saved, refreshToken: null } }, secrets: [saved.accessToken] };
  }
  const key = readJson<{ primaryApiKey?: string }>(own || homedir(), ".claude.json")?.primaryApiKey;
  if (key) return { env: { ANTHROPIC_API_KEY: key }, secrets: [key] };
  throw new EnvironmentFault(
    `found no login for claude; ${process.platform === "darwin" ? "the keychain is not read, so" : "log in, or"} set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN (from claude setup-token)`,
  );
}

interface CodexAuth {
  OPENAI_API_KEY?: string | null;
  tokens?: { id_token?: string; access_token?: string };
}

export function codexLogin(env: Env): Login {
  const [key] = Object.values(callersKeys(env, "OPENAI_BASE_URL", ["CODEX_API_KEY", "OPENAI_API_KEY"]));
  if (key) return { env: {}, file: { OPENAI_API_KEY: key }, secrets: [key] };
  const saved = readJson<CodexAuth>(process.env.CODEX_HOME || join(homedir(), ".codex"), "auth.json");
  const secrets = [saved?.OPENAI_API_KEY, saved?.tokens?.id_token, saved?.tokens?.access_token].flatMap((s) => s || []);
  if (secrets.length === 0)
    throw new EnvironmentFault("found no login for codex; run codex login, or set OPENAI_API_KEY");
  return { env: {}, file: { ...saved, tokens: saved?.tokens && { ...saved.tokens, refresh_token: "" } }, secrets };
}

/** A key that the caller uses with an endpoint of their own is not sent to any other, unless the config passes it. */
function callersKeys(env: Env, endpoint: string, names: readonly string[]): Env {
  const sameEndpoint = (process.env[endpoint] || "") === (env[endpoint] || "");
  return Object.fromEntries(
    names.flatMap((name) => {
      const key = env[name] || (sameEndpoint && process.env[name]);
      return key ? [[name, key]] : [];
    }),
  );
}

function readJson<T>(dir: string, name: string): T | undefined {
  return jsonOrNothing(readIfThere(join(dir, name)));
}
