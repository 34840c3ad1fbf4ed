import { oneLine } from "../model/words.ts";

// A reader that has gone, such as `head`, is no reason to skip the clean-up.
process.stdout.on("error", () => {});
process.stderr.on("error", () => {});

/** Prints a line, and returns the exit status of success. */
export function print(text: string): 0 {
  process.stdout.write(`${text}\n`);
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
