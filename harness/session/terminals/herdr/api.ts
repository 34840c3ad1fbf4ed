import { randomUUID } from "node:crypto";
import { createConnection } from "node:net";
import * as z from "zod/mini";
import { messageOf } from "../../../model/refusal.ts";
import { excerpt } from "../../../model/words.ts";
import { jsonOrNothing } from "../../agents/json-lines.ts";

const CALL_TIMEOUT_SEC = 30;
const done = z.object({ type: z.literal("ok") });

/** The methods in use, each with the part of its result that is read. A result that lacks it is no answer. */
const RESULTS = {
  ping: z.object({ version: z.string(), protocol: z.number() }),
  "workspace.create": z.object({ tab: z.object({ tab_id: z.string() }) }),
  "layout.apply": z.object({ layout: z.object({ workspace_id: z.string(), focused_pane_id: z.string() }) }),
  "session.snapshot": z.object({
    snapshot: z.object({
      tabs: z.array(z.object({ tab_id: z.string(), label: z.string() })),
      panes: z.array(z.object({ pane_id: z.string(), tab_id: z.string() })),
    }),
  }),
  "pane.read": z.object({ read: z.object({ text: z.string() }) }),
  "pane.process_info": z.object({ process_info: z.object({ shell_pid: z.number() }) }),
  "pane.send_text": done,
  "pane.send_input": done,
};
const failure = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

type Method = keyof typeof RESULTS;
export type Result<M extends Method> = z.infer<(typeof RESULTS)[M]>;
export type Call = <M extends Method>(method: M, params: object) => Promise<Result<M>>;

/** Herdr answered, and the answer was no. */
export class HerdrError extends Error {
  constructor(
    method: string,
    readonly code: string,
    message: string,
  ) {
    super(`herdr refused ${method} (${code}): ${message}`);
  }
}

/** One request. It is never sent again: text whose reply was lost may have been typed. */
export async function callHerdr<M extends Method>(socket: string, method: M, params: object): Promise<Result<M>> {
  const id = randomUUID();
  const line = await exchange(socket, JSON.stringify({ id, method, params })).catch((error: unknown) => {
    throw new Error(`herdr did not answer ${method}: ${messageOf(error)}`);
  });
  const reply = jsonOrNothing(line);
  const refusal = failure.safeParse(reply).data?.error;
  if (refusal) throw new HerdrError(method, refusal.code, refusal.message);
  const answer = z.object({ id: z.literal(id), result: z.unknown() }).safeParse(reply).data;
  const result = RESULTS[method].safeParse(answer?.result);
  if (!result.success) throw new Error(`herdr's answer to ${method} was not understood: ${excerpt(line, 300)}`);
  return result.data as Result<M>;
}

/** Herdr takes one line on a connection, and answers with one. */
function exchange(path: string, request: string): Promise<string> {
  return new Promise((resolve, reject) => {
    let received = "";
    const socket = createConnection(path).setEncoding("utf8");
    socket.setTimeout(CALL_TIMEOUT_SEC * 1000, () => socket.destroy(new Error(`silent for ${CALL_TIMEOUT_SEC} s`)));
    socket.on("error", reject).on("close", () => reject(new Error("it closed the connection")));
    socket.on("data", (text) => {
      received += text;
      if (!received.endsWith("\n")) return;
      resolve(received.trimEnd());
      socket.destroy();
    });
    socket.write(`${request}\n`);
  });
}
