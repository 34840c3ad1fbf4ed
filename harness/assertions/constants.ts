// Conditions whose text shows that they say the same whatever the product does.

import type { SyntaxNode, Word } from "unbash";
import type { Advice, CheckScripts } from "./check-scripts.ts";
import { conditionWords } from "./operands.ts";
import { TESTS } from "./shell-assertions.ts";
import { isLiteral, nameOf, nodesIn, ShellScript, variablesIn, wordsOf } from "./shell-script.ts";

/** `test "$a"="$b"` and `test $n > 3` have one operand, and so only ask whether that is empty. */
export function constantTest(node: SyntaxNode, script: ShellScript): Advice | undefined {
  const cure = "put a space on each side of the operator";
  const joinsWords = (word: Word): boolean =>
    !isLiteral(word) && (word.parts ?? []).some((part) => part.type === "Literal" && part.value.includes("="));
  if (node.type === "TestUnary" && !script.text.startsWith("-", node.pos) && joinsWords(node.operand))
    return { problem: `${script.quote(node)} is one word, so the test always holds`, cure };
  if (node.type !== "Command") return undefined;
  const [name, ...rest] = conditionWords(wordsOf(node));
  const operands = rest.filter(({ value }) => !/^\]\]?$/.test(value));
  const [only] = operands;
  if (!TESTS.includes(name?.value ?? "") || !only || operands.length > 1) return undefined;
  if (
    node.redirects.some(
      (redirect) =>
        /^[<>]$/.test(redirect.operator) &&
        !redirect.descriptor &&
        redirect.pos > only.pos &&
        !/^\/dev\//.test("target" in redirect ? (redirect.target?.value ?? "") : ""),
    )
  )
    return {
      problem: `in ${script.quote(node)}, the sign is a redirection and no comparison`,
      cure: "write -gt or -lt",
    };
  const isSentence = /^"[^"]* (=|==|!=|-eq|-ne|-gt|-lt|-ge|-le) [^"]*"$/.test(only.text) && !only.text.includes("$(");
  if (isLiteral(only) && only.value.includes(" ") && !isSentence)
    return { problem: `${script.quote(only)} is a text, so the test always holds`, cure: "claim the command itself" };
  return joinsWords(only) || isSentence
    ? {
        problem: `${script.quote(only)} is one word, so the test always holds`,
        cure: isSentence ? "quote each operand by itself" : cure,
      }
    : undefined;
}

/** Programs that succeed whatever they find, unless their words say otherwise. */
const ALWAYS_SUCCEED: Record<string, { unless(words: string[]): boolean; cure: string }> = {
  find: {
    unless: (words) => words.length < 2 || words.some((word) => /^-(exec|maxdepth|prune)/.test(word)),
    cure: 'claim test -n "$(find ...)"',
  },
  awk: {
    unless: (words) => words.some((word) => word === "-f" || /\bexit\b(?! *0? *[;}])/.test(word)),
    cure: "end its program with END { exit !found }",
  },
  sed: {
    unless: (words) => !words.includes("-n") || words.some((word) => /[qQ] *\d|^-f/.test(word)),
    cure: "use grep -q",
  },
};

export function alwaysSucceeds(node: SyntaxNode): Advice | undefined {
  if (node.type !== "Command" || nameOf(node) !== "claim" || node.redirects.length > 0) return undefined;
  const [name, ...rest] = conditionWords(wordsOf(node));
  const program = name && Object.hasOwn(ALWAYS_SUCCEED, name.value) ? ALWAYS_SUCCEED[name.value] : undefined;
  if (!program || program.unless(rest.map(({ value }) => value))) return undefined;
  if (name?.value !== "find" && !rest.slice(0, -1).every(isLiteral)) return undefined;
  return { problem: `${name?.value} succeeds whether or not it finds anything`, cure: program.cure };
}

