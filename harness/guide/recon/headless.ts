import { closeSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SandboxPaths } from "../../model/check.ts";
import type { AgentName } from "../../model/config.ts";
import { describeExit } from "../../model/exit.ts";
import { excerpt } from "../../model/words.ts";
import { Capture } from "../../sandbox/capture.ts";
import { freshFolder } from "../../sandbox/folders.ts";
import { launch, succeeded } from "../../sandbox/process.ts";
import type { Agent } from "../../session/agents/agent.ts";
import { AGENTS } from "../../session/agents/table.ts";
import type { Tier } from "./units.ts";

export interface Headless {
  name: AgentName;
  program: string;
  /** Its root is the private copy. */
  paths: SandboxPaths;
  /** The address of the scripted model. */
  scripted?: string;
  timeoutSec: number;
  signal: AbortSignal;
}

/** Gives one agent a config folder of its own, with the user's login or the scripted model's address. */
export function setUp({ name, program, paths, scripted }: Headless): Agent & { dir: string } {
  const dir = freshFolder(paths.dir, "agent");
  const env = { ...paths.env, GIT_OPTIONAL_LOCKS: "0" };
  const setting = { program, dir, env, scripted, root: paths.root, sandbox: paths.dir };
  return {
    ...AGENTS[name].setUp({ ...setting, trusted: [], plugins: [], args: [], namedTools: [], bypassPermissions: false }),
    dir,
  };
}

/** Runs one read-only agent to its end and returns its last message. Throws why there is none. */
export async function askHeadless(headless: Headless, model: Tier, prompt: string): Promise<string> {
  const { name, program, paths, timeoutSec, signal } = headless;
  const { dir, env } = setUp(headless);
  const [promptFile, answerFile] = [join(dir, "prompt.txt"), join(dir, "answer.txt")];
  const mode = AGENTS[name].headless;
  writeFileSync(promptFile, prompt);
  const stdin = openSync(promptFile, "r");
  const [stdout, stderr] = [new Capture(), new Capture()];
  const exit = await launch({
    argv: [program, ...mode.flags(model, answerFile)],
    cwd: paths.root,
    env,
    stdin,
    timeoutSec,
    signal,
    onStdout: (data) => stdout.add(data),
    onStderr: (data) => stderr.add(data),
  }).exit;
  closeSync(stdin);

  const { text, isError } = mode.answer(stdout.text(), answerFile);
  if (succeeded(exit) && !isError) return text ?? "";
  throw new Error(`${describeExit(exit)}: ${excerpt((text ?? stderr.text()).trim(), 400)}`);
}
