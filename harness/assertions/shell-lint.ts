// The lost assertions that show in a check's text. Each rule names what could never fail the check, however the product behaves.

import { spawnSync } from "node:child_process";
import type { Command, SyntaxNode } from "unbash";
import type { LostAssertion } from "../model/lost.ts";
import type { Advice, CheckScripts } from "./check-scripts.ts";
import { alwaysSucceeds, constantTest, firstOfArray, neverCalled, statusOfAnother, unexported } from "./constants.ts";
import { neverAssigned } from "./operands.ts";
import { assertionOf, claimTextOf } from "./shell-assertions.ts";
import type { ShellScript } from "./shell-script.ts";
import { isLiteral, nameOf, wordsOf } from "./shell-script.ts";
import { fateOf, isNegated, isTested } from "./status-flow.ts";
import { mistypedTag, readTags } from "./tags.ts";

export interface LintContext {
  scripts: CheckScripts;
  /** The rows of claims that name none. */
  proves: readonly string[];
  rowIds: ReadonlySet<string>;
  /** The names of the variables that the check is given. */
  variables: readonly string[];
}

type Rule = (node: SyntaxNode, script: ShellScript, context: LintContext) => Advice | undefined;

const JOIN = "put the conditions in a function, joined with &&, and claim that";
const RULES: Rule[] = [
  openHereDocument,
  afterClaim,
  pipedClaim,
  strayTag,
  hiddenFromShell,
  constantTest,
  alwaysSucceeds,
  statusOfAnother,
  unexported,
  firstOfArray,
  neverCalled,
  neverAssigned,
];

export function lintShell(context: LintContext): LostAssertion[] {
  const { scripts } = context;
  return scripts.own.flatMap((script) => {
    const unreadable = unreadableLine(script);
    if (unreadable) return scripts.lostAt(script, unreadable.line, unreadable.advice);
    return script.nodes.flatMap((node) => {
      for (const rule of RULES) {
        const advice = rule(node, script, context);
        if (advice) return scripts.lostAt(script, node, advice);
      }
      return [];
    });
  });
}

function unreadableLine(script: ShellScript): { line: number; advice: Advice } | undefined {
  const { text, root } = script;
  const mark = text.search(/^\uFEFF|\r$/m);
  if (mark >= 0) {
    const problem = text[mark] === "\r" ? "the line ends in CR, which bash takes for text" : "it has a byte order mark";
    return { line: script.lineOf({ pos: mark }), advice: { problem, cure: "save it with LF line ends and no mark" } };
  }
  const [error] = root.errors ?? [];
  if (!error || script.nodes.some((node) => openHereDocument(node))) return undefined;
  // The parser is not bash, so bash has the last word.
  const { status } = spawnSync("bash", ["-n", "-O", "extglob"], { input: text, env: { PATH: process.env.PATH } });
  const advice = { problem: `bash cannot read it from here on (${error.message})`, cure: "mend the syntax" };
  return status ? { line: script.lineOf(error), advice } : undefined;
}

function openHereDocument(node: SyntaxNode): Advice | undefined {
  if (node.type !== "HereDoc" || node.closing) return undefined;
  return {
    problem: "the here-document is never closed, so the rest of the file is its text",
    cure: `put ${node.delimiter?.value} alone at the start of a line`,
  };
}

/** `claim "x" a && b`: the claim is about `a` alone, and goes on whatever `b` says. */
function afterClaim(node: SyntaxNode, script: ShellScript, { scripts }: LintContext): Advice | undefined {
  if (node.type !== "AndOr" || scripts.defines("claim")) return undefined;
  const first = node.commands.findIndex((command) => nameOf(command) === "claim");
  const isCondition = (command: SyntaxNode): boolean =>
    assertionOf(command, script) !== undefined || endsInAssertion(nameOf(command), scripts);
  const stray = node.commands.find((command, at) => first >= 0 && at > first && isCondition(command));
  if (!stray || node.operators[first] === "||" || fateOf(stray, script) !== "dropped") return undefined;
  if (setsErrexit(scripts) && !isTested(stray, script) && !isNegated(stray)) return undefined;
  return { problem: `${script.quote(stray)} is outside the claim before it`, cure: JOIN };
}

