import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { messageOf } from "../../model/refusal.ts";
import { excerpt } from "../../model/words.ts";
import type { Tokens } from "../agents/agent.ts";
import { anthropic } from "./anthropic.ts";
import { openai } from "./openai.ts";
import { Player } from "./player.ts";
import type { Turn } from "./script.ts";
import type { Answer, Wire } from "./wire.ts";

export interface ScriptedModel {
  url: string;
  /** The first request that the script did not expect, and why. */
  mismatch(): string | undefined;
  unplayed(): string[];
  /** Estimated from the sizes of requests and replies. */
  tokens(): Tokens;
  close(): void;
}

const WIRES: Record<string, Wire<never>> = { "/v1/messages": anthropic, "/v1/responses": openai };
const SIDE_ANSWER: Answer = { kind: "say", text: '{"title":"Rehearsal"}' };
const CHARACTERS_PER_TOKEN = 4;
const LOGGED_CHARACTERS = 4000;

/** Serves a script on loopback, in place of a model. `log` is told of every exchange. */
export async function serveScript(
  turns: readonly Turn[],
  values: Record<string, string>,
  log: (line: string) => void = () => {},
  isLenient = false,
): Promise<ScriptedModel> {
  const player = new Player(turns, { ...values }, isLenient);
  const tokens = { input: 0, output: 0 };
  let mismatch: string | undefined;

  const respond = async (request: IncomingMessage, response: ServerResponse, source: string): Promise<void> => {
    const path = request.url?.split("?")[0] ?? "";
    const wire = request.method === "POST" ? WIRES[path] : undefined;
    if (path === "/v1/messages/count_tokens") return sendJson(response, 200, { input_tokens: tokensIn(source) });
    // Agents probe an endpoint in passing, and do without the answer.
    if (request.method !== "POST") return sendError(response, 404, "not served");
    if (!wire) throw new Error(`the scripted model does not serve POST ${path}`);

    const body = JSON.parse(source);
    const prompt = wire.read(body as never, request.headers);
    const who = prompt?.conversation.slice(-8);
    for (const text of prompt?.texts ?? []) log(`${who} < ${excerpt(text, LOGGED_CHARACTERS)}`);
    if (prompt?.result) log(`${who} = ${excerpt(prompt.result.output, LOGGED_CHARACTERS)}`);
    const answer = prompt ? await player.answer(prompt) : SIDE_ANSWER;
    if (answer.kind === "call") log(`${who} $ ${answer.tool} ${JSON.stringify(answer.input)}`);
    else if (prompt && answer.kind !== "poll")
      log(answer.kind === "run" ? `${who} $ ${answer.command}` : `${who} > ${answer.text}`);

    const usage = { input_tokens: tokensIn(source), output_tokens: tokensIn(JSON.stringify(answer)) };
    tokens.input += usage.input_tokens;
    tokens.output += usage.output_tokens;
    const id = randomBytes(8).toString("hex");
    if (!body.stream) return sendJson(response, 200, wire.whole(answer, id, usage, body as never));
    const events = wire
      .events(answer, id, usage, body as never)
      .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
  };
  const server = createServer(async (request, response) => {
    // An agent that is stopped in mid-request has not left the script.
    const source = await readText(request).catch(() => undefined);
    if (source === undefined) return;
    await respond(request, response, source).catch((error) => {
      mismatch ??= messageOf(error);
      sendError(response, 400, `the script does not expect this request: ${messageOf(error)}`);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    mismatch: () => mismatch,
    unplayed: () => player.unplayed(),
    tokens: () => ({ ...tokens }),
    close: () => server.close().closeAllConnections(),
  };
}

function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function sendError(response: ServerResponse, status: number, message: string): void {
  sendJson(response, status, { type: "error", error: { type: "invalid_request_error", message } });
}
