import type { Command, ParameterExpansionPart, ParsedScript, Word, WordPart } from "unbash";
import type { Reading, Reference, Template, Use } from "./reading.ts";
import { ANY, STAR } from "./reading.ts";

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

export function setOf(list: string): Set<string> {
  return new Set(list.split(" "));
}

/** An option, or a variable with its value. */
export function isSetting({ text }: CommandWord): boolean {
  return /^(-|\w+=)/.test(text);
}

/** Gives the key under which a variable's values are kept. */
export type KeyOf = (name: string) => string;

/** Programs that print another spelling of their last argument. */
const RESPELLING = new Set(["realpath", "readlink"]);

export function templateOf(word: Pick<Word, "value" | "parts">, keyOf: KeyOf): Template {
  const template: Template = [];
  for (const part of word.parts ?? []) template.push(...piecesOf(part, keyOf));
  return word.parts ? template : [word.value];
}

/** The text of a word that has nothing to expand. */
export function literalOf(template: Template): string | undefined {
  const isLiteral = template.every(
    (piece) => typeof piece === "string" && !piece.includes(ANY) && !piece.includes(STAR),
  );
  return isLiteral ? template.join("") : undefined;
}

/** The plain texts that a word can stand for by the assignments of its own script, as `$shell` can for `sh`. */
export function literalsOf(
  template: Template,
  assignments: Reading["assignments"],
  seen = new Set<string>(),
): string[] {
  const [piece = ""] = template;
  if (template.length > 1 || typeof piece === "string") return [literalOf(template) ?? []].flat();
  if ("anyOf" in piece) return piece.anyOf.flatMap((choice) => literalsOf(choice, assignments, seen));
  // `$@` is many words, of which only the first is the command.
  if (!("variable" in piece) || piece.variable.endsWith(":@") || seen.has(piece.variable)) return [];
  seen.add(piece.variable);
  return (assignments.get(piece.variable) ?? []).flatMap((value) => literalsOf(value, assignments, seen));
}

/** The path that a command substitution only works out, as `$(dirname "$0")` and `$(cd "$dir" && pwd)` do. */
export function pathWorkedOut(script: ParsedScript | undefined, keyOf: KeyOf): Template | undefined {
  const nodes = (script?.commands ?? []).flatMap(({ command }) =>
    command.type === "AndOr" ? command.commands : command,
  );
  const commands = nodes.filter((node): node is Command => node.type === "Command");
  const [name = "", ...rest] = commands.map((command) => command.name?.value);
  const operand = commands[0]?.args.at(-1);
  if (name === "pwd" && rest.length === 0) return [{ variable: "PWD" }];
  if (operand?.type !== "Word") return undefined;
  const lookups = commands.filter(isLookup).flatMap(({ args }) => args.slice(-1).filter((arg) => arg.type === "Word"));
  if (lookups.length > 0 && nodes.length === lookups.length + rest.filter((one) => one === "true").length)
    return [{ anyOf: lookups.map((program) => templateOf(program, keyOf)) }];
  if (name === "dirname" && rest.length === 0) return [{ folderOf: templateOf(operand, keyOf) }];
  const isSamePlace = name === "cd" ? rest.at(-1) === "pwd" && !rest.includes("cd") : RESPELLING.has(name);
  return isSamePlace ? templateOf(operand, keyOf) : undefined;
}

function isLookup({ name, args }: Command): boolean {
  return name?.value === "which" || ["command -v", "type -p", "type -P"].includes(`${name?.value} ${args[0]?.text}`);
}

function piecesOf(part: WordPart, keyOf: KeyOf): Template {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [part.value];
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.flatMap((inner) => piecesOf(inner, keyOf));
    case "Glob":
    case "ExtendedGlob":
      return [STAR];
    case "BraceExpansion":
      return part.parts || /\{.*\{|\.\./.test(part.text)
        ? [ANY]
        : [
            {
              anyOf: part.text
                .slice(1, -1)
                .split(",")
                .map((choice) => [choice]),
            },
          ];
    case "SimpleExpansion":
      return [{ variable: keyOf(part.text.slice(1)) }];
    case "ParameterExpansion":
      return parameterOf(part, keyOf);
    case "CommandExpansion":
      return pathWorkedOut(part.script, keyOf) ?? [ANY];
    case "ArithmeticExpansion":
    case "ProcessSubstitution":
      return [ANY];
  }
}

function parameterOf({ parameter, prefix, operation }: ParameterExpansionPart, keyOf: KeyOf): Template {
  const value: Template = prefix ? [ANY] : [{ variable: keyOf(parameter) }];
  if (!operation) return value;
  if (operation.type === "Default") {
    if (operation.operator.endsWith("?")) return value;
    const operand = templateOf(operation.operand, keyOf);
    return [{ anyOf: [operation.operator.endsWith("+") ? [] : value, operand] }];
  }
  if (operation.type !== "Remove" || operation.operator !== "%" || !operation.operand.value.startsWith("/"))
    return [ANY];
  // `${path%/*}` and `${path%/bin}` climb one folder for each name.
  const names = operation.operand.value.split("/").filter(Boolean);
  return names.reduce((inner): Template => [{ folderOf: inner }], value);
}

export function endsInName(template: Template, name: string): boolean {
  const last = template.at(-1);
  return typeof last === "string" && (last === name || last.endsWith(`/${name}`));
}
