import { closeSync, mkdtempSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeExit, type Place } from "../../model/check.ts";
import { excerpt } from "../../model/words.ts";
import { Capture } from "../../sandbox/capture.ts";
import { launch, succeeded } from "../../sandbox/process.ts";
import type { Agent } from "../../session/agents/agent.ts";
import { setUpClaude } from "../../session/agents/claude.ts";
import { setUpCodex } from "../../session/agents/codex.ts";
import { jsonOrNothing } from "../../session/agents/json-lines.ts";
import type { Tier } from "./units.ts";

export interface Headless {
  name: "claude" | "codex";
  program: string;
  /** Its root is the private copy. */
  place: Place;
  /** The address of the scripted model. */
  scripted?: string;
  timeoutSec: number;
  signal: AbortSignal;
}

/**
 * Only Read, Glob and Grep are allowed. Under dontAsk, Bash runs what Claude Code knows to be read-only and
 * is denied the rest. The checkout's own settings could allow more, and its hooks could write, so both are off.
 */
const CLAUDE_FLAGS = [
  ...["--print", "--output-format", "json", "--no-session-persistence"],
  ...["--restricted", "--safe-mode", "--strict-mcp-config", "--permission-mode", "dontAsk"],
  ...["--tools", "Read,Glob,Grep,Bash", "--allowedTools", "Read,Glob,Grep"],
];
/** The copy is not trusted, so the checkout's own config and hooks are not loaded. */
const CODEX_FLAGS = ["exec", "--sandbox", "read-only", "--ignore-rules", "--ephemeral"];

/** Gives one agent a config folder of its own, with the user's login or the scripted model's address. */
export function setUp({ name, program, place, scripted }: Headless): Agent & { dir: string } {
  const dir = mkdtempSync(join(place.dir, "agent-"));
  const env = { ...place.env, GIT_OPTIONAL_LOCKS: "0" };
  const setting = { program, dir, env, scripted, root: place.root, sandbox: place.dir };
  return {
    ...{ claude: setUpClaude, codex: setUpCodex }[name]({ ...setting, trusted: [], bypassPermissions: false }),
    dir,
  };
}

/** Runs one read-only agent to its end and returns its last message. Throws why there is none. */
export async function askHeadless(headless: Headless, model: Tier, prompt: string): Promise<string> {
  const { name, program, place, timeoutSec, signal } = headless;
  const { dir, env } = setUp(headless);
  const [promptFile, answerFile] = [join(dir, "prompt.txt"), join(dir, "answer.txt")];
  const flags =
    name === "claude"
      ? [...CLAUDE_FLAGS, "--model", model]
      : [...CODEX_FLAGS, "--output-last-message", answerFile, "-"];
  writeFileSync(promptFile, prompt);
  const stdin = openSync(promptFile, "r");
  const [stdout, stderr] = [new Capture(), new Capture()];
  const exit = await launch({
    ...{ argv: [program, ...flags], cwd: place.root, env, stdin, timeoutSec, signal },
    onStdout: (data) => stdout.add(data),
    onStderr: (data) => stderr.add(data),
  }).exit;
  closeSync(stdin);

  const event = name === "claude" ? jsonOrNothing<{ result?: string; is_error?: boolean }>(stdout.text()) : undefined;
  if (!succeeded(exit) || event?.is_error)
    throw new Error(`${describeExit(exit)}: ${excerpt((event?.result ?? stderr.text()).trim(), 400)}`);
  return name === "claude" ? (event?.result ?? "") : readFileSync(answerFile, "utf8");
}
