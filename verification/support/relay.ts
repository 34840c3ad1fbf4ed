import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Check } from "verify-ledger";

export const TOKEN = "pairing-token";

export interface Mention {
  request_id: string;
  text: string;
  platform: "x" | "discord";
  reply_max_chars: number;
}

export interface Post {
  request_id: string;
  text?: string;
  texts?: string[];
  image?: { media_type: string; data_base64: string };
}

/** The relay's side of firstmate's connector protocol, on loopback. */
export interface Relay {
  /** Offered at every poll, oldest first, until answered or dismissed. */
  waiting: Mention[];
  /** The bodies that it accepted. */
  accepted: Record<"answer" | "followup" | "dismiss", Post[]>;
  requests: number;
  /** While set, the status of every response. */
  failsWith?: number;
}

export function mention(id: string, more: Partial<Mention> = {}): Mention {
  return { request_id: id, text: "Please fix the menu page", platform: "x", reply_max_chars: 280, ...more };
}

export async function startRelay(check: Check): Promise<Relay> {
  const relay: Relay = { waiting: [], accepted: { answer: [], followup: [], dismiss: [] }, requests: 0 };
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    relay.requests++;
    const refusal = relay.failsWith ?? (request.headers.authorization === `Bearer ${TOKEN}` ? undefined : 401);
    const [status, reply] = refusal ? [refusal] : respond(relay, `${request.method} ${request.url}`, body);
    response.writeHead(status, { connection: "close" }).end(reply && JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  check.defer(() => server.close().closeAllConnections());
  check.declareStandIn("relay");
  // The environment outranks every .env, so that no home of this check can fall back to the public relay.
  check.env.FMX_RELAY_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return relay;
}

/** The captain's consent: a pairing token in the home. */
export function pair({ write }: Check, home = "."): void {
  write(`${home}/.env`, `FMX_PAIRING_TOKEN=${TOKEN}\n`);
}

function respond(relay: Relay, route: string, body: string): [status: number, reply?: object] {
  if (route === "GET /connector/poll") return relay.waiting[0] ? [200, relay.waiting[0]] : [204];
  const kind = /^POST \/connector\/(answer|followup|dismiss)$/.exec(route)?.[1] as keyof Relay["accepted"] | undefined;
  if (!kind) return [404];
  try {
    const post: Post = JSON.parse(body);
    relay.waiting = relay.waiting.filter((waiting) => waiting.request_id !== post.request_id);
    relay.accepted[kind].push(post);
    return [200, {}];
  } catch {
    return [400];
  }
}
