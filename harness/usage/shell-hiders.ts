// How a command can run a script without the hook's noting it.

import { basename } from "node:path";
import { HOOK_LINK } from "./hook.ts";
import type { Reference, Use } from "./reading.ts";
import { ANY, STAR } from "./reading.ts";
import type { CommandUse, CommandWord } from "./shell-words.ts";
import { isSetting, literalOf, setOf } from "./shell-words.ts";

/** These run their text in the shell that calls them. */
export const INCLUDERS: ReadonlySet<string> = setOf(". source eval");
const OTHER_SHELLS = setOf("sh dash ash ksh mksh zsh");
/** These give what they start an environment of their own. */
const ELSEWHERE = setOf("sudo doas su docker podman systemd-run bwrap");
const HIDERS = new Set([...OTHER_SHELLS, ...ELSEWHERE, "env", "exec", "bash"]);
/** These run none of their words, so `grep sudo FILE` hides nothing. The last four are the shell library's. */
const RUN_NOTHING = setOf(
  "[ test type which echo printf : cat grep egrep fgrep rg sed awk jq head tail cmp diff wc sort cut tr tee " +
    "ls cd pushd cp mv ln rm mkdir touch chmod shellcheck contains lacks printed refused",
);
/** What only passes a command on, with the number of words that it takes for itself. */
const PASSERS = new Map(
  Object.entries({ run: 1, claim: 2, within: 2, timeout: 2, exec: 1, command: 1, builtin: 1, nohup: 1, env: 1 }),
);
const TAKES_VALUE = /^([-+][a-z]*[oO]|-[uCa]|--rcfile|--init-file|--unset|--chdir)$/;
const NOTHING: CommandUse = { references: [], nested: [] };

/** A hider may stand anywhere among the words, since a function or an array may come before it. */
export function useOfHider(all: readonly CommandWord[]): CommandUse {
  const words = innerCommand(all);
  const [name = "", first = ""] = words.map(({ text }) => text);
  if (name === "." || name === "source") return { references: targetIn(words.slice(1), "source"), nested: [] };
  if (name === "eval") return { references: [], nested: [{ text: lineOf(words.slice(1)), use: "eval" }] };
  if (RUN_NOTHING.has(name) || (name === "command" && /^-p?[vV]/.test(first))) return NOTHING;
  // The last word that a script is given, as in `bin/tool completion zsh`, has nothing after it to run.
  const isScript = words.length > 1 && name.includes("/") && !["env", "xargs"].includes(basename(name));
  for (const [index, { text }] of (isScript ? words.slice(0, -1) : words).entries()) {
    const rest = words.slice(index + 1);
    const use = HIDERS.has(basename(text)) && hiddenUse(basename(text), rest);
    if (use) return useOfOperands(name === "find" ? withFoundFiles(rest, words) : rest, use);
  }
  return NOTHING;
}

/** The command itself, without those before it that only pass it on. */
export function innerCommand(all: readonly CommandWord[]): readonly CommandWord[] {
  const own = PASSERS.get(all[0]?.text ?? "");
  const start = all.findIndex(({ text }, index) => own && index >= own && (!/^\w+=/.test(text) || dropsHook(text)));
  const next = all[start];
  // With an option it may do more than that, as `exec -c` does.
  return !next || isSetting(next) ? all : innerCommand(all.slice(start));
}

/** Whether a shell among the words runs what comes on standard input. */
export function runsItsInput(all: readonly CommandWord[]): boolean {
  const words = innerCommand(all);
  const shell = words.findLastIndex(({ text }) => isShell(basename(text)));
  if (shell < 0 || RUN_NOTHING.has(words[0]?.text ?? "")) return false;
  const rest = words.slice(shell + 1);
  const options = optionsIn(rest);
  return !options.includes("-n") && (options.length === rest.length || options.some((one) => /^-[a-z]*s/.test(one)));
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
  if (ELSEWHERE.has(program)) return "blind";
  const options = optionsIn(rest);
  const has = (pattern: RegExp): boolean => options.some((option) => pattern.test(option));
  if (isShell(program) && has(/^-[a-z]*n[a-z]*$/)) return undefined;
  if (OTHER_SHELLS.has(program)) return "shell";
  if (program === "bash") return has(/^(-[a-z]*[pir][a-z]*|(--)?posix|privileged|--restricted)$/) ? "blind" : undefined;
  if (program === "exec") return has(/^-[al]*c/) ? "blind" : undefined;
  if (options.some(passesHook) || RUN_NOTHING.has(rest[options.length]?.text ?? "")) return undefined;
  return has(/^(-[a-z]*i[a-z]*|-|--ignore-environment|(-u|--unset=)?BASH_ENV)$/) || options.some(dropsHook)
    ? "blind"
    : undefined;
}

/** The options and settings before the first operand, each with its value. */
function optionsIn(words: readonly CommandWord[]): string[] {
  const isOption = (word: CommandWord, index: number): boolean =>
    isSetting(word) || TAKES_VALUE.test(word.text) || TAKES_VALUE.test(words[index - 1]?.text ?? "");
  const end = words.findIndex((word, index) => !isOption(word, index));
  return words.slice(0, end < 0 ? undefined : end).map(({ text }) => text);
}

/** The first operand runs unseen, and it may run any of the others. */
function useOfOperands(rest: readonly CommandWord[], use: Use): CommandUse {
  const operands = rest.slice(optionsIn(rest).length).filter((word) => !isSetting(word) && !isShell(word.text));
  const [first] = operands;
  const isInline = first && rest[rest.indexOf(first) - 1]?.text.match(/^-\w*c$/);
  const others = operands.slice(1).map(({ template }): Reference => ({ word: template, use }));
  if (isInline) return { references: others, nested: [{ text: first.text, use: use === "shell" ? "eval" : use }] };
  return { references: [...targetIn(operands, use), ...others], nested: [] };
}

/** In a `find`, `{}` stands for the files below its folders that have one of its names. */
function withFoundFiles(rest: readonly CommandWord[], [, ...args]: readonly CommandWord[]): CommandWord[] {
  const folders = args.slice(0, Math.max(args.findIndex(isSetting), 0)).map(({ template }) => template);
  const isNarrowed = !args.some(({ text }) => ["!", "-not", "-o", "-prune"].includes(text));
  const names = args
    .filter((_, index) => isNarrowed && args[index - 1]?.text === "-name")
    .map(({ template }) => [literalOf(template)?.replace(/[*?]|\[.*\]/g, STAR) ?? ANY]);
  const folder = folders.length > 0 ? { anyOf: folders } : ".";
  const found = [folder, { anyOf: [["/"], ["/", ANY, "/"]] }, names.length > 0 ? { anyOf: names } : STAR];
  return rest.map((word) => (word.text === "{}" ? { ...word, template: found } : word));
}

function targetIn(operands: readonly CommandWord[], use: Use): Reference[] {
  const target = operands.find(({ text }) => text !== "--");
  return [{ word: target?.template ?? [ANY], use, isTarget: true }];
}

function isShell(program: string): boolean {
  return program === "bash" || OTHER_SHELLS.has(program);
}

function lineOf(words: readonly CommandWord[]): string {
  return words.map(({ text }) => text).join(" ");
}
