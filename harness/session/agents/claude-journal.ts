import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { PRIMARY } from "../../model/agent-event.ts";
import { familyOf } from "../family.ts";
import { filledLines, readIfThere } from "../predicates/probes.ts";
import { type Agent, showsDialog, sumTokens, type Tokens } from "./agent.ts";
import { happeningsIn, hookIn, type TranscriptLine } from "./claude-events.ts";
import { EventBook } from "./event-book.ts";
import { followJsonLines, followLines, jsonLinesBelow, jsonOrNothing } from "./json-lines.ts";

export const CLAUDE_EVENTS = ["SessionStart", "UserPromptSubmit", "Stop", "StopFailure", "InstructionsLoaded"] as const;
/** In the config folder: those events of the primary, and the failed turns of every agent. */
export const PRIMARY_LOG = "primary-events";
export const FAILURES_LOG = "failed-turns";
export const DEBUG_LOG = "primary-debug";

interface HookEvent {
  hook_event_name: (typeof CLAUDE_EVENTS)[number];
  prompt?: string;
  error?: string;
  last_assistant_message?: string;
  file_path?: string;
  session_id?: string;
  background_tasks?: unknown[];
  session_crons?: unknown[];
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
  let lastStop: HookEvent | undefined;
  const ofPrimary = new Set<string | undefined>();
  const subagents = new Map<string, string>();
  const complaints = new Set<string>();
  // A subagent's transcript is <session>/subagents/<id>.jsonl.
  const sessionOf = (file: string): string => basename(subagents.has(file) ? dirname(dirname(file)) : file, ".jsonl");
  const book: EventBook = new EventBook((file) => {
    const isPrimary = basename(file) === DEBUG_LOG || ofPrimary.has(sessionOf(file));
    const name = isPrimary ? PRIMARY : book.workerName(sessionOf(file));
    return subagents.has(file) ? `${name}/${subagents.get(file)}` : name;
  });

  const readEvents = followJsonLines<HookEvent>(
    () => [join(dir, PRIMARY_LOG)],
    (event) => {
      ofPrimary.add(event.session_id);
      if (event.hook_event_name === "SessionStart") return;
      if (event.hook_event_name === "UserPromptSubmit") {
        prompts.push(event.prompt ?? "");
        turnOpenedAt = performance.now();
      } else if (event.hook_event_name === "Stop") {
        lastStop = event;
        turnOpenedAt = Number.NEGATIVE_INFINITY;
      } else if (event.hook_event_name === "StopFailure") {
        fault ??= `the model could not be used (${event.error}): ${event.last_assistant_message}`;
      } else if (!event.file_path?.startsWith(`${sandbox}/`)) {
        fault ??= `claude loaded instructions that are not the product's: ${event.file_path}`;
      }
    },
  );
  const readDebug = followLines(
    () => [join(dir, DEBUG_LOG)],
    (line, file) => {
      const hook = hookIn(line);
      // Ours all name the config folder.
      if (hook && !hook.text.includes(dir)) book.add(file, line.split(" ", 1)[0], hook);
      const complaint = /^\S+ \[ERROR\] (.*\b(plugin|MCP server)\b.*)/i.exec(line)?.[1];
      if (complaint) complaints.add(complaint);
    },
  );
  const readTranscripts = followJsonLines<TranscriptLine>(
    () => jsonLinesBelow(join(dir, "projects")).filter((file) => !isSubagents(file) || nameOfSubagent(file)),
    (line, file) => {
      const { type, message, timestamp } = line;
      if (isSubagents(file) && !subagents.has(file)) {
        subagents.set(file, nameOfSubagent(file) ?? "");
        book.add(file, timestamp, { kind: "subagent", text: subagents.get(file) ?? "" });
      }
      // The primary's hooks come from the debug log.
      for (const happening of happeningsIn(line))
        if (happening.kind !== "hook" || !ofPrimary.has(sessionOf(file))) book.add(file, timestamp, happening);
      if (type !== "assistant" || !message?.id || !message.usage) return;
      const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = message.usage;
      const input = (input_tokens ?? 0) + (cache_creation_input_tokens ?? 0) + (cache_read_input_tokens ?? 0);
      // A reply is written as several lines, each with the usage of the whole.
      usage.set(message.id, { input, output: output_tokens ?? 0 });
    },
  );
  const readAll = (): void => {
    readEvents();
    readDebug();
    readTranscripts();
  };

  return {
    // A Stop hook is no sign of rest, since another may yet send the agent back to work.
    activity({ pid }, screen) {
      readEvents();
      const file = statusFiles.get(pid) ?? findStatusFile(join(dir, "sessions"), pid);
      statusFiles.set(pid, file);
      const status = file && statusIn(file);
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
        readAll();
        return sumTokens(usage.values());
      },
      events() {
        readAll();
        return book.all();
      },
      doubt: () => book.doubt(prompts.length > 0, lastStop !== undefined),
      isBusy() {
        const statuses = readdirSync(join(dir, "sessions")).filter((name) => name.endsWith(".json"));
        const isBusy = statuses.some((name) => statusIn(join(dir, "sessions", name)) === "busy");
        return isBusy || Boolean(lastStop?.background_tasks?.length || lastStop?.session_crons?.length);
      },
      complaints: () => [...complaints],
    },
  };
}

/** It is named for Claude Code's process, which is below ours when a version manager's launcher started it. */
function findStatusFile(dir: string, pid: number): string | undefined {
  const family = existsSync(dir) ? familyOf(pid) : [];
  return family.map((info) => join(dir, `${info.pid}.json`)).find((file) => existsSync(file));
}

function statusIn(file: string): string | undefined {
  return jsonOrNothing<{ status?: string }>(readIfThere(file))?.status;
}

function isSubagents(file: string): boolean {
  return basename(dirname(file)) === "subagents";
}

function nameOfSubagent(file: string): string | undefined {
  return jsonOrNothing<{ agentType?: string }>(readIfThere(file.replace(/\.jsonl$/, ".meta.json")))?.agentType;
}
