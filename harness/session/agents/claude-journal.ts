import { existsSync } from "node:fs";
import { join } from "node:path";
import { familyOf } from "../family.ts";
import { filledLines, readIfThere } from "../predicates/probes.ts";
import { type Agent, showsDialog, sumTokens, type Tokens } from "./agent.ts";
import { followJsonLines, jsonLinesBelow, jsonOrNothing } from "./json-lines.ts";

export const CLAUDE_EVENTS = ["UserPromptSubmit", "Stop", "StopFailure", "InstructionsLoaded"] as const;
/** In the config folder: those events of the primary, and the failed turns of every agent. */
export const PRIMARY_LOG = "primary-events";
export const FAILURES_LOG = "failed-turns";

interface HookEvent {
  hook_event_name: (typeof CLAUDE_EVENTS)[number];
  prompt?: string;
  error?: string;
  last_assistant_message?: string;
  file_path?: string;
}

interface TranscriptLine {
  type?: string;
  message?: { id?: string; usage?: Record<string, number | undefined> };
}

/** How long the status file may lag behind a prompt. */
const STATUS_LAG_MS = 2000;

/** Learns what Claude Code is doing from its hooks, its status file and its transcripts. */
export function watchClaude(dir: string, sandbox: string): Pick<Agent, "activity" | "journal"> {
  const prompts: string[] = [];
  const usage = new Map<string, Tokens>();
  const statusFiles = new Map<number, string | undefined>();
  let turnOpenedAt = Number.NEGATIVE_INFINITY;
  let fault: string | undefined;

  const readEvents = followJsonLines<HookEvent>(
    () => [join(dir, PRIMARY_LOG)],
    (event) => {
      if (event.hook_event_name === "UserPromptSubmit") {
        prompts.push(event.prompt ?? "");
        turnOpenedAt = performance.now();
      } else if (event.hook_event_name === "Stop") {
        turnOpenedAt = Number.NEGATIVE_INFINITY;
      } else if (event.hook_event_name === "StopFailure") {
        fault ??= `the model could not be used (${event.error}): ${event.last_assistant_message}`;
      } else if (!event.file_path?.startsWith(`${sandbox}/`)) {
        fault ??= `claude loaded instructions that are not the product's: ${event.file_path}`;
      }
    },
  );
  const readUsage = followJsonLines<TranscriptLine>(
    () => jsonLinesBelow(join(dir, "projects")),
    ({ type, message }) => {
      if (type !== "assistant" || !message?.id || !message.usage) return;
      const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = message.usage;
      const input = (input_tokens ?? 0) + (cache_creation_input_tokens ?? 0) + (cache_read_input_tokens ?? 0);
      // A reply is written as several lines, each with the usage of the whole.
      usage.set(message.id, { input, output: output_tokens ?? 0 });
    },
  );

  return {
    // A Stop hook is no sign of rest, since another may yet send the agent back to work.
    activity({ pid }, screen) {
      readEvents();
      const file = statusFiles.get(pid) ?? findStatusFile(join(dir, "sessions"), pid);
      statusFiles.set(pid, file);
      const status = jsonOrNothing<{ status?: string }>(file && readIfThere(file))?.status;
      if (status === "waiting" || (status !== "busy" && showsDialog(screen, 2))) return "asking";
      if (status === undefined) return "starting";
      return status === "busy" || performance.now() - turnOpenedAt < STATUS_LAG_MS ? "working" : "resting";
    },
    journal: {
      prompts: () => prompts,
      fault: () => fault,
      workerFault() {
        const [first] = filledLines(readIfThere(join(dir, FAILURES_LOG)));
        return jsonOrNothing<HookEvent>(first)?.last_assistant_message;
      },
      tokens() {
        readUsage();
        return sumTokens(usage.values());
      },
    },
  };
}

/** It is named for Claude Code's process, which is below ours when a version manager's launcher started it. */
function findStatusFile(dir: string, pid: number): string | undefined {
  const family = existsSync(dir) ? familyOf(pid) : [];
  return family.map((info) => join(dir, `${info.pid}.json`)).find((file) => existsSync(file));
}
