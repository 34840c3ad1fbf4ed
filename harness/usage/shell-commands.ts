// What a command does with the files that its words name.

import { basename } from "node:path";
import type { Copy, Reference, Template, Use } from "./reading.ts";
import { pathsInProse } from "./reading.ts";
import { INCLUDERS, innerCommand, useOfHider } from "./shell-hiders.ts";
import type { CommandUse, CommandWord } from "./shell-words.ts";
import { isSetting, literalOf, setOf } from "./shell-words.ts";

/** These start the next word in the open. */
const WRAPPERS = setOf("exec command builtin nohup setsid env bash");
const LOOKERS = setOf("[ test dirname basename realpath readlink mkdir rm touch chmod type which");
const PRINTERS = setOf("echo printf :");
const WALKERS = setOf("find ls tar rsync du zip tree rg ag ack run-parts make shellcheck");
/** These walk the folder that they are in, whatever else they are given. */
const OWN_FOLDER_WALKERS = setOf("git make rg ag ack");
const READERS = setOf("cat find grep head tail cmp diff wc cp");
const INTERPRETER = /^(node|python[\d.]*|ruby|perl|php|deno|bun|tsx|npx|uv|xargs)$/;
const COPIERS = setOf("cp ln install rsync");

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

  if (PRINTERS.has(name ?? ""))
    return { references: isOutputUsed ? [...each("read"), ...prose()] : each("read", { isPrinted: true }), nested: [] };
  if (INCLUDERS.has(name ?? "")) return useOfHider([head, ...args]);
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
  const implicit: Reference[] =
    walksFolders(texts) && takesOwnFolder(texts[0] ?? "", args) ? [{ word: ["."], use: "walk" }] : [];
  const settings = all
    .slice(0, all.indexOf(head))
    .map(({ template }): Reference => ({ word: settingValue(template), use: "read" }));
  return { references: [...open, ...implicit, ...settings, ...hidden.references], nested: hidden.nested };
}

/** What a command copies or links, each with where to. `output` is the file that it prints to. */
export function copiesIn(all: readonly CommandWord[], output: Template | undefined): Copy[] {
  const [head, ...args] = innerCommand(all);
  if (head?.text === "cat" && output) return args.map(({ template }) => ({ from: template, to: output }));
  const operands = COPIERS.has(head?.text ?? "") ? args.filter(({ text }) => !text.startsWith("-")) : [];
  const to = operands.pop()?.template ?? [];
  return operands.map(({ template }) => ({ from: template, to }));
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

/** Whether a program that walks folders may have been given none. */
function takesOwnFolder(program: string, args: readonly CommandWord[]): boolean {
  if (OWN_FOLDER_WALKERS.has(program)) return !args.some(({ text }) => text === "-C");
  if (program === "find") return /^$|^[-(!]/.test(args[0]?.text ?? "");
  const operands = args.filter((arg, index) => !isSetting(arg) && !/^-[eABCm]$/.test(args[index - 1]?.text ?? ""));
  const hasBarePattern = program.endsWith("grep") && !args.some(({ text }) => text === "-e");
  return operands.length <= (hasBarePattern ? 1 : 0);
}

/** What follows `NAME=`. */
function settingValue([first, ...rest]: Template): Template {
  return typeof first === "string" ? [first.replace(/^\w+=/, ""), ...rest] : [];
}
