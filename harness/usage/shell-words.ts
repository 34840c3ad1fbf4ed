import type { Command, ParameterExpansionPart, ParsedScript, Word, WordPart } from "unbash";
import type { Template } from "./reading.ts";
import { ANY, STAR } from "./reading.ts";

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
  if (name === "dirname" && rest.length === 0) return [{ folderOf: templateOf(operand, keyOf) }];
  const isSamePlace = name === "cd" ? rest.at(-1) === "pwd" && !rest.includes("cd") : RESPELLING.has(name);
  return isSamePlace ? templateOf(operand, keyOf) : undefined;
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
