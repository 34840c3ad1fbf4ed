// with-model.ts TURNS COMMAND...: runs the command with a scripted model as its caller's own endpoint.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { serveScript } from "../../harness/session/rehearsal/server.ts";

const [turns, program, ...args] = process.argv.slice(2);
const model = await serveScript(JSON.parse(turns), {});
const env = { ...process.env, ANTHROPIC_BASE_URL: model.url, OPENAI_BASE_URL: `${model.url}/v1` };
[process.exitCode] = await once(spawn(program, args, { env, stdio: "inherit" }), "exit");
model.close();
