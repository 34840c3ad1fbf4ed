import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Exit } from "../model/exit.ts";
import { describeExit } from "../model/exit.ts";
import { succeeded } from "../sandbox/process.ts";

export type Listening = { ok: true; url: string } | { ok: false; reason: string };

const LISTEN_SEC = 30;
const POLL_MS = 20;
/** A server that is told "localhost" may take either. */
const HOSTS = { "127.0.0.1": "127.0.0.1", "::1": "[::1]" };

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function untilListening(port: number, exit: Promise<Exit>): Promise<Listening> {
  const ended: Exit[] = [];
  void exit.then((how) => ended.push(how));
  for (const deadline = performance.now() + LISTEN_SEC * 1000; performance.now() < deadline; await sleep(POLL_MS)) {
    // One that ends with 0 may have gone into the background.
    const [how] = ended;
    if (how && !succeeded(how))
      return { ok: false, reason: `the server ended before it listened: ${describeExit(how)}` };
    for (const [host, inUrl] of Object.entries(HOSTS))
      if (await accepts(host, port)) return { ok: true, url: `http://${inUrl}:${port}` };
  }
  return { ok: false, reason: `nothing listened on port ${port} within ${LISTEN_SEC} s` };
}

function accepts(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port });
  // With no listener, a socket that is given this very port connects to itself.
  return once(socket, "connect")
    .then(
      () => socket.localPort !== port,
      () => false,
    )
    .finally(() => socket.destroy());
}