/** `$?` after `echo` or `local` is theirs, and always 0. */
export function statusOfAnother(node: SyntaxNode, script: ShellScript): Advice | undefined {
  if (node.type !== "Script" && node.type !== "CompoundList") return undefined;
  for (const [at, { command }] of node.commands.entries()) {
    const before = node.commands[at - 1]?.command;
    if (before?.type !== "Command" || before.redirects.length > 0 || command.type !== "Command") continue;
    const name = nameOf(before) ?? "";
    const declares = ["local", "export", "readonly"].includes(name) && script.quote(before).includes("$(");
    const isJudged = ["claim", "return", ...TESTS].includes(nameOf(command) ?? "");
    const readsStatus = wordsOf(command).some(({ text }) => text === "$?" || text === '"$?"');
    if (isJudged && readsStatus && (declares || (name === "echo" && nameOf(command) !== "return")))
      return {
        at: command,
        problem: `$? is the status of ${name} here, which is always 0`,
        cure: declares ? "declare the variable on a line of its own" : "read $? straight after the command",
      };
  }
  return undefined;
}

/** The variables of the check do not reach the quoted script of `bash -c`, where they are empty. */
export function unexported(
  node: SyntaxNode,
  _: ShellScript,
  { scripts }: { scripts: CheckScripts },
): Advice | undefined {
  if (node.type !== "Command" || nameOf(node) !== "claim" || node.prefix.length > 0) return undefined;
  const [shell, flag, inner] = conditionWords(wordsOf(node));
  if (!inner || !/^(ba)?sh$/.test(shell?.value ?? "") || flag?.value !== "-c" || !isLiteral(inner)) return undefined;
  if (scripts.hasUnread || scripts.calls("set", /^-\w*a|^allexport$/)) return undefined;
  const name = variablesIn(new ShellScript("", inner.value).root).find((one) => {
    const itself = new RegExp(`(?<![\\w$\\{])${one}\\b`);
    const isExported = ["export", "declare"].some((word) => scripts.mentions(word, itself));
    return /[a-z]/.test(one) && scripts.assignmentsOf(one).length > 0 && !isExported && !itself.test(inner.value);
  });
  return name
    ? { problem: `$${name} is not exported, so it is empty in ${shell?.value} -c`, cure: `export ${name}` }
    : undefined;
}

/** `"$list"` is only the first item of an array. */
export function firstOfArray(
  node: SyntaxNode,
  _: ShellScript,
  { scripts }: { scripts: CheckScripts },
): Advice | undefined {
  if (node.type !== "Command" || nameOf(node) !== "claim") return undefined;
  const name = conditionWords(wordsOf(node))
    .flatMap(variablesIn)
    .find((one) => {
      const assignments = scripts.assignmentsOf(one);
      const isLoops = scripts.own.some(({ nodes }) =>
        nodes.some((loop) => loop.type === "For" && loop.name.value === one),
      );
      return (
        assignments.length > 0 &&
        !isLoops &&
        assignments.every(({ value }) => value?.type === "ArrayValue" && value.elements.length > 1)
      );
    });
  return name ? { problem: `$${name} is only the first item of its array`, cure: `write "\${${name}[@]}"` } : undefined;
}

/** A function of the check that makes claims, and whose name stands nowhere else. */
export function neverCalled(
  node: SyntaxNode,
  script: ShellScript,
  { scripts }: { scripts: CheckScripts },
): Advice | undefined {
  if (node.type !== "Function" || script !== scripts.check || scripts.hasUnread) return undefined;
  const { value: name } = node.name;
  if (!nodesIn(node).some((inner) => nameOf(inner) === "claim")) return undefined;
  const isCalledByValue = scripts.own.some(({ commands }) =>
    commands.some(({ name: word }) => word && !isLiteral(word) && !word.value.includes("/")),
  );
  const uses = scripts.own.reduce((sum, { text }) => sum + text.split(name).length - 1, 0);
  return uses > 1 || isCalledByValue
    ? undefined
    : { problem: `${name} is never called, so its claims are never made`, cure: "call it" };
}
