// What a command does with the files that its words name.

import { basename } from "node:path";
import { HOOK_LINK } from "./hook.ts";
import type { Reference, Template, Use } from "./reading.ts";
import { ANY, pathsInProse } from "./reading.ts";
import { literalOf } from "./shell-words.ts";

export interface CommandWord {
  template: Template;
  /** Without its quotes, and with its expansions as written. */
  text: string;
}

export interface CommandUse {
  references: Reference[];
  /** Texts that a shell runs in turn, with the use of whatever they start. */
  nested: { text: string; use: Use }[];
}

const words = (list: string): Set<string> => new Set(list.split(" "));

/** These start the next word in the open. */
const WRAPPERS = words("exec command builtin nohup setsid env bash");
const LOOKERS = words("[ test dirname basename realpath readlink mkdir rm touch chmod type which");
const PRINTERS = words("echo printf :");
const WALKERS = words("find ls tar rsync du zip tree rg ag ack run-parts make shellcheck");
/** These walk the folder that they are in, whatever else they are given. */
const OWN_FOLDER_WALKERS = words("git make rg ag ack");
const READERS = words("cat find grep head tail cmp diff wc cp");
const INTERPRETER = /^(node|python[\d.]*|ruby|perl|php|deno|bun|tsx|npx|uv|xargs)$/;
const OTHER_SHELLS = words("sh dash ash ksh mksh zsh");
/** These give what they start an environment of their own. */
const ELSEWHERE = words("sudo doas su docker podman systemd-run bwrap");
const HIDERS = new Set([...OTHER_SHELLS, ...ELSEWHERE, "env", "exec", "bash"]);

function isPrinter(name: string | undefined): boolean {
  return PRINTERS.has(name ?? "");
}

