// Where the status of a command that failed goes.

import type { SyntaxNode } from "unbash";
import { assertionOf, claimTextOf } from "./shell-assertions.ts";
import type { ShellScript } from "./shell-script.ts";
import { nameOf, type wordsOf } from "./shell-script.ts";

/** `returned` is to the caller of the function around it, and `ended` at the end of the file. */
export type Fate = "consumed" | "dropped" | "returned" | "ended";

export interface Failure {
  /** It is missing, and did not say no. So `!` does not answer it, and it spoils whatever reads its output. */
  isMissing?: boolean;
  pipefail?: boolean;
}

export function fateOf(node: SyntaxNode, script: ShellScript, failure: Failure = {}): Fate {
  let inner = node;
  for (const outer of script.around(node)) {
    const fate = fateIn(outer, inner, script, failure);
    if (fate) return fate;
    inner = outer;
  }
  return "ended";
}

/** Undefined when the status becomes that of `outer`. */
function fateIn(outer: SyntaxNode, inner: SyntaxNode, script: ShellScript, failure: Failure): Fate | undefined {
  switch (outer.type) {
    case "Statement":
      return outer.background && !script.commands.some(waitsForOne)
        ? "dropped"
        : outer.background
          ? "consumed"
          : undefined;
    case "Script":
    case "CompoundList": {
      const next = outer.commands[outer.commands.indexOf(inner as never) + 1];
      return next && (readsStatus(next, script) ? "consumed" : "dropped");
    }
    case "AndOr": {
      const at = outer.commands.indexOf(inner as never);
      if (outer.operators.slice(at).includes("||")) return "consumed";
      // `a && b` decides whether b is done. Where b is itself an assertion or a pass, nothing has been decided.
      const isAssertion = (next: SyntaxNode): boolean =>
        assertionOf(next, script) !== undefined ||
        claimTextOf(next)?.ok === true ||
        (nameOf(next) === "claim" && assertionOf(inner, script) === "library");
      return outer.commands.slice(at + 1).every(isAssertion) ? undefined : "consumed";
    }
    case "Pipeline":
      if (outer.commands.at(-1) !== inner && !failure.pipefail && !failure.isMissing) return "dropped";
      return isNegated(outer) && !failure.isMissing ? "consumed" : undefined;
    case "If":
    case "Elif":
      return outer.clause === inner ? "consumed" : undefined;
    case "While":
      return outer.clause === inner ? "consumed" : "dropped";
    case "For":
    case "ArithmeticFor":
    case "Select":
      return "dropped";
    case "Function":
      return "returned";
    case "Command":
      // Only an assignment passes on the status of a `$(...)`.
      return outer.name && (!failure.isMissing || nameOf(outer) === "claim") ? "dropped" : undefined;
    default:
      return undefined;
  }
}

/** Where it stands as a condition, `set -e` and an ERR trap pass over it, and over all that it calls. */
export function isTested(node: SyntaxNode, script: ShellScript): boolean {
  let inner = node;
  for (const outer of script.around(node)) {
    if (outer.type === "Function") return false;
    if ((outer.type === "If" || outer.type === "Elif" || outer.type === "While") && outer.clause === inner) return true;
    if ((outer.type === "AndOr" && outer.commands.at(-1) !== inner) || isNegated(outer)) return true;
    inner = outer;
  }
  return false;
}

export function isNegated(node: SyntaxNode): boolean {
  return node.type === "Pipeline" && node.prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
}

/** The statement that follows the one that a node is in. */
export function nextStatement(node: SyntaxNode, script: ShellScript): SyntaxNode | undefined {
  const [statement, list] = script.around(node).filter(({ type }) => /^(Statement|Script|CompoundList)$/.test(type));
  return list && "commands" in list ? list.commands[list.commands.indexOf(statement as never) + 1] : undefined;
}

function readsStatus(statement: SyntaxNode, script: ShellScript): boolean {
  const command = statement.type === "Statement" ? statement.command : undefined;
  if (command?.type === "Command" && /^(return|exit)$/.test(nameOf(command) ?? "") && command.args.length === 0)
    return true;
  if (command?.type === "Function") return false;
  const reads = (node: SyntaxNode): boolean =>
    /\$\{?(\?|PIPESTATUS)/.test(script.text.slice(node.pos, node.end).split(/(?<!\\)\n/, 1)[0] ?? "");
  // A helper such as `report() { [ $? = 0 ] ... }` reads it for its caller.
  const called = script.functionNamed(nameOf(command) ?? "");
  const first = called && script.commands.find(({ pos }) => pos > called.pos);
  const outermost = first && script.around(first).find((outer) => outer.type === "Statement");
  return reads(statement) || (outermost !== undefined && reads(outermost));
}

function waitsForOne(command: Parameters<typeof wordsOf>[0]): boolean {
  return nameOf(command) === "wait" && command.args.length > 0;
}
