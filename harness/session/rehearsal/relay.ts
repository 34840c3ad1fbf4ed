// A confined rehearsal has a loopback of its own. A Unix socket carries the scripted model's port into it.
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { MARK_VARIABLE } from "../../sandbox/leftovers.ts";

export interface Relay {
  /** Put before a confined command, it opens the port in that command's network. */
  prefix: string[];
  close(): void;
}

/** It says nothing and closes its output once it listens. */
const INNER_END = `const [path, port] = process.argv.slice(1);
net.createServer((near) => {
  const far = net.connect(path);
  stream.pipeline(near, far, near, () => {});
}).listen(port, "127.0.0.1", () => [1, 2].forEach((fd) => { fs.closeSync(fd); fs.openSync("/dev/null", "w"); }));`;

const STARTER = `said=$(/usr/bin/env -i "${MARK_VARIABLE}=$${MARK_VARIABLE}" "$1" -e "$2" "$3" "$4" 2>&1 &)
[ -z "$said" ] || { echo "the scripted model cannot be reached: $said" >&2; exit 1; }
shift 4; exec "$@"`;

/** The inner end bears the session's mark, and is stopped with its other processes. */
export async function openRelay(url: string, dir: string): Promise<Relay> {
  const { hostname, port } = new URL(url);
  const path = join(dir, "model");
  const open = new Set<Socket>();
  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    open.add(near);
    near.on("error", () => {}).on("close", () => open.delete(near) && far.destroy());
    far.on("error", () => near.destroy());
    near.pipe(far).pipe(near);
  });
  await once(server.listen(path), "listening");
  return {
    prefix: ["/bin/sh", "-c", STARTER, "relay", process.execPath, INNER_END, path, port],
    close() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
}
