// Says which command of a script a note is about. bash gives only a line and a text, and neither is exact.
import { nameOf } from "../assertions/shell-script.ts";
import type { CommandNote } from "./listener.ts";
import type { ScriptCommand, ScriptCommands } from "./script-commands.ts";
import { squash } from "./script-commands.ts";

export type Match = { kind: "ran"; command: ScriptCommand } | { kind: "one of"; commands: ScriptCommand[] };

const NONE: Match = { kind: "one of", commands: [] };
/** cover.sh cuts a longer text, by characters or by bytes. */
const WHOLE_TEXT = 290;

export function matcherFor(script: ScriptCommands): (note: CommandNote) => Match {
  const onLine = byLine(script.counted, ({ from, to }) => [from, to]);
  const inStatement = byLine(script.counted, (command) => script.statementOf(command));
  const substituted = byLine(script.substituted, ({ from, to }) => [from, to]);

  const evals = script.counted.filter(({ node }) => nameOf(node) === "eval");

  /** With no text to go by, the line must be the file's own. Those of an `eval` and of a substitution run on past its end. */
  const isOwnLine = ({ line, called, isInSubshell }: CommandNote, { owner }: ScriptCommand): boolean =>
    called === owner &&
    !evals.some((one) => one.owner === owner && one.to < line) &&
    !(isInSubshell && substituted.has(line));

  return (note) => {
    const { line, text, isInSubshell, mayBeStale } = note;
    const here = onLine.get(line) ?? [];
    const functions = script.heads.get(line);
    const isCut = Buffer.byteLength(text) > WHOLE_TEXT;
    const said = squash(isCut ? text.slice(0, -2) : text);
    const fitting = (commands: readonly ScriptCommand[] = []): ScriptCommand[] =>
      commands.filter((command) => fits(command, said, isCut));
    const own = fitting(here);

    if (mayBeStale) {
      const [only] = here;
      const isSure = only && here.length === 1 && !functions && (own.length > 0 || isOwnLine(note, only));
      return isSure ? { kind: "ran", command: only } : { kind: "one of", commands: here };
    }
    const inner = isInSubshell ? fitting(substituted.get(line)) : [];
    const best = closest(
      [...(own.length > 0 || inner.length > 0 ? own : fitting(inStatement.get(line))), ...inner],
      said,
    );
    const counted = best.filter((command) => !inner.includes(command));
    if (best.length === 1 && counted[0]) return { kind: "ran", command: counted[0] };
    if (best.length > 0) return { kind: "one of", commands: counted };
    // bash also stops at the head of a loop or a `case`, and on entering a function.
    const isHead = /^(for|case|select) |^\(\(/.test(text) || functions?.some((name) => said.includes(name));
    return isHead || (isInSubshell && substituted.has(line)) ? NONE : { kind: "one of", commands: here };
  };
}

function fits({ words, isWhole, text }: ScriptCommand, said: string, isCut: boolean): boolean {
  if (isCut && words.startsWith(said)) return true;
  if (!said.startsWith(words)) return false;
  const rest = said.slice(words.length);
  if (!isWhole) return words !== "" || said[0] === text[0] || text.startsWith("$");
  return text === words ? rest === "" : /^(\d*|&|\{\w+\})[<>]/.test(rest);
}

/** Those whose text goes on like the note's for longest. */
function closest(commands: readonly ScriptCommand[], said: string): ScriptCommand[] {
  const lengths = commands.map(({ text }) => {
    let at = 0;
    while (at < said.length && text[at] === said[at]) at++;
    return at;
  });
  return commands.filter((_, index) => lengths[index] === Math.max(...lengths));
}

function byLine(
  commands: readonly ScriptCommand[],
  linesOf: (command: ScriptCommand) => number[],
): Map<number, ScriptCommand[]> {
  const index = new Map<number, ScriptCommand[]>();
  for (const command of commands) {
    const [from = 0, to = 0] = linesOf(command);
    for (let line = from; line <= to; line++) if (!index.get(line)?.push(command)) index.set(line, [command]);
  }
  return index;
}
