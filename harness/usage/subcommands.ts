import { basename } from "node:path";
import type { Help } from "../model/help.ts";
import type { ScriptState } from "../model/script-state.ts";
import { subcommandsOf } from "./invocation.ts";
import { realPathOf } from "./starts.ts";
import { filesOfCommand, leadsToCheckout, type Observed, unseenStartOf } from "./states.ts";

/** An entry point that has subcommands. `file` is the real path of its script, if it is one. */
export interface ObservedTool {
  name: string;
  file?: string;
  help: Help;
}

/** Returns a function that gives the state of a subcommand, by its name or an alias. */
export function subcommandStates(tool: ObservedTool, observed: Observed): (name: string) => ScriptState {
  const readings = argumentListsOf(tool, observed).map((args) => subcommandsOf(args, tool.help));
  const argv = Object.hasOwn(observed.commands, tool.name) ? observed.commands[tool.name] : undefined;
  const unseen = unseenStartOf(tool.name, tool.file, observed);
  return (word) => {
    const { name = word } = tool.help.subcommands.find(({ aliases }) => aliases.includes(word)) ?? {};
    const possible = readings.filter((reading) => reading.has(name));
    if (possible.length > 0 && argv && !leadsToCheckout(argv, observed.suite))
      return { state: "not observed", cause: "outside" };
    if (possible.some(({ size }) => size === 1)) return { state: "ran" };
    if (possible.length > 0) return { state: "not observed", cause: "arguments" };
    return unseen ? { state: "not observed", ...unseen } : { state: "did not run" };
  };
}

/** What each start that was seen gave to the tool, by whichever command or path. */
function argumentListsOf({ name, file }: ObservedTool, { starts, commands, isShim, suite }: Observed): string[][] {
  const argv = (Object.hasOwn(commands, name) ? commands[name] : undefined) ?? [];
  const lists = file ? [...(starts.argumentLists.get(file) ?? [])] : [];
  const script = filesOfCommand(argv, suite.checkout)[0];
  if (script) {
    const given = argv.slice(argv.indexOf(script) + 1);
    const direct = starts.argumentLists.get(realPathOf(script) ?? script) ?? [];
    // The command's own options may be left out. Its own words may not: they could name another subcommand.
    for (const args of direct) {
      if (startsWith(args, given)) lists.push(args.slice(given.length));
      else if (given[0]?.startsWith("-")) lists.push(args);
    }
  }
  for (const [path, calls] of starts.called) {
    const other = isShim(path) ? commands[basename(path)] : undefined;
    if (!other) continue;
    const isOfScript = file !== undefined && realPathOf(other[0] ?? "") === file;
    const skipped = argv.length > 0 && startsWith(other, argv) ? argv.length : isOfScript ? 1 : undefined;
    if (skipped !== undefined) for (const args of calls) lists.push([...other.slice(skipped), ...args]);
  }
  return lists;
}

function startsWith(words: readonly string[], start: readonly string[]): boolean {
  return start.every((word, at) => words[at] === word);
}
