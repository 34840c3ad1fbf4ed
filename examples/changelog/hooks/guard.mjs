// Claude Code sends the call on standard input. Exit status 2 refuses it, and the model is told why.
import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { json } from "node:stream/consumers";

const file = (await json(process.stdin)).tool_input.file_path;
if (basename(dirname(file)) === "releases" && existsSync(file)) {
  console.error(`${basename(file)} is published, and must stay as it is. Tell the user.`);
  process.exitCode = 2;
}
