// A terminal program that reads raw keys, as a real agent does. It logs each message exactly, and runs "do <command>".
const { execSync } = require("node:child_process");
const { appendFileSync } = require("node:fs");

const mode = process.argv[2];
const log = (name, text) => appendFileSync(`${process.env.VERIFY_HOME}/data/${name}`, `${JSON.stringify(text)}\n`);
const print = (text) => process.stdout.write(text.replaceAll("\n", "\r\n"));
if (mode === "crash" || process.env.CLAUDECODE) {
  print("cannot start here\n");
  process.exit(3);
}

let pending = "";
let isAsking = mode === "dialog";
process.stdin.setRawMode(true).setEncoding("utf8");
log("starts", process.pid);
print(isAsking ? "fake> \nDo you trust this folder? (y/n) " : "\x1b[?2004hfake> ");
process.stdin.on("data", (keys) => {
  if (isAsking) return log("typed-into-dialog", keys);
  const parts = (pending + keys).split("\r");
  pending = parts.pop();
  for (const part of parts) hear(part.replaceAll("\x1b[200~", "").replaceAll("\x1b[201~", ""));
});

function hear(message) {
  log("heard", message);
  if (message === "leave") process.exit(7);
  isAsking = message === "ask me";
  if (isAsking) return print("\nGo on? [y/n] ");
  print("\nworking\n");
  const options = { cwd: process.env.VERIFY_HOME, shell: "bash", stdio: ["ignore", "pipe", "ignore"] };
  if (message.startsWith("do ")) print(execSync(message.slice(3), options).toString());
  print("\nfake> ");
}
