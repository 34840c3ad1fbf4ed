import { type Answer, newTexts, type ToolResult, type Usage, type Wire } from "./wire.ts";

interface Block {
  type: string;
  text?: string;
  content?: string | Block[];
  is_error?: boolean;
}

interface Body {
  tools?: { name: string }[];
  messages: { role: string; content: string | Block[] }[];
}

const TOOL = "Bash";
const TOOL_TIMEOUT_MS = 600_000;

/** The Messages API, as Claude Code speaks it. */
export const anthropic: Wire<Body> = {
  read({ tools = [], messages }, headers) {
    if (tools.length === 0) return undefined;
    const answered = messages.findLastIndex(({ role }) => role === "assistant");
    const fresh = messages.slice(answered + 1).filter(({ role }) => answered >= 0 || role === "user");
    const blocks = fresh.flatMap(({ content }) => blocksOf(content));
    const result = blocks.find(({ type }) => type === "tool_result");
    return {
      conversation: [headers["x-claude-code-session-id"], headers["x-claude-code-agent-id"]].join(" ").trim(),
      shell: tools.find(({ name }) => name === TOOL)?.name,
      position: messages.length,
      texts: newTexts(textsOf(blocks), answered < 0),
      result: result && resultOf(result),
    };
  },
  whole: (answer, id, usage) => ({
    ...messageOf(id, usage),
    content: [blockOf(answer, id)],
    stop_reason: stopOf(answer),
  }),
  events(answer, id, usage) {
    const block = blockOf(answer, id);
    const [empty, delta] =
      "text" in block
        ? [
            { ...block, text: "" },
            { type: "text_delta", text: block.text },
          ]
        : [
            { ...block, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
          ];
    return [
      { type: "message_start", message: messageOf(id, usage) },
      { type: "content_block_start", index: 0, content_block: empty },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: stopOf(answer) }, usage },
      { type: "message_stop" },
    ];
  },
};

function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function textsOf(blocks: readonly Block[]): string[] {
  return blocks.flatMap(({ text }) => text ?? []);
}

function resultOf({ content, is_error }: Block): ToolResult {
  const output = textsOf(blocksOf(content)).join("\n");
  const code = /^Exit code (\d+)/.exec(output)?.[1];
  return { kind: "ended", status: is_error ? (code ? Number(code) : undefined) : 0, output };
}

function messageOf(id: string, usage: Usage): object {
  return { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage };
}

function blockOf(
  answer: Answer,
  id: string,
): { type: string; text: string } | { type: string; id: string; name: string; input: object } {
  if (answer.kind === "call")
    return { type: "tool_use", id: `toolu_${id}`, name: answer.tool, input: answer.input as object };
  return answer.kind === "run"
    ? { type: "tool_use", id: `toolu_${id}`, name: TOOL, input: { command: answer.command, timeout: TOOL_TIMEOUT_MS } }
    : { type: "text", text: answer.kind === "say" ? answer.text : "" };
}

function stopOf(answer: Answer): string {
  return answer.kind === "say" ? "end_turn" : "tool_use";
}
