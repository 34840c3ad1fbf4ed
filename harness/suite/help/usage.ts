// Reads the synopsis of a help text: the lines after "Usage:".

import type { Subcommand } from "../../model/help.ts";
import { COMMAND_NAME } from "./entries.ts";
import { bodyAt, hasText, type Line } from "./lines.ts";

/** One way to call the tool. */
export interface Synopsis {
  program: string;
  /** What follows the program. A group in brackets is one word. */
  words: string[];
  description: string;
}

const USAGE = /^(?:usage(?::|$| of \S+:)|synopsis:?$)\s*/i;
const PLACEHOLDER = /^[[<{(]*(?:sub-?)?(?:command|cmd|action|verb|task)s?(?:[\]>})]|\.\.\.|$| )/i;
const INTERPRETER = /^(?:\$ )?(?:(?:\S*\/)?(?:python[\d.]*(?: -m)?|node|bash|sh|ruby|perl) (?=[\w./]))?/;

export function readSynopses(lines: readonly Line[]): Synopsis[] {
  const forms: string[] = [];
  for (const [at, { text }] of lines.entries()) {
    if (!USAGE.test(text)) continue;
    const body = bodyAt(lines, at);
    const own = text.replace(USAGE, "");
    const rest = own === "" ? body.slice(Math.max(body.findIndex(hasText), 0)) : body;
    const end = rest.findIndex((line) => !hasText(line) || line.text.endsWith(":"));
    const written = [own, ...rest.slice(0, end < 0 ? undefined : end).map((line) => line.text)].filter(Boolean);
    const forming = written.map((form) => form.replace(/^or:? +/i, "").replace(INTERPRETER, ""));
    const [program] = forming[0]?.split(" ") ?? [];
    for (const form of forming) {
      if (form.split(" ")[0] === program) forms.push(form);
      else forms.push(`${forms.pop()} ${form}`);
    }
  }
  return forms.map((form) => {
    const [call = "", ...description] = form.split(/ {2,}(?:[#-] )?| # /);
    const [program = "", ...words] = wordsOf(call);
    return { program: program.replace(/^.*\//, ""), words, description: description.join(" ") };
  });
}

function wordsOf(call: string): string[] {
  const words = [""];
  let depth = 0;
  for (const character of call.replaceAll(" | ", "|")) {
    if ("[({<".includes(character)) depth++;
    else if ("])}>".includes(character)) depth = Math.max(depth - 1, 0);
    words.push(character === " " && depth === 0 ? "" : words.pop() + character);
  }
  return words.filter(Boolean);
}

function isOptions(word: string): boolean {
  return /^[[(]+[-+]|^[[<].*\b(?:options?|flags?|opts)\b/i.test(word);
}

export function namesCommand({ words }: Synopsis): boolean {
  return words.some((word) => PLACEHOLDER.test(word));
}

export function hasLeadingOperands({ words }: Synopsis): boolean {
  const at = words.findIndex((word, index) => PLACEHOLDER.test(word) || words[index + 1] === "...");
  return at > 0 && !words.slice(0, at).every(isOptions);
}

/** The words that the synopses spell out in the first place: `tool add FILE`, or `tool {start|stop}`. */
export function spelledCommands(synopses: readonly Synopsis[]): Subcommand[] {
  const entries = synopses.flatMap(({ words, description }): Subcommand[] => {
    const word = words.find((one) => !isOptions(one)) ?? "";
    const choices = (/^[[({<](.*)[\])}>]$/.exec(word)?.[1] ?? word).split(/[|,]/);
    const names = choices
      .map((choice) => choice.trim().split(" ")[0] ?? "")
      .filter((name) => COMMAND_NAME.test(name) && name === name.toLowerCase() && !PLACEHOLDER.test(name));
    if (choices.length === 1 && choices[0] !== word) return [];
    // Among several forms, `rm|remove FILE` is one command. In brackets, or in the only form, each is its own.
    const areAliases = synopses.length > 1 && /^\w/.test(word) && description !== "";
    if (areAliases) return names.slice(0, 1).map((name) => ({ name, aliases: names.slice(1), description }));
    return names.map((name) => ({ name, aliases: [], description }));
  });
  // One word alone, as in `tool file`, is as likely to stand for an argument.
  return new Set(entries.map(({ name }) => name)).size > 1 ? entries : [];
}
