import { fstatSync, writeFileSync } from "node:fs";
import { codeOf, messageOf } from "../model/refusal.ts";
import { oneLine } from "../model/words.ts";

let isLost = false;

/** Output that did not arrive, as in a full disk or a reader that has gone, is no success, and no reason to skip the clean-up. */
function loseOutput(error: unknown): void {
  if (isLost) return;
  isLost = true;
  complain(
    `cannot write to standard output: ${codeOf(error) === "EPIPE" ? "its reader has closed it" : messageOf(error)}`,
  );
  process.on("exit", (status) => {
    process.exitCode = status || 2;
  });
}

process.stdout.on("error", loseOutput);
process.stderr.on("error", () => {});
const isFile = fstatSync(process.stdout.fd).isFile();

/** Prints a line, and returns the exit status of success. */
export function print(text: string): 0 {
  try {
    // The stream takes a write that a full disk cut short for a whole one.
    if (isFile) writeFileSync(process.stdout.fd, `${text}\n`);
    else process.stdout.write(`${text}\n`);
  } catch (error) {
    loseOutput(error);
  }
  return 0;
}

/** For lines that hold a user's text. */
export function printLines(lines: readonly string[]): 0 {
  return lines.length > 0 ? print(lines.map(oneLine).join("\n")) : 0;
}

export function printJson(value: unknown): 0 {
  return print(JSON.stringify(value, null, 2));
}

export function complain(message: string): void {
  process.stderr.write(`verify: ${message.split("\n").map(oneLine).join("\n")}\n`);
}