function pipedClaim(node: SyntaxNode, script: ShellScript, { scripts }: LintContext): Advice | undefined {
  if (node.type !== "Pipeline" || scripts.defines("claim")) return undefined;
  const first = node.commands.findIndex((command) => nameOf(command) === "claim");
  const stray = node.commands.find(
    (command, at) => first >= 0 && at > first && !/^(tee|cat)$/.test(nameOf(command) ?? ""),
  );
  return (
    stray && {
      problem: `${script.quote(stray)} is outside the claim, which ends at the pipe`,
      cure: "put the pipeline in a function, and claim that",
    }
  );
}

function strayTag(node: SyntaxNode, _: ShellScript, { proves, rowIds }: LintContext): Advice | undefined {
  const claim = claimTextOf(node);
  if (!claim) return undefined;
  const words = wordsOf(node as Command);
  if (nameOf(node) === "claim" && [words[2], words.at(-2), words.at(-1)].some((word) => isBareTag(word, claim.word)))
    return {
      problem: "the rows stand outside the claim's text",
      cure: "put [rows: ...] inside its quotes, at the end",
    };
  const { text, rows } = readTags(claim.text.trimEnd());
  const isWhole = nameOf(node) === "claim" ? isLiteral(claim.word) : nameOf(node) === "echo" && words.every(isLiteral);
  return isWhole && rows.length === 0 ? mistypedTag(text, proves, rowIds) : undefined;
}

function isBareTag(word: { text: string } | undefined, text: object): boolean {
  return word !== undefined && word !== text && /^\[rows?:/i.test(word.text);
}

/** An assertion whose status is dropped where the running shell gives no sign of a miss, not even under `set -e`. */
function hiddenFromShell(node: SyntaxNode, script: ShellScript, { scripts }: LintContext): Advice | undefined {
  const kind = assertionOf(node, script);
  if (!kind || kind === "shown" || script.parentOf(node)?.type === "Pipeline") return undefined;
  // The library's conditions report their own misses, but not a pass that `!` turns into one.
  if ((kind === "library" && !isNegated(node)) || fateOf(node, script) !== "dropped") return undefined;
  const parent = script.parentOf(node);
  const laterPass = parent?.type === "AndOr" && parent.commands.some((command) => claimTextOf(command));
  const within = script.around(node).find((outer) => outer.type === "Function");
  const isHidden =
    isNegated(node) ||
    (isTested(node, script) && !laterPass) ||
    (within && isCalledAsCondition(within.name.value, scripts));
  if (!isHidden || (laterPass && !within)) return undefined;
  return {
    problem: `nothing takes notice when ${script.quote(node)} misses`,
    cure: within ? "join it to the next with &&, or add `|| return 1`" : "make it a claim, or add `|| exit 1`",
  };
}

function isCalledAsCondition(name: string, scripts: CheckScripts): boolean {
  return scripts.own.some((script) =>
    script.commands.some((command) => {
      const words = wordsOf(command).map(({ value }) => value);
      if (words[0] === name) return isTested(command, script);
      return (words[0] === "claim" || words[0] === "within") && words.slice(2, 5).includes(name);
    }),
  );
}

function endsInAssertion(name: string | undefined, scripts: CheckScripts): boolean {
  return scripts.own.some((script) => {
    const called = script.functionNamed(name ?? "");
    const isResult = (node: SyntaxNode): boolean =>
      assertionOf(node, script) !== undefined &&
      script.around(node).includes(called as SyntaxNode) &&
      fateOf(node, script) === "returned";
    return called !== undefined && script.nodes.some(isResult);
  });
}

function setsErrexit(scripts: CheckScripts): boolean {
  return scripts.calls("set", /^(-[a-zA-Z]*e[a-zA-Z]*|errexit)$/) || scripts.calls("trap", /^ERR$/);
}