/** With `isCheck`, the command is the suite's own, and whatever is given a folder is taken to read it. */
export function useOfCommand(all: readonly CommandWord[], { isCheck = false, isOutputUsed = false }): CommandUse {
  const [head, ...args] = withoutWrappers(all);
  if (!head) return { references: [], nested: [] };
  const name = literalOf(head.template);
  const command = isCheck ? undefined : name;
  const each = (use: Use, more: Partial<Reference> = {}): Reference[] =>
    args.map(({ template }) => ({ word: template, use, ...more }));
  const prose = (): Reference[] =>
    args
      .filter(({ text }) => /[\s=:(]/.test(text))
      .flatMap(({ text }) => pathsInProse(text))
      .map((path) => ({ word: [path], use: "read", command, isProse: true }));

  if (isPrinter(name))
    return { references: isOutputUsed ? [...each("read"), ...prose()] : each("read", { isPrinted: true }), nested: [] };
  if (name === "." || name === "source") return { references: targetIn(args, "source"), nested: [] };
  if (name === "eval")
    return { references: [], nested: [{ text: args.map(({ text }) => text).join(" "), use: "eval" }] };
  if (name === "trap") return { references: [], nested: args.slice(0, 1).map(({ text }) => ({ text, use: "start" })) };
  if (LOOKERS.has(name ?? "") && !args.some(({ text }) => text === "-s"))
    return { references: each("look"), nested: [] };

  const hidden = useOfHider(all);
  const texts = [head, ...args].map(({ text }) => basename(text));
  const isInterpreted = texts.some((text) => INTERPRETER.test(text));
  // What a bash script does with a folder is read in that script.
  const isOpaque = isInterpreted || (head.text.includes("/") && !head.text.endsWith(".sh"));
  const walks =
    walksFolders(texts) || (texts[0] !== "git" && (isCheck || isOpaque)) || (isCheck && texts.includes("clone"));
  const mayRun = (isCheck && !READERS.has(name ?? "")) || name === undefined || isInterpreted;
  const open: Reference[] = [
    { word: head.template, use: "start" },
    ...each(walks ? "walk" : "read", { mayRun, command }),
    ...prose(),
  ];
  const takesOwnFolder = OWN_FOLDER_WALKERS.has(texts[0] ?? "") ? !texts.includes("-C") : args.every(isSetting);
  const implicit: Reference[] = walksFolders(texts) && takesOwnFolder ? [{ word: ["."], use: "walk" }] : [];
  const settings = all
    .slice(0, all.indexOf(head))
    .map(({ template }): Reference => ({ word: settingValue(template), use: "read" }));
  return { references: [...open, ...implicit, ...settings, ...hidden.references], nested: hidden.nested };
}

/** Finds what hides a start anywhere among the words, since a function or an array may stand before it. */
export function useOfHider(all: readonly CommandWord[]): CommandUse {
  for (const [index, { text }] of all.entries()) {
    const program = text.slice(text.lastIndexOf("/") + 1);
    if (!HIDERS.has(program)) continue;
    const rest = all.slice(index + 1);
    const use = hiddenUse(program, rest);
    if (!use) continue;
    const operands = rest.filter((word) => !isSetting(word) && !OTHER_SHELLS.has(word.text) && word.text !== "bash");
    const [first] = operands;
    const isInline = first && rest[rest.indexOf(first) - 1]?.text.match(/^-\w*c$/);
    const others = operands.slice(1).map(({ template }): Reference => ({ word: template, use }));
    if (isInline) return { references: others, nested: [{ text: first.text, use: use === "shell" ? "eval" : use }] };
    return { references: [...targetIn(operands, use), ...others], nested: [] };
  }
  return { references: [], nested: [] };
}

/** Whether a word such as `BASH_ENV=` takes the hook away. One that passes its value on does not. */
export function dropsHook(setting: string): boolean {
  return /^(BASH_ENV|POSIXLY_CORRECT)=/.test(setting) && !passesHook(setting);
}

function passesHook(setting: string): boolean {
  return (
    /^BASH_ENV=\$\{?BASH_ENV\b/.test(setting) || (setting.startsWith("BASH_ENV=") && setting.endsWith(`/${HOOK_LINK}`))
  );
}

function hiddenUse(program: string, rest: readonly CommandWord[]): Use | undefined {
  if (OTHER_SHELLS.has(program)) return "shell";
  if (ELSEWHERE.has(program)) return "blind";
  const end = rest.findIndex((word, index) => !isSetting(word) && rest[index - 1]?.text !== "-u");
  const options = rest.slice(0, end < 0 ? undefined : end).map(({ text }) => text);
  const has = (pattern: RegExp): boolean => options.some((option) => pattern.test(option));
  if (program === "bash") return has(/^(-[a-z]*[pi][a-z]*|--posix)$/) ? "blind" : undefined;
  if (program === "exec") return has(/^-[al]*c/) ? "blind" : undefined;
  if (program !== "env" || options.some(passesHook)) return undefined;
  return has(/^(-[a-z]*i[a-z]*|-|--ignore-environment|(-u|--unset=)?BASH_ENV)$/) || options.some(dropsHook)
    ? "blind"
    : undefined;
}

function targetIn(operands: readonly CommandWord[], use: Use): Reference[] {
  const target = operands.find(({ text }) => text !== "--" && text !== "BASH_ENV");
  return [{ word: target?.template ?? [ANY], use, isTarget: true }];
}

function withoutWrappers(all: readonly CommandWord[]): readonly CommandWord[] {
  let rest = all;
  while (WRAPPERS.has(rest[0]?.text ?? "")) {
    const next = rest.findIndex(({ text }, index) => index > 0 && !/^\w+=/.test(text));
    // With an option it may do something else: `bash -n` only reads.
    if (next < 0 || rest[next]?.text.startsWith("-")) break;
    rest = rest.slice(next);
  }
  return rest;
}

function walksFolders([program = "", ...args]: readonly string[]): boolean {
  if (program === "git")
    return (
      args.includes("grep") || args.includes("archive") || args.findLast((arg) => !arg.startsWith("-")) === "ls-files"
    );
  if (["grep", "egrep", "fgrep", "cp", "diff"].includes(program))
    return args.some((arg) => /^(-[a-zA-Z]*[rRa]|--recursive)/.test(arg));
  return WALKERS.has(program);
}

function isSetting({ text }: CommandWord): boolean {
  return /^(-|\w+=)/.test(text);
}

/** What follows `NAME=`. */
function settingValue([first, ...rest]: Template): Template {
  return typeof first === "string" ? [first.replace(/^\w+=/, ""), ...rest] : [];
}
