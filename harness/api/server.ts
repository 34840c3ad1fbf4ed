import { SERVER_VARIABLE } from "../sandbox/leftovers.ts";
import type { Background } from "./commands.ts";
import { freePort, untilListening } from "./ports.ts";
import { AssertionLost, CheckStopped } from "./stops.ts";

export interface Server extends Background {
  port: number;
  /** Such as `http://127.0.0.1:40123`. */
  url: string;
}

export async function startServer(env: Record<string, string>, start: (port: string) => Background): Promise<Server> {
  const port = await freePort();
  const before = env.PORT;
  Object.assign(env, { PORT: String(port), [SERVER_VARIABLE]: "1" });
  let started: Background | undefined;
  try {
    started = typeof start === "function" ? start(String(port)) : undefined;
  } finally {
    delete env[SERVER_VARIABLE];
    if (before === undefined) delete env.PORT;
    else env.PORT = before;
  }
  if (!started?.stop)
    throw new AssertionLost(
      "startServer takes a function that starts a command",
      'write startServer((port) => startBin("serve", "--port", port))',
    );
  const listening = await untilListening(
    port,
    started.ended.then(({ exit }) => exit),
  );
  if (!listening.ok) throw new CheckStopped(`${listening.reason}\n${started.output()}`.trimEnd());
  return { ...started, port, url: listening.url };
}
