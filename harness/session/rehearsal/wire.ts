import type { IncomingHttpHeaders } from "node:http";

/** A request to the model, whatever its wire format. */
export interface Prompt {
  conversation: string;
  /** How far the conversation has come. A request that is sent again has the same. */
  position: number;
  /** The messages that are new since the model last answered. */
  texts: string[];
  result?: ToolResult;
  /** The tool through which the agent runs commands, if it offers one. */
  shell?: string;
}

export type ToolResult =
  /** Without a status it is an error of the tool's own, or a hook or a permission rule refused it. */
  { kind: "ended"; status?: number; output: string } | { kind: "running"; handle: number; output: string };

export type Answer =
  | { kind: "say"; text: string }
  | { kind: "run"; command: string }
  | { kind: "call"; tool: string; input: unknown }
  | { kind: "poll"; handle: number };

export interface Usage {
  input_tokens: number;
  output_tokens: number;
}

/** One vendor's API. */
export interface Wire<Body> {
  /** Undefined for a side request, such as one for a title. */
  read(body: Body, headers: IncomingHttpHeaders): Prompt | undefined;
  /** The whole reply, for a request that asks for no stream. */
  whole(answer: Answer, id: string, usage: Usage, body: Body): object;
  events(answer: Answer, id: string, usage: Usage, body: Body): { type: string; [field: string]: unknown }[];
}

/** The first request also carries the agent's instructions as messages; only the last is the user's. */
export function newTexts(texts: string[], isFirstRequest: boolean): string[] {
  return isFirstRequest ? texts.slice(-1) : texts;
}
