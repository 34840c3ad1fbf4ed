// Reads the lines of one list of commands.

import type { Subcommand } from "../../model/help.ts";
import { splitNames } from "../../model/words.ts";
import { hasText, type Line } from "./lines.ts";

const WORD = String.raw`[\p{L}\p{N}_](?:[\p{L}\p{N}_:.+-]*[\p{L}\p{N}_+])?`;
export const COMMAND_NAME: RegExp = new RegExp(`^${WORD}$`, "u");
/** `add`, `add|a`, `rm, remove`, `greet (g)`, `query*` or `auth:`, and then the rest. */
const NAMES = new RegExp(
  String.raw`^(${WORD})(\*)?((?: ?[,|/] ?-{0,2}${WORD})*)(?: ?\((?:alias(?:es)?:? |or )?(${WORD}(?:[,|] ?${WORD})*)\))?(:)?(?: (.*))?$`,
  "u",
);
const ARGUMENTS =
  /^(?:(?:\[(?:[^[\]]|\[[^[\]]*\])*\]|<[^<>]*>|\{[^{}]*\}|"[^"]*"|--?\w\S*|[A-Z][A-Z\d_#]+)\.*(?: |$)|\.\.\. ?)*/;
const GAP = / {2,}(?:(?:--?|[–—#:]) +)?| (?:--?|[–—#:]) +/;
const ALIAS_NOTE = /[[(]alias(?:es)?: ([^\])]*)[\])]/;

/** A line of the list, and those that continue it. */
interface Item {
  line: Line;
  below: string[];
  /** A blank line stands before it. */
  isApart: boolean;
}

/** `programs` are the words that may stand for the tool itself at the start of each line. */
export function readEntries(body: readonly Line[], programs: readonly string[]): Subcommand[] {
  const items = withoutProgram(itemsOf(body), programs);
  const bare = bareNames(items);
  if (bare) return bare.map((name) => ({ name, aliases: [], description: "" }));
  const column = descriptionColumn(items);
  const hasParagraphs = items.slice(1).some(({ isApart }) => isApart);
  const entries: Subcommand[] = [];
  let undescribed: Subcommand[] = [];
  for (const item of items) {
    const entry = entryOf(item, column);
    if (!entry) continue;
    if (item.isApart) undescribed = [];
    // Several spellings, each on a line of its own, may share the description below the last.
    const isShared = hasParagraphs && column === undefined && item.below.length > 0;
    const [first, ...others] = isShared ? undescribed : [];
    if (first) {
      entries.length -= others.length;
      first.aliases.push(...[...others, entry].flatMap(({ name, aliases }) => [name, ...aliases]));
      first.description = entry.description;
    } else entries.push(entry);
    if (entry.description === "") undescribed.push(entry);
    else undescribed = [];
  }
  return entries;
}

function itemsOf(body: readonly Line[]): Item[] {
  const items: Item[] = [];
  for (const [at, line] of body.entries()) {
    if (!hasText(line)) continue;
    const last = items.at(-1);
    const isApart = body[at - 1]?.text === "";
    const isInQuote = last && !isApart && !GAP.test(last.line.text) && last.line.text.split('"').length % 2 === 0;
    if (last && isInQuote && line.text.includes('"'))
      last.line = { ...last.line, text: `${last.line.text} ${line.text}` };
    else if (last && line.indent > last.line.indent) last.below.push(line.text);
    else items.push({ line: { ...line, text: line.text.replace(/^[-*•] +/, "") }, below: [], isApart });
  }
  return items;
}

function withoutProgram(items: Item[], programs: readonly string[]): Item[] {
  const startOf = ({ line }: Item): string | undefined => /^(?:\$ )?(\S+)(?: (?=\S)|$)/.exec(line.text)?.[1];
  const isProgram = (item: Item): boolean => programs.includes(startOf(item)?.replace(/^.*\//, "") ?? "");
  // One line alone among others is a subcommand that has the tool's name.
  if (items.filter(isProgram).length * 2 < items.length) return items;
  return items
    .filter(isProgram)
    .map((item) => ({ ...item, line: { ...item.line, text: item.line.text.replace(/^(?:\$ )?\S+ ?/, "") } }));
}

/** A list that is only names, with commas or in columns. */
function bareNames(items: readonly Item[]): string[] | undefined {
  const rows = items.map(({ line }) => line.text.replace(/[,.]$/, "").split(/, *| {2,}/));
  const isBare = items.every(({ below }) => below.length === 0) && rows.flat().every((name) => COMMAND_NAME.test(name));
  const isInColumns = rows.some((row) => row.length > 2) && rows.flat().every((name) => name === name.toLowerCase());
  return isBare && isInColumns ? rows.flat() : undefined;
}

/** Where most descriptions start. */
function descriptionColumn(items: readonly Item[]): number | undefined {
  const counts = new Map<number, number>();
  for (const { line } of items) {
    const gap = GAP.exec(line.text);
    if (gap) counts.set(gap.index + gap[0].length, (counts.get(gap.index + gap[0].length) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

function entryOf({ line: { text }, below }: Item, column: number | undefined): Subcommand | undefined {
  // The longest name may have a single space after it.
  const fillsColumn = column !== undefined && text.indexOf(" ") === column - 1;
  const gap = fillsColumn ? / +/.exec(text) : GAP.exec(text);
  const [, name, star, others = "", bracketed = "", colon, rest = ""] = NAMES.exec(text.slice(0, gap?.index)) ?? [];
  if (name === undefined) return undefined;
  const words = gap ? "" : rest.replace(ARGUMENTS, "");
  const isProse = /^\p{Lu}/u.test(name) || (column !== undefined && words === rest && !colon && below.length === 0);
  if (!gap && (words === "" ? /^\p{Lu}/u.test(name) && colon : isProse)) return undefined;

  const beside = gap ? text.slice(gap.index + gap[0].length) : words;
  // Arguments may have a column of their own.
  const [first = "", ...later] = beside.split(/ {2,}/);
  const own = later.length > 0 && first.replace(ARGUMENTS, "") === "" ? later : [beside];
  const described = [...own, ...below].join(" ").replace(/\s+/g, " ");
  const aliases = splitNames(`${others} ${bracketed} ${ALIAS_NOTE.exec(described)?.[1] ?? ""}`.replace(/[|/]/g, " "));
  const description = described.replace(ALIAS_NOTE, "").replace("[default]", "").replace(/ +/g, " ").trim();
  return { name, aliases, description, ...((star || described.includes("[default]")) && { isDefault: true }) };
}
