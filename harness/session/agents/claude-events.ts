// What one line of Claude Code's transcript, or of its debug log, says has happened.
import type { AgentHappening } from "../../model/agent-event.ts";

interface Block {
  type?: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
}

export interface TranscriptLine {
  type?: string;
  subtype?: string;
  timestamp?: string;
  isMeta?: boolean;
  isApiErrorMessage?: boolean;
  turnCompanion?: boolean;
  toolDenialKind?: string;
  toolUseResult?: { commandName?: string };
  error?: { status?: number; message?: string; formatted?: string };
  attachment?: { type?: string; prompt?: string | Block[]; hookEvent?: string; command?: string; exitCode?: number };
  message?: { id?: string; content?: string | Block[]; usage?: Record<string, number | undefined> };
}

export function happeningsIn(line: TranscriptLine): AgentHappening[] {
  const { type, attachment, message, error } = line;
  if (type === "system" && line.subtype === "api_error")
    return [{ kind: "error", text: error?.formatted ?? error?.message ?? `status ${error?.status}` }];
  if (attachment?.type === "queued_command") return [{ kind: "message", text: textOf(attachment.prompt) }];
  if (attachment?.hookEvent && attachment.command && attachment.exitCode !== undefined)
    return [{ kind: "hook", event: attachment.hookEvent, status: attachment.exitCode, text: attachment.command }];
  const blocks = blocksOf(message?.content);
  if (type === "assistant") return blocks.flatMap((block) => fromModel(block, line));
  if (type !== "user") return [];
  const results = blocks.filter((block) => block.type === "tool_result");
  if (results.length > 0) return results.flatMap((block) => fromTool(block, line));
  // The text of a skill comes as a message too.
  if (line.turnCompanion || blocks.length === 0) return [];
  const text = textOf(blocks);
  const command = /^<command-message>.*\n<command-name>\/(.*)<\/command-name>/.exec(text)?.[1];
  return [{ kind: "message", text }, ...(command ? [{ kind: "skill", text: command } as const] : [])];
}

function fromModel({ type, text, id = "", name = "", input }: Block, line: TranscriptLine): AgentHappening[] {
  if (type === "text" && text) return [{ kind: line.isApiErrorMessage ? "error" : "reply", text }];
  return type?.endsWith("tool_use") ? [{ kind: "call", id, tool: name, text: JSON.stringify(input ?? {}) }] : [];
}

function fromTool({ tool_use_id: id = "", content, is_error }: Block, line: TranscriptLine): AgentHappening[] {
  const text = textOf(content);
  const ending = line.toolDenialKind ? "refused" : is_error ? "failed" : "ok";
  const code = ending === "failed" ? /^Exit code (\d+)/.exec(text)?.[1] : undefined;
  const skill = ending === "ok" ? line.toolUseResult?.commandName : undefined;
  return [
    { kind: "result", id, ending, status: code ? Number(code) : undefined, text },
    ...(skill ? [{ kind: "skill", text: skill } as const] : []),
  ];
}

/** The transcript leaves out a hook that prints nothing. The debug log has them all. */
export function hookIn(line: string): Extract<AgentHappening, { kind: "hook" }> | undefined {
  const [, event, text = "", status] = /\] "?Hooks: (\w+)\S* \[(.*)\] .*finished with status (\d+)/.exec(line) ?? [];
  return event ? { kind: "hook", event, status: Number(status), text } : undefined;
}

function blocksOf(content: unknown): Block[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? content.filter(Boolean) : [];
}

function textOf(content: unknown): string {
  return blocksOf(content)
    .flatMap(({ text }) => text ?? [])
    .join("\n");
}
