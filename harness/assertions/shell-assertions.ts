// Which commands are there to say yes or no.

import type { Command, SyntaxNode, Word } from "unbash";
import type { ShellScript } from "./shell-script.ts";
import { nameOf, wordsOf } from "./shell-script.ts";

export const CONDITIONS: readonly string[] = ["printed", "refused", "contains", "lacks", "within"];
export const TESTS: readonly string[] = ["test", "[", "[["];
export const SEARCHES: readonly string[] = ["grep", "egrep", "fgrep", "rg"];
const COMPARISONS = new Set(["==", "!=", "<", ">", "<=", ">=", "&&", "||", "!"]);

/** `quiet`: its status is all that it gives. `shown`: it prints too, and nothing reads that. */
export type Assertion = "library" | "quiet" | "shown";

export function assertionOf(node: SyntaxNode | undefined, script: ShellScript): Assertion | undefined {
  if (node?.type === "TestCommand") return setsMatch(node, script) ? undefined : "quiet";
  if (node?.type === "Pipeline") return assertionOf(node.commands.at(-1), script);
  if (node?.type === "ArithmeticCommand") {
    const { expression } = node;
    return expression && "operator" in expression && COMPARISONS.has(expression.operator) ? "quiet" : undefined;
  }
  if (node?.type !== "Command") return undefined;
  const [name = "", ...args] = wordsOf(node).map(({ value }) => value);
  if (CONDITIONS.includes(name)) return script.functionNamed(name) ? undefined : "library";
  if (TESTS.includes(name)) return "quiet";
  const has = (pattern: RegExp): boolean => args.some((arg) => pattern.test(arg));
  const isSearch = SEARCHES.includes(name);
  const isComparison =
    name === "cmp" || name === "diff" || (name === "git" && has(/^--(quiet|exit-code)$/) && has(/^diff/));
  if (!isSearch && !isComparison && !(name === "jq" && has(/^(-[a-z]*e[a-z]*|--exit-status)$/))) return undefined;
  const output = outputOf(node, script);
  if (output === "discarded" || has(isSearch ? /^(-[a-zA-Z]*q[a-zA-Z]*|--quiet|--silent)$/ : /^(-s|--quiet|--silent)$/))
    return "quiet";
  return output === "shown" && !has(/^(-[a-zA-Z]*[cv][a-zA-Z]*|--count)$/) ? "shown" : undefined;
}

/** `[[ $a =~ (b) ]]` may be there for what it captures. */
function setsMatch(node: SyntaxNode, script: ShellScript): boolean {
  return script.text.slice(node.pos, node.end).includes("=~") && script.text.includes("BASH_REMATCH", node.end);
}

function outputOf(command: Command, script: ShellScript): "shown" | "discarded" | "used" {
  for (const redirect of command.redirects) {
    const isOutput = redirect.type === "Redirect" && /^&?>[>|]?$/.test(redirect.operator);
    const isStandard = redirect.descriptor?.type !== "FileDescriptor" || redirect.descriptor.value === 1;
    if (isOutput && isStandard) return redirect.target?.value === "/dev/null" ? "discarded" : "used";
  }
  let inner: SyntaxNode = command;
  for (const outer of script.around(command)) {
    if (outer.type === "Pipeline" && outer.commands.at(-1) !== inner) return "used";
    // Whoever calls a function may read what it prints.
    if (["CommandExpansion", "ProcessSubstitution", "Redirected", "Function"].includes(outer.type)) return "used";
    inner = outer;
  }
  return "shown";
}

/** The text of a claim that the command makes: by `claim`, or by printing `ok - TEXT` or `not ok - TEXT`. */
export function claimTextOf(node: SyntaxNode | undefined): { word: Word; text: string; ok?: boolean } | undefined {
  if (node?.type !== "Command") return undefined;
  const [, ...args] = wordsOf(node);
  if (nameOf(node) === "claim") return args[0] && { word: args[0], text: args[0].value };
  if (nameOf(node) !== "echo" && nameOf(node) !== "printf") return undefined;
  if (node.redirects.some((redirect) => redirect.type === "Redirect" && /^>[>|]?$/.test(redirect.operator)))
    return undefined;
  const [, not, text] = /^(not )?ok (?:\d+ )?- +(.*?)(?:\\n)?$/s.exec(args.map(({ value }) => value).join(" ")) ?? [];
  return text === undefined ? undefined : { word: args[0] as Word, text, ok: !not };
}
