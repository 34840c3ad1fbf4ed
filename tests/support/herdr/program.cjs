// A mock of the `herdr` command, after the source of Herdr 0.8.2: its server, and the few commands that the tests use.
const { existsSync, readdirSync } = require("node:fs");
const { createConnection } = require("node:net");
const { join } = require("node:path");
const { parseArgs } = require("node:util");
const { BUILD, serve } = require("./server.cjs");

const text = { type: "string" };
const options = { session: text, workspace: text, cwd: text, label: text };
const { values: flags, positionals: words } = parseArgs({ options, allowPositionals: true, strict: false });
const { env } = process;
const configDir = join(env.XDG_CONFIG_HOME ?? join(env.HOME, ".config"), "herdr");
const socketOf = (name) => join(configDir, name === "default" ? "" : `sessions/${name}`, "herdr.sock");

// The flag wins over the socket that a pane is told of, which wins over the session that it is told of.
if (flags.session) env.HERDR_SESSION = flags.session;
const socket = (!flags.session && env.HERDR_SOCKET_PATH) || socketOf(env.HERDR_SESSION ?? "default");

const ask = (method, params, path = socket) =>
  new Promise((resolve) => {
    let reply = "";
    const connection = createConnection(path).setEncoding("utf8");
    connection.on("data", (more) => (reply += more)).on("end", () => resolve(JSON.parse(reply)));
    connection.on("error", ({ message }) => resolve({ id: "cli", error: { code: "server_not_running", message } }));
    connection.write(`${JSON.stringify({ id: "cli", method, params })}\n`);
  });
const isRunning = async (path) => "result" in (await ask("ping", {}, path));

async function listSessions() {
  const named = join(configDir, "sessions");
  const names = ["default", ...(existsSync(named) ? readdirSync(named) : [])];
  const describe = async (name) => ({ name, running: await isRunning(socketOf(name)), socket_path: socketOf(name) });
  return { sessions: await Promise.all(names.map(describe)) };
}

const [noun, verb, target, line] = words;
const made = { cwd: flags.cwd, label: flags.label, focus: false };
const COMMANDS = {
  status: async () => ({ client: BUILD, server: { ...BUILD, running: await isRunning(socket), socket } }),
  "session list": listSessions,
  "workspace list": () => ask("workspace.list", {}),
  "workspace create": () => ask("workspace.create", made),
  "tab list": () => ask("tab.list", { workspace_id: flags.workspace }),
  "tab get": () => ask("tab.get", { tab_id: target }),
  "tab create": () => ask("tab.create", { ...made, workspace_id: flags.workspace }),
  "pane get": () => ask("pane.get", { pane_id: target }),
  "pane run": () => ask("pane.send_input", { pane_id: target, text: line, keys: ["Enter"] }),
  "pane close": () => ask("pane.close", { pane_id: target }),
};

const command = COMMANDS[`${noun} ${verb}`] ?? COMMANDS[noun];
if (words.join(" ") === "server") serve(socket);
else if (!command) throw new Error(`the mock has no command ${words.join(" ")}`);
else
  command().then((reply) => {
    console[reply.error ? "error" : "log"](JSON.stringify(reply));
    process.exitCode = reply.error ? 1 : 0;
  });
