// with-model.ts TURNS COMMAND...: runs the command with a scripted model as its caller's own endpoint.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { serveScript } from "../../harness/session/rehearsal/server.ts";

const [turns, program, ...args] = process.argv.slice(2);
const script = JSON.parse(turns);
const model = typeof script === "number" ? await refuseWith(script) : await serveScript(script, {});
const env = { ...process.env, ANTHROPIC_BASE_URL: model.url, OPENAI_BASE_URL: `${model.url}/v1` };
[process.exitCode] = await once(spawn(program, args, { env, stdio: "inherit" }), "exit");
model.close();

/** In place of turns, a status with which every request is told to come back later. */
async function refuseWith(status) {
  const body = JSON.stringify({ type: "error", error: { type: "rate_limit_error", message: "slow down" } });
  const server = createServer((_, response) =>
    response.writeHead(status, { "retry-after": "30", "content-type": "application/json" }).end(body),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as any).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
