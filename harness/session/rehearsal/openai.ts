import { CODEX_REFUSAL } from "../agents/codex-events.ts";
import { type Answer, newTexts, type ToolResult, type Usage, type Wire } from "./wire.ts";

interface Item {
  type?: string;
  role?: string;
  content?: string | { text?: string }[];
  output?: string | { text?: string }[];
}

interface Body {
  tools?: { name?: string; tools?: { name?: string }[] }[];
  input: Item[];
  /** A side request asks for an answer in a fixed format. */
  text?: { format?: object } | null;
}

const TOOL = "exec_command";
const YIELD_MS = 30_000;

/** The Responses API, as Codex speaks it. */
export const openai: Wire<Body> = {
  read({ tools = [], input, text }, headers) {
    if (text?.format) return undefined;
    const answered = input.findLastIndex(({ type, role }) => role === "assistant" || type?.endsWith("_call"));
    const fresh = input.slice(answered + 1);
    const texts = fresh
      .filter(({ role }) => role === "user")
      .flatMap(({ content = [] }) =>
        typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []),
      );
    const output = fresh.find(({ type }) => type?.endsWith("_call_output"))?.output;
    return {
      conversation: String(headers["thread-id"] ?? ""),
      shell: tools.find(({ name }) => name === TOOL)?.name,
      position: input.length,
      texts: newTexts(texts, answered < 0),
      result:
        output === undefined
          ? undefined
          : resultOf(typeof output === "string" ? output : output.map((part) => part.text ?? "").join("")),
    };
  },
  whole: (answer, id, usage, body) => ({ ...responseOf(id, usage), output: [itemOf(answer, id, body)] }),
  events: (answer, id, usage, body) => [
    { type: "response.created", response: { id: `resp_${id}` } },
    { type: "response.output_item.done", item: itemOf(answer, id, body) },
    { type: "response.completed", response: responseOf(id, usage) },
  ],
};

function resultOf(text: string): ToolResult {
  const [, head = "", output = text] = /^(.*?)\nOutput:\n(.*)$/s.exec(text) ?? [];
  const handle = /^Process running with session ID (\d+)/m.exec(head)?.[1];
  const code = /^Process exited with code (\d+)/m.exec(head)?.[1];
  if (handle) return { kind: "running", handle: Number(handle), output };
  const didNotRun = CODEX_REFUSAL.test(text) || /^(unsupported|exec_command failed|failed to parse)/.test(text);
  return { kind: "ended", status: code ? Number(code) : didNotRun ? undefined : 0, output };
}

function responseOf(id: string, usage: Usage): object {
  return { id: `resp_${id}`, usage: { ...usage, total_tokens: usage.input_tokens + usage.output_tokens } };
}

function itemOf(answer: Answer, id: string, { tools = [] }: Body): object {
  const call = (name: string, input: object): object => ({
    type: "function_call",
    call_id: `call_${id}`,
    name,
    arguments: JSON.stringify({ ...input, yield_time_ms: YIELD_MS }),
  });
  switch (answer.kind) {
    case "say":
      return { type: "message", role: "assistant", content: [{ type: "output_text", text: answer.text }] };
    case "run":
      return call(TOOL, { cmd: answer.command });
    case "call": {
      const { tool: name, input } = answer;
      const namespace = tools.find((group) => group.tools?.some((inner) => inner.name === name))?.name;
      return typeof input === "string"
        ? { type: "custom_tool_call", call_id: `call_${id}`, name, input }
        : { type: "function_call", call_id: `call_${id}`, name, namespace, arguments: JSON.stringify(input) };
    }
    case "poll":
      return call("write_stdin", { session_id: answer.handle, chars: "" });
  }
}
