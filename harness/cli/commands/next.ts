import { addAbortSignal } from "node:stream";
import { text as readAll } from "node:stream/consumers";
import { Option } from "commander";
import { answerStop, DEFAULT_BOUND, HIGHEST_BOUND } from "../../guide/hook.ts";
import { type Advice, advise, queuedAdvice } from "../../guide/next.ts";
import { Queue } from "../../guide/queue.ts";
import { readSituation } from "../../guide/situation.ts";
import { stateFolder } from "../../guide/state.ts";
import { Refusal } from "../../model/refusal.ts";
import { plural } from "../../model/words.ts";
import { defineCommand, wholeNumber } from "../command.ts";
import { examineSuite } from "../examine.ts";
import { locateSuite } from "../locate.ts";
import { complain, print, printJson, printLines } from "../output.ts";

interface Options {
  add?: string[];
  list?: boolean;
  drain?: boolean;
  peek?: boolean;
  hook?: boolean;
  max?: number;
  json?: boolean;
}

const INPUT_DEADLINE_MS = 5000;

// To Claude Code, status 2 means "go on, with this error as your prompt". Even a mistyped flag must not do that.
if (process.argv.includes("--hook"))
  process.once("exit", (status) => {
    if (status === 2) process.exitCode = 1;
  });

export default defineCommand<Options>({
  about: `Prints the prompt for the next right action, and the reason on standard error. The first that fits wins:
the oldest queued request; unblock, when health is not good; close-session, when it is late and work is uncommitted;
orient, after three idle days; stalled, when the same advice has come five times; next-best.
With --hook it is a Stop hook for Claude Code, which continues the agent with that prompt.`,
  exits: {
    0: "the advice was printed, or the queue was changed or listed",
    1: "with --hook, in place of 2: the agent may stop, and the cause is on standard error",
  },
  declare: (command) =>
    command
      .addOption(
        new Option("--add <text>", "queue a request; may be given more than once")
          .argParser((text, earlier: string[] = []) => [...earlier, text])
          .conflicts(["list", "drain", "peek", "hook"]),
      )
      .addOption(new Option("--list", "list the queued requests").conflicts(["drain", "hook"]))
      .option("--drain", "take all queued requests at once")
      .addOption(new Option("--peek", "take nothing from the queue, and remember nothing").conflicts("hook"))
      .option("--hook", "answer a Claude Code Stop event, read from standard input")
      .option("--max <n>", `with --hook: continue at most N times in a row (default: ${DEFAULT_BOUND})`, wholeNumber(1))
      .option("--json", "print the advice, or the queue, as JSON"),

  async act(_, options) {
    if (options.max !== undefined && (!options.hook || options.max > HIGHEST_BOUND))
      throw new Refusal(`--max goes with --hook, and up to ${HIGHEST_BOUND}: Claude Code continues no more often`);
    if (options.add?.some((text) => text.trim() === "")) throw new Refusal("--add needs the text of a request");
    const suite = await locateSuite(options);
    const state = await stateFolder(suite.checkout);
    const queue = new Queue(state);
    for (const text of options.add ?? []) queue.add(text);
    if (options.add || options.list) {
      const waiting = queue.list();
      if (options.json) return printJson(waiting);
      if (options.add) return print(`queued; ${plural(waiting.length, "request")} waiting`);
      return printLines(waiting.map((text, index) => `${index + 1}. ${text}`));
    }

    const decide = async (): Promise<Advice> => {
      const requests = queue[options.peek ? "list" : "take"](options.drain ? undefined : 1);
      if (requests.length > 0) return queuedAdvice(requests);
      return advise(await readSituation(suite, await examineSuite(suite)), state, options);
    };
    if (options.hook)
      return printJson(await answerStop(await hookInput(), state, options.max ?? DEFAULT_BOUND, decide));
    const advice = await decide();
    complain(`${advice.prompt}: ${advice.reason}`);
    return options.json ? printJson(advice) : advice.text === "" ? 0 : print(advice.text);
  },
});

/** An input that is left open reads as none. */
function hookInput(): Promise<string> {
  return readAll(addAbortSignal(AbortSignal.timeout(INPUT_DEADLINE_MS), process.stdin)).catch(() => "");
}
