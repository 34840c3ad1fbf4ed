import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import type { AgentKind } from "./agent.ts";
import { type Agent, type AgentSetting, DUMMY_KEY, without } from "./agent.ts";
import { CLAUDE_EVENTS, DEBUG_LOG, FAILURES_LOG, PRIMARY_LOG, watchClaude } from "./claude-journal.ts";
import { jsonOrNothing } from "./json-lines.ts";
import { claudeLogin, type Login } from "./login.ts";

const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
  CLAUDE_CODE_DISABLE_TERMINAL_TITLE: "1",
  CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
  DISABLE_AUTOUPDATER: "1",
};
/** Allow rules work for every user; the bypass mode is refused to root. */
const TOOLS = "Bash,Read,Write,Edit,Glob,Grep,NotebookEdit,Skill,Agent,WebFetch,WebSearch,Monitor";
/** Each leads to a dialog, in which nobody answers. Without the last, a model asks in words. */
const PLAN_TOOLS = ["EnterPlanMode", "ExitPlanMode"];
const DIALOG_TOOLS = [...PLAN_TOOLS, "AskUserQuestion"];
/** A longer paste, or one of several lines, would reach the model wrapped as pasted content. */
const PASTE = /[^\n]{1,300}\n?|\n/gu;

/**
 * Only Read, Glob and Grep are allowed. Under dontAsk, Bash runs what Claude Code knows to be read-only and
 * is denied the rest. The checkout's own settings could allow more, and its hooks could write, so both are off.
 */
const HEADLESS_FLAGS =
  "--print --output-format json --no-session-persistence --restricted --safe-mode --strict-mcp-config " +
  "--permission-mode dontAsk --tools Read,Glob,Grep,Bash --allowedTools Read,Glob,Grep";

export const claude: AgentKind = {
  setUp,
  tools: [...TOOLS.split(","), ...DIALOG_TOOLS],
  headless: {
    flags: (model) => [...HEADLESS_FLAGS.split(" "), "--model", model],
    answer(stdout) {
      const event = jsonOrNothing<{ result?: string; is_error?: boolean }>(stdout);
      return { text: event?.result, isError: event?.is_error };
    },
  },
  altersTabs: true,
  refusesBypassToRoot: true,
};

function setUp(setting: AgentSetting): Agent {
  const { program, dir, scripted } = setting;
  const login: Login = scripted
    ? { env: { ANTHROPIC_BASE_URL: scripted, ANTHROPIC_AUTH_TOKEN: DUMMY_KEY }, secrets: [] }
    : claudeLogin(setting.env);
  const base = scripted ? without(setting.env, /^(ANTHROPIC_|CLAUDE_CODE_(USE|OAUTH)_)/) : setting.env;
  // With CLAUDECODE set it takes itself for the child of another agent.
  const env: Record<string, string> = {
    ...without(base, /^CLAUDECODE$/),
    ...QUIET,
    ...login.env,
    CLAUDE_CONFIG_DIR: dir,
  };
  const model = process.env.VERIFY_SESSION_MODEL || "opus";
  const write = (name: string, content: object): string => {
    writeFileSync(join(dir, name), JSON.stringify(content), { mode: 0o600 });
    return join(dir, name);
  };

  if (login.file) write(".credentials.json", login.file);
  write(".claude.json", {
    hasCompletedOnboarding: true,
    projects: Object.fromEntries(setting.trusted.map((path) => [path, { hasTrustDialogAccepted: true }])),
    customApiKeyResponses: { approved: env.ANTHROPIC_API_KEY ? [env.ANTHROPIC_API_KEY.slice(-20)] : [] },
  });
  const logTo = (name: string): object[] => [
    { hooks: [{ type: "command", command: `cat >> ${quote(join(dir, name))}` }] },
  ];
  const asksForPlan = setting.args.includes("plan") || PLAN_TOOLS.some((tool) => setting.namedTools.includes(tool));
  const asked = [...setting.namedTools, ...(asksForPlan ? PLAN_TOOLS : [])];
  write("settings.json", {
    skipDangerousModePermissionPrompt: setting.bypassPermissions,
    claudeMdExcludes: instructionsAbove(setting.sandbox),
    permissions: { deny: DIALOG_TOOLS.filter((tool) => !asked.includes(tool)) },
    hooks: { StopFailure: logTo(FAILURES_LOG) },
  });
  // Settings named on the command line reach the primary alone, and not its workers.
  const hooks = Object.fromEntries(CLAUDE_EVENTS.map((event) => [event, logTo(PRIMARY_LOG)]));
  const own = write("primary.json", { hooks: { ...hooks, PermissionRequest: answerPermissions(dir) } });
  const permissions = setting.bypassPermissions
    ? ["--dangerously-skip-permissions"]
    : ["--permission-mode", "default", "--allowedTools", TOOLS];

  return {
    argv: [
      ...[program, ...permissions, "--settings", own, "--debug-file", join(dir, DEBUG_LOG)],
      ...setting.plugins.flatMap((plugin) => ["--plugin-dir", plugin]),
      ...(setting.mcp ? ["--mcp-config", setting.mcp] : []),
      ...["--model", model, ...setting.args],
    ],
    env,
    model,
    endpoint: env.ANTHROPIC_BASE_URL || Object.keys(env).find((name) => name.startsWith("CLAUDE_CODE_USE_")),
    secrets: login.secrets,
    quit: "/exit",
    quitQuestion: /Background work is running/,
    // The space, which is dropped again, keeps a final backslash or @name from swallowing Enter.
    pastes: (message) => `${message} `.match(PASTE) ?? [],
    ...watchClaude(dir, setting.sandbox),
  };
}

/**
 * No rule can allow a write below .claude, and the tools of MCP servers are not known beforehand. So a hook answers in the
 * user's place, and only for those. Any other dialog stays open, and ends the step.
 */
function answerPermissions(dir: string): object[] {
  const yes = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
  const allowed = `*'"tool_name":"mcp__'*|*'"tool_name":"E'*'PlanMode"'*|*'"file_path":"'*/.claude/*`;
  const script = `case $(cat) in ${allowed}) echo ${quote(JSON.stringify(yes))};; esac\n`;
  writeFileSync(join(dir, "permit.sh"), script);
  return [{ hooks: [{ type: "command", command: `sh ${quote(join(dir, "permit.sh"))}` }] }];
}

/** Claude Code reads instructions from every folder above its own, and those are not the product's. */
function instructionsAbove(dir: string): string[] {
  const above = dirname(dir);
  if (above === dir) return [];
  const folder = above.replace(/[*?()[\]{}!+@]/g, "[$&]");
  const names = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/**"];
  return [...names.map((name) => join(folder, name)), ...instructionsAbove(above)];
}
