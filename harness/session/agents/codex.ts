import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { readIfThere } from "../predicates/probes.ts";
import type { AgentKind } from "./agent.ts";
import {
  type Agent,
  type AgentSetting,
  DUMMY_KEY,
  lastLines,
  showsDialog,
  sumTokens,
  type Tokens,
  without,
} from "./agent.ts";
import { followJsonLines, jsonLinesBelow } from "./json-lines.ts";
import { codexLogin, type Login } from "./login.ts";

interface RolloutLine {
  type: string;
  payload?: {
    type?: string;
    cwd?: string;
    source?: unknown;
    error?: { message?: string };
    item?: { type?: string; content?: { text?: string }[] };
    info?: { total_token_usage?: { input_tokens: number; output_tokens: number } };
  };
}

/** A longer paste is folded into a placeholder. */
const PASTE = /.{1,400}/gsu;

/** The copy is not trusted, so the checkout's own config and hooks are not loaded. */
const HEADLESS_FLAGS = ["exec", "--sandbox", "read-only", "--ignore-rules", "--ephemeral"];

export const codex: AgentKind = {
  setUp,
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
    features: { plugins: false },
    projects: Object.fromEntries(setting.trusted.map((path) => [path, { trust_level: "trusted" }])),
  };
  writeFileSync(join(dir, "config.toml"), stringify(config));
  writeFileSync(join(dir, "auth.json"), JSON.stringify(login.file), { mode: 0o600 });
  return {
    // Its daemon would outlive the session. The hooks are those of the code under test, which is there to be run.
    argv: [program, "--no-daemon", "--dangerously-bypass-hook-trust"],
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

/** Learns what Codex is doing from its rollout files, and from its screen while there is none yet. */
function watchCodex({ dir, root }: AgentSetting): Pick<Agent, "activity" | "journal"> {
  const prompts: string[] = [];
  const usage = new Map<string, Tokens>();
  const primaries = new Set<string>();
  let turnSeenAt: number | undefined;
  let fault: string | undefined;
  let workerFault: string | undefined;

  const read = followJsonLines<RolloutLine>(
    () => jsonLinesBelow(join(dir, "sessions")),
    ({ type, payload = {} }, file) => {
      const total = payload.info?.total_token_usage;
      if (total) usage.set(file, { input: total.input_tokens, output: total.output_tokens });
      if (type === "session_meta" && payload.cwd === root && payload.source === "cli") primaries.add(file);
      if (payload.type === "task_complete" && !primaries.has(file)) workerFault ??= payload.error?.message;
      if (type !== "event_msg" || !primaries.has(file)) return;
      if (payload.item?.type === "UserMessage")
        prompts.push((payload.item.content ?? []).map(({ text }) => text).join(""));
      if (payload.type === "task_started") turnSeenAt = performance.now();
      if (payload.type === "task_complete" || payload.type === "turn_aborted") turnSeenAt = undefined;
      if (payload.type === "task_complete" && payload.error)
        fault ??= `the model could not be used: ${payload.error.message}`;
    },
  );
  return {
    activity({ startedAt }, screen) {
      read();
      const bottom = lastLines(screen, 12);
      const input = bottom.findLastIndex((line) => line.startsWith("›"));
      // The same mark stands before a dialog's choice, which has no rule above it.
      const isChoice = /^› \d+\. /.test(bottom[input] ?? "") && !bottom[input - 1]?.startsWith("─");
      if (isChoice || showsDialog(screen, 1)) return "asking";
      // The screen can be a moment behind the rollout.
      if (bottom.slice(Math.max(0, input - 2)).some((line) => line.includes("esc to interrupt"))) return "working";
      if (turnSeenAt !== undefined && turnSeenAt > startedAt) return "working";
      // The input line is drawn at once, and the line below that names the model only when all is set up.
      return input >= 0 && bottom.slice(input + 1).some((line) => line.includes(" · ")) ? "resting" : "starting";
    },
    journal: {
      prompts: () => prompts,
      fault: () => fault,
      workerFault: () => workerFault,
      tokens() {
        read();
        return sumTokens(usage.values());
      },
    },
  };
}
