import { type Agent, type AgentSetting, DUMMY_KEY, lastLines, showsDialog } from "./agent.ts";

/** Time for a program to take a message off its prompt. */
const REACTION_MS = 100;
const ENDPOINTS = ["VERIFY_MODEL_URL", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"];

/** Any terminal program. All that is known of it is its screen: it rests when its prompt is the last thing there. */
export function setUpCustom({ program, env, scripted }: AgentSetting, args: readonly string[], ready: string): Agent {
  const prompt = new RegExp(ready, "gm");
  const model = process.env.VERIFY_SESSION_MODEL;
  const scriptedModel: Record<string, string> = scripted
    ? {
        VERIFY_MODEL_URL: scripted,
        ANTHROPIC_BASE_URL: scripted,
        ANTHROPIC_API_KEY: DUMMY_KEY,
        OPENAI_BASE_URL: `${scripted}/v1`,
        OPENAI_API_KEY: DUMMY_KEY,
      }
    : {};
  return {
    argv: [program, ...args],
    env: { ...env, ...scriptedModel, ...(model ? { VERIFY_SESSION_MODEL: model } : {}) },
    model: model || "default",
    endpoint: ENDPOINTS.map((name) => env[name]).find(Boolean),
    secrets: [],
    pastes: (message) => [message],
    activity({ typed }, screen) {
      if (typed && performance.now() - typed.at < REACTION_MS) return "working";
      const [last = ""] = lastLines(screen, 1);
      // A prompt that still has our message on it is the old one.
      const [sent = ""] = lastLines(typed?.message ?? "", 1);
      const isNew = !typed || !last.trimEnd().endsWith(sent.trimEnd()) || endsWith(prompt, sent);
      if (isNew && (showsDialog(last, 1) || showsMenu(screen))) return "asking";
      if (isNew && endsWith(prompt, screen)) return "resting";
      return typed ? "working" : "starting";
    },
  };
}

/** Whether the screen ends in numbered choices, with a cursor on one of them. */
function showsMenu(screen: string): boolean {
  const lines = lastLines(screen, 12);
  const choices = lines.slice(lines.findLastIndex((line) => !/^\s*[❯›>]?\s*\d+\. \S/.test(line)) + 1);
  return choices.length > 1 && choices.filter((line) => /^\s*[❯›>]/.test(line)).length === 1;
}

/** Whether a match reaches the last line that is not blank. A terminal may or may not keep a final space. */
function endsWith(prompt: RegExp, screen: string): boolean {
  const shown = screen.trimEnd();
  const lastLine = shown.lastIndexOf("\n") + 1;
  return [shown, `${shown} `].some((text) =>
    [...text.matchAll(prompt)].some((match) => match.index + match[0].length > lastLine),
  );
}
