// Node cannot open a pseudo-terminal by itself, so util-linux's `script` lends one.
import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { join as shellLine } from "shlex";
import { leaveEvents } from "../../model/event-file.ts";
import { LIMITS } from "../../model/limits.ts";
import { excerpt } from "../../model/words.ts";
import { Capture } from "../../sandbox/capture.ts";

const PROMPT_SEC = 30;
/** A program may switch the terminal's mode just after its question, and that drops what was typed. */
const TYPING_MS = 30;
/** After this much silence with no answer left, the input ends, so that a further question cannot hang. */
const END_OF_INPUT_MS = 2000;
/** As of `timeout`, which no claim takes for a refusal. */
const MISSED_STATUS = 124;

/** The arguments are the file for events, the number of answers, each question with its answer, and the command. */
export async function runOnTerminal([events = "", count = "0", ...rest]: string[]): Promise<number> {
  const dialogue = rest.splice(0, 2 * Number(count));
  const line = `stty cols 80 rows 24; exec env ${shellLine(rest)}`;
  const child = spawn("script", ["--quiet", "--return", "--flush", "--command", line, "/dev/null"]);
  const output = new Capture();
  let unread = "";
  let timer: NodeJS.Timeout | undefined;
  const awaitNext = (): void => {
    clearTimeout(timer);
    timer =
      dialogue.length > 0
        ? setTimeout(() => child.kill(), PROMPT_SEC * 1000)
        : setTimeout(() => child.stdin.end(), END_OF_INPUT_MS);
  };
  const hear = (text: string): void => {
    output.add(Buffer.from(text));
    unread = unread.slice(-LIMITS.lineCharacters) + text;
    for (let [question] = dialogue; question !== undefined; [question] = dialogue) {
      const at = plain(unread).indexOf(question);
      if (at < 0) return;
      unread = plain(unread).slice(at + question.length);
      const [, answer] = dialogue.splice(0, 2);
      setTimeout(() => child.stdin.write(`${answer}\r`), TYPING_MS);
      awaitNext();
    }
    timer?.refresh();
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", hear);
  // It may end without reading what was typed.
  child.stdin.on("error", () => {});
  process.on("SIGTERM", () => child.kill());
  awaitNext();

  const status = await new Promise<number | undefined>((resolve) => {
    child.on("error", () => resolve(undefined)).on("close", (code) => resolve(code ?? MISSED_STATUS));
  });
  clearTimeout(timer);
  const shown = plain(output.text());
  process.stdout.write(shown);
  if (status === undefined) {
    leaveEvents(events, [{ type: "environment", reason: "a terminal needs the program `script`, of util-linux" }]);
  } else if (dialogue.length > 0) {
    const found = excerpt(shown.trim(), LIMITS.excerptCharacters) || "(nothing)";
    const reason = `\`${shellLine(rest)}\` never asked ${JSON.stringify(dialogue[0])}; its terminal showed:\n${found}`;
    leaveEvents(events, [{ type: "fault", reason }]);
  }
  return status === undefined || dialogue.length > 0 ? MISSED_STATUS : status;
}

function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/\r+\n/g, "\n");
}
