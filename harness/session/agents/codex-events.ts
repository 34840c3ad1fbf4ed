// What one line of a Codex rollout says has happened.
import { basename, dirname } from "node:path";
import type { AgentHappening } from "../../model/agent-event.ts";

interface Part {
  type?: string;
  text?: string;
  name?: string;
  path?: string;
}

export interface RolloutLine {
  type: string;
  timestamp?: string;
  payload?: {
    type?: string;
    cwd?: string;
    source?: string | { subagent?: { thread_spawn?: { agent_role?: string | null } } };
    name?: string;
    call_id?: string;
    arguments?: string;
    input?: string;
    output?: string | Part[];
    message?: string;
    error?: { message?: string };
    item?: { type?: string; content?: Part[]; parsed_cmd?: Part[]; status?: string };
    info?: { total_token_usage?: { input_tokens: number; output_tokens: number } };
  };
}

/** Codex marks a refusal only by these first words of the result. */
export const CODEX_REFUSAL = /^(Command|Tool call) blocked by \w+ hook|^exec_command failed[^\n]*Rejected/;

export function happeningsIn({ type, payload = {} }: RolloutLine): AgentHappening[] {
  const { call_id: id = "", item } = payload;
  if (type === "session_meta" && typeof payload.source === "object")
    return [{ kind: "subagent", text: subagentName(payload.source) }];
  if (payload.type === "stream_error" || payload.error?.message)
    return [{ kind: "error", text: payload.error?.message ?? payload.message ?? "" }];
  if (type === "response_item" && payload.name && payload.type?.endsWith("_call"))
    return [{ kind: "call", id, tool: payload.name, text: payload.arguments ?? JSON.stringify(payload.input ?? "") }];
  if (type === "response_item" && payload.type?.endsWith("_call_output")) return [resultOf(id, textOf(payload.output))];
  if (payload.type !== "item_completed") return [];
  if (item?.type === "AgentMessage") return [{ kind: "reply", text: textOf(item.content) }];
  const named = (item?.content ?? []).flatMap((part) => (part.type === "skill" && part.name ? [part.name] : []));
  // A model takes up a skill by reading its file.
  const read = (item?.status === "completed" ? (item.parsed_cmd ?? []) : []).flatMap(({ type: verb, path = "" }) =>
    verb === "read" && basename(path) === "SKILL.md" ? [basename(dirname(path))] : [],
  );
  return [
    ...(item?.type === "UserMessage" ? [{ kind: "message", text: textOf(item.content) } as const] : []),
    ...[...named, ...read].map((text) => ({ kind: "skill", text }) as const),
  ];
}

export function subagentName(source: NonNullable<RolloutLine["payload"]>["source"]): string {
  return (typeof source === "object" && source?.subagent?.thread_spawn?.agent_role) || "default";
}

function resultOf(id: string, whole: string): AgentHappening {
  const [, head = "", text = whole] = /^(.*?)\nOutput:\n(.*)$/s.exec(whole) ?? [];
  const status = Number(/^Process exited with code (\d+)/m.exec(head)?.[1] ?? 0);
  if (CODEX_REFUSAL.test(whole)) return { kind: "result", id, ending: "refused", text: whole };
  const hasFailed = status !== 0 || whole.startsWith("unsupported ");
  return { kind: "result", id, ending: hasFailed ? "failed" : "ok", status: status || undefined, text };
}

function textOf(content: string | Part[] = []): string {
  return Array.isArray(content) ? content.map((part) => part?.text ?? "").join("") : String(content);
}
