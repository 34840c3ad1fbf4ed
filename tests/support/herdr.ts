import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, writeFiles } from "./verify.ts";

/** Puts the mock Herdr first on a workspace's PATH. */
export function installHerdr(product) {
  const dir = join(product.base, "herdr");
  cpSync(join(ROOT, "tests/support/herdr"), dir, { recursive: true });
  writeFiles(dir, { herdr: `#!/bin/sh\nexec '${process.execPath}' '${dir}/program.cjs' "$@"\n` });
  product.env.PATH = `${dir}:${product.env.PATH}`;
  const lines = (name) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), "utf8").split("\n") : []);
  const logged = (name) => lines(name).flatMap((line) => (line ? [JSON.parse(line)] : []));
  return {
    program: join(dir, "herdr"),
    /** For the names of the faults, see herdr/server.cjs. */
    misbehave: (fault) => writeFileSync(join(dir, "herdr-fault"), fault),
    /** Each server that was started, as { pid, socket, argv }. */
    servers: () => logged("servers.log"),
    /** Each { socket, request, reply }. */
    exchanges: () => logged("exchanges.log"),
  };
}
