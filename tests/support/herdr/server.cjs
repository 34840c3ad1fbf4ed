// The mock's socket. It logs every exchange beside this file.
const { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } = require("node:fs");
const { createServer } = require("node:net");
const { dirname, join } = require("node:path");
const { BUILD, openPanes } = require("./panes.cjs");

/** On macOS, which allows the least. */
const LONGEST_SOCKET = 103;
const log = (name, value) => appendFileSync(join(__dirname, name), `${JSON.stringify(value)}\n`);

/** How to misbehave: a test says so beside this file, or an agent in its session's HOME. */
function fault() {
  const file = [__dirname, process.env.HOME].map((dir) => join(dir, "herdr-fault")).find(existsSync);
  return file && readFileSync(file, "utf8").trim();
}

function serve(socket) {
  log("servers.log", { pid: process.pid, socket, argv: process.argv.slice(2) });
  const tooLong = Buffer.byteLength(socket.replace(/\.sock$/, "-client.sock")) > LONGEST_SOCKET;
  if (tooLong || fault() === "no start") {
    console.error(tooLong ? "Error: the socket's name is too long" : "Error: no pseudo-terminals are left");
    process.exit(1);
  }
  mkdirSync(dirname(socket), { recursive: true });
  const { methods, closeAll } = openPanes(socket);

  const answer = ({ id, method, params }) => {
    try {
      if (!methods[method]) return { id: "", error: { code: "invalid_request", message: `unknown ${method}` } };
      const result = methods[method](params);
      if (result.snapshot && fault() === "no panes") result.snapshot.panes = [];
      if (result.snapshot && fault() === "refusal") throw { code: "server_unavailable", message: "shutting down" };
      return { id, result };
    } catch ({ code = "internal_error", message }) {
      return { id, error: { code, message } };
    }
  };

  createServer((connection) => {
    let line = "";
    connection.on("error", () => {});
    connection.setEncoding("utf8").on("data", (more) => {
      line += more;
      if (!line.endsWith("\n")) return;
      const request = JSON.parse(line);
      const reply = answer(request);
      log("exchanges.log", { socket, request, reply });
      const mishap = request.params.keys && fault();
      if (mishap === "crash") connection.on("close", () => process.exit(101));
      if (mishap === "lost reply") connection.end();
      else connection.end(`${JSON.stringify(reply)}\n`);
    });
  }).listen(socket);

  process.on("SIGTERM", () => {
    if (fault() === "deaf") return;
    closeAll();
    rmSync(socket);
    process.exit(0);
  });
}

module.exports = { BUILD, serve };
