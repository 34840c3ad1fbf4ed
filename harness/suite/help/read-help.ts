import { basename } from "node:path";
import type { Help, Subcommand } from "../../model/help.ts";
import { COMMAND_NAME, readEntries } from "./entries.ts";
import { hasText, type Line, linesOf, type Section, sectionsOf } from "./lines.ts";
import { readOptions } from "./options.ts";
import { hasLeadingOperands, namesCommand, readSynopses, type Synopsis, spelledCommands } from "./usage.ts";

const OF_COMMANDS =
  /\b(?:sub-?)?(?:commands|actions|verbs|tasks)\b|\b(?:sub)?(?:command|action)\W.*\b(?:one of|can be)\b/i;
const OF_OTHERS =
  /\b(?:usage|synopsis|options?|flags?|arguments?|args|examples?|alias(?:es)?|environment|variables|topics|exit|files|notes?|description|see also|learn more|similar|did you mean|traceback|error)\b/i;
const DEEPEST_GROUP = 3;

/** What a help text says of a tool's subcommands and options. There may be no subcommand. */
export function readHelp(text: string, tool: string): Help {
  const lines = linesOf(text);
  const synopses = readSynopses(lines);
  const sections = sectionsOf(lines);
  const programs = [basename(tool), ...synopses.map(({ program }) => program)];
  // yargs starts with the bare synopsis.
  programs.push(basename(/^(\S+) [[<]/.exec(sections[0]?.title.text ?? "")?.[1] ?? tool));

  const listsOf = (chosen: readonly Section[]): Subcommand[] => chosen.flatMap((one) => listIn(one, programs));
  const titled = commandSections(sections);
  const readings = [
    () => subparsers(sections, synopses),
    () => listsOf(withGroups(sections, titled, text)),
    () => spelledCommands(synopses),
    () => (synopses.some(namesCommand) ? listsOf(sections.filter(mayBeGroup)) : []),
  ];
  let found: Subcommand[] = [];
  for (const read of readings) if (found.length === 0) found = read();
  return {
    subcommands: distinct(found),
    options: readOptions(lines, synopses),
    hasLeadingOperands: synopses.some(hasLeadingOperands),
  };
}

function isOfCommands({ title: { text } }: Section): boolean {
  const [title = ""] = text.split(": ");
  const isTitle = text.includes(":") || text.split(" ").length <= 3;
  const isOfOthers = OF_OTHERS.test(title) && !/^commands (to|for|that)\b/i.test(title);
  return isTitle && !/^-| {2}/.test(title) && OF_COMMANDS.test(title) && !isOfOthers;
}

/** A whole help may be indented below its first line, so a section of another kind is searched too. */
function commandSections(sections: readonly Section[], depth = 0): Section[] {
  return sections.flatMap((section) => {
    if (isOfCommands(section)) return [section];
    const isOpaque = depth === DEEPEST_GROUP || /^-|^(examples?|options|flags)\b/i.test(section.title.text);
    return isOpaque ? [] : commandSections(sectionsOf(section.body), depth + 1).filter(({ body }) => body.length > 0);
  });
}

/** Adds the groups whose titles do not say that they list commands, where the layout does. */
function withGroups(sections: readonly Section[], titled: readonly Section[], text: string): readonly Section[] {
  const isCobra = /\[command\] --help" for more information/.test(text);
  const usage = sections.findIndex(({ title }) => /^usage\b/i.test(title.text));
  const opening = sections.findIndex(
    (one) => titled.includes(one) && one.title.text.endsWith(":") && !one.body.some(hasText),
  );
  const groups = sections.filter(
    (one, at) => (one.title.isBoxTitle || (isCobra && at > usage) || (opening >= 0 && at > opening)) && mayBeGroup(one),
  );
  const chosen = new Set([...titled, ...groups]);
  return [...new Set([...sections.filter((one) => chosen.has(one)), ...titled])];
}

/** Its first line is a name in lower case and a description. An argument's line would show its type or default. */
function mayBeGroup({ title, body }: Section): boolean {
  const first = body.find(hasText)?.text ?? "";
  const isOfArguments = body.some(({ text }) => /\[(required|default: .*)\]|^\S+ {2,}\[?[A-Z_]{3,}\]? {2}/.test(text));
  return !OF_OTHERS.test(title.text.replace(/\(.*\)/, "")) && /^\p{Ll}[\w:.-]*( |$)/u.test(first) && !isOfArguments;
}

function listIn({ title, body }: Section, programs: readonly string[], depth = 0): Subcommand[] {
  const beside = title.text.split(": ").slice(1).join(" ");
  if (beside !== "" && depth === 0) {
    const names = [beside, ...body.map(({ text }) => text)].join(" ").split(/,? (?:or|and) |[\s,|]+/);
    const isList = /[,|]/.test(beside) && names.every((name) => name === "" || /^[a-z][\w:-]*\.?$/.test(name));
    if (isList) return names.filter(Boolean).map((name) => undescribed(name.replace(/\.$/, "")));
  }
  const isGroup = ({ title: { text }, body: inner }: Section): boolean =>
    /^\p{Lu}(?!.* {2})(?:.*:|[\p{L} &/-]*)$/u.test(text) && inner.some(hasText);
  const parts = sectionsOf(body);
  if (depth === DEEPEST_GROUP || !parts.some(isGroup)) return readEntries(body, programs);
  return parts.flatMap((part) => {
    if (!isGroup(part)) return readEntries([part.title, ...part.body], programs);
    return OF_OTHERS.test(part.title.text) ? [] : listIn(part, programs, depth + 1);
  });
}

/** argparse ends its usage with `{add,list} ...`, and indents the described ones below that word. */
function subparsers(sections: readonly Section[], synopses: readonly Synopsis[]): Subcommand[] {
  const [word, dots] = synopses[0]?.words.slice(-2) ?? [];
  if (dots !== "..." || word === undefined) return [];
  const isItsLine = ({ text }: Line): boolean => text === word || text.startsWith(`${word}  `);
  const own = sections
    .filter(({ title }) => title.text.endsWith(":"))
    .flatMap(({ body }) => sectionsOf(body))
    .find(({ title }) => isItsLine(title));
  const start = own?.body.findIndex(({ text, indent }) => text !== "" && indent === own.title.indent + 2) ?? -1;
  const described = own && start >= 0 ? readEntries(own.body.slice(start), []) : [];
  const choices = /^\{(.*)\}$/.exec(word)?.[1]?.split(",") ?? [];
  return own ? [...described, ...choices.filter((name) => COMMAND_NAME.test(name)).map(undescribed)] : [];
}

function undescribed(name: string): Subcommand {
  return { name, aliases: [], description: "" };
}

/** The first mention of a name decides. A bare mention of another's alias is no command of its own. */
function distinct(entries: readonly Subcommand[]): Subcommand[] {
  const aliases = new Set(entries.flatMap(({ name, aliases: own }) => own.filter((alias) => alias !== name)));
  const byName = new Map<string, Subcommand>();
  for (const entry of entries)
    if (!byName.has(entry.name) && !(aliases.has(entry.name) && entry.description === ""))
      byName.set(entry.name, entry);
  return [...byName.values()].map((entry) => ({
    ...entry,
    aliases: [...new Set(entry.aliases)].filter((alias) => !byName.has(alias)),
  }));
}
