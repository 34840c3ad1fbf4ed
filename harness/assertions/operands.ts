// Conditions that hold because of what their operands are not.

import type { Command, SyntaxNode, Word } from "unbash";
import type { Advice, CheckScripts } from "./check-scripts.ts";
import { assertionOf, SEARCHES, TESTS } from "./shell-assertions.ts";
import type { ShellScript } from "./shell-script.ts";
import { isLiteral, nameOf, nodesIn, variablesIn, wordsOf } from "./shell-script.ts";

/** Set by the library, and by bash without an assignment. */
const GIVEN = ["status", "output", "port", "url", "_", "histchars", "auto_resume"];

/** The command that a `claim` judges, past `!` and `within N`. Any other command is its own. */
export function conditionWords<T extends { value: string }>(words: readonly T[]): readonly T[] {
  const skipped = { claim: 2, within: 2, "!": 1 }[words[0]?.value ?? ""];
  return typeof skipped === "number" ? conditionWords(words.slice(skipped)) : words;
}

/** A variable in a condition that nothing in the check gives a value. One in capitals may come from the environment. */
export function neverAssigned(
  node: SyntaxNode,
  script: ShellScript,
  { scripts, variables }: { scripts: CheckScripts; variables: readonly string[] },
): Advice | undefined {
  const isCondition = nameOf(node) === "claim" || (node.type !== "Pipeline" && assertionOf(node, script));
  if (scripts.hasUnread || !isCondition) return undefined;
  const isMentioned = (name: string): boolean =>
    scripts.own.some(({ text }) =>
      new RegExp(`(?<![\\w$]|\\$\\{[#!]?)${name}\\b(?![-./])|\\$\\{${name}:?=`).test(withoutProse(text)),
    );
  const name = (node.type === "Command" ? conditionWords(wordsOf(node)) : [node])
    .flatMap(variablesIn)
    .find((one) => /[a-z]/.test(one) && !GIVEN.includes(one) && !variables.includes(one) && !isMentioned(one));
  return name === undefined ? undefined : unsetAdvice(name);
}

function withoutProse(text: string): string {
  return text.replace(/^[ \t]*#.*/gm, "");
}

function unsetAdvice(name: string): Advice {
  return {
    problem: `$${name} is not set, so the condition lost an operand`,
    cure: "mend the name, or set it",
  };
}

/** The variables that the conditions of a check's claims name. */
export function operandVariables({ own }: CheckScripts): string[] {
  const claims = own.flatMap(({ commands }) => commands.filter((command) => nameOf(command) === "claim"));
  return [...new Set(claims.flatMap((claim) => wordsOf(claim).slice(2).flatMap(variablesIn)))];
}

/** What a claim was given when it ran, held to how it is written. */
export function vanishedOperand(
  claim: Command,
  { args, unset, held }: { args: readonly string[]; unset: readonly string[]; held: boolean },
): Advice | undefined {
  const written = conditionWords(wordsOf(claim));
  const [name = "", ...given] = conditionWords(args.map((value) => ({ value }))).map(({ value }) => value);
  const operands = given.filter((value) => !/^\]\]?$/.test(value) && value !== "!");
  const isTest = TESTS.includes(name);
  // To ask whether a variable of the environment is empty is to ask whether it was passed on.
  const asksIfEmpty = isTest && written.some(({ value }) => ["-z", "", "!="].includes(value));
  const missing = written
    .flatMap(variablesIn)
    .find((one) => unset.includes(one) && !(asksIfEmpty && !/[a-z]/.test(one)));
  if (missing) return unsetAdvice(missing);
  if (!held || written.every(isLiteral)) return undefined;
  const [only, ...others] = operands[0] === "-n" ? operands.slice(1) : operands;
  const counts = written.some((word) => nodesIn(word).some(isCount));
  if (isTest && counts && only === "0" && others.length === 0 && !args.includes("!"))
    return { problem: "the count was 0, which as a text is true", cure: "compare it, with -gt 0" };
  const word = given.find(
    (value, at) =>
      /^[A-Za-z_]|^$/.test(value) && [given[at - 1], given[at + 1]].some((near) => ARITHMETIC.test(near ?? "")),
  );
  if (name === "[[" && word !== undefined)
    return { problem: `${JSON.stringify(word)} was compared as a number`, cure: "compare texts with =" };

  const vanished = {
    problem: `an operand of ${name} was empty, so it held without looking`,
    cure: "see why it is empty, and keep it in quotes",
  };
  if (isTest && operands.length === 1 && /^(-[a-y]|-[A-Z]|-[a-z]{2}|!?==?)$/.test(operands[0] ?? "")) return vanished;
  if (isTest && args.includes("!") && /^-[edfsL]$/.test(operands[0] ?? "") && operands[1] === "") return vanished;
  if (SEARCHES.includes(name) && !written.some(({ value }) => value === "")) {
    const flag = given.indexOf("-e");
    const pattern = flag >= 0 ? given[flag + 1] : given.find((value) => !value.startsWith("-"));
    if (pattern === "" && !given.some((value) => /^-[a-zA-Z]*x/.test(value))) return vanished;
  }
  const [left, operator = "", right] = given;
  const isPattern = (word: Word | undefined): boolean => word !== undefined && /[*?[]/.test(unquotedText(word));
  if (name === "[[" && /^==?$/.test(operator) && left !== right && !isPattern(written[3]))
    return { problem: "after claim, [[ cannot tell a quoted text from a pattern", cure: "write test in its place" };
  return undefined;
}

const ARITHMETIC = /^-(eq|ne|lt|le|gt|ge)$/;

function isCount(node: SyntaxNode): boolean {
  if (node.type !== "Command") return false;
  const [name = "", ...args] = wordsOf(node).map(({ value }) => value);
  return name === "wc" || (SEARCHES.includes(name) && args.some((arg) => /^(-[a-zA-Z]*c[a-zA-Z]*|--count)$/.test(arg)));
}

function unquotedText(word: Word): string {
  const parts = nodesIn(word).filter((node) => word.parts?.includes(node as never) && !/Quoted$/.test(node.type));
  return word.parts ? parts.map((part) => ("text" in part ? part.text.replace(/^\$/, "*") : "")).join("") : word.text;
}
