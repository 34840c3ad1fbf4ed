// Lines that bash gave up on, and claims that were due and never came. No message is read, since each may be translated.

import type { SyntaxNode } from "unbash";
import type { CheckScripts } from "./check-scripts.ts";
import type { Note } from "./notes.ts";
import { claimTextOf, TESTS } from "./shell-assertions.ts";
import type { ClaimMade, Loss } from "./shell-run.ts";
import type { ShellScript } from "./shell-script.ts";
import { isLiteral, nameOf, nodesIn, wordsOf } from "./shell-script.ts";
import { fateOf } from "./status-flow.ts";
import { readTags } from "./tags.ts";

/** How bash starts a complaint about a line of a script, in any language: the file, a word, and the line's number. */
export const COMPLAINT = /\.(?:sh|bash):[^:\d\n]{1,30}\d+: /;

/** Builtins that complain of what a check may well expect, such as a process that has gone. */
const EXPECTED = [
  "kill",
  "wait",
  "disown",
  "unalias",
  "hash",
  "type",
  "jobs",
  "ulimit",
  "echo",
  "printf",
  "read",
  "unset",
  "trap",
];

export function droppedLine(complaint: string, scripts: CheckScripts): Loss | undefined {
  const [, file = "", number, message = ""] = /^(.*?\.(?:sh|bash)):[^:\d]+(\d+): (.*)$/s.exec(complaint) ?? [];
  const script = file.startsWith("/") ? scripts.of(file) : undefined;
  if (!script || !scripts.own.includes(script)) return undefined;
  const line = Number(number);
  const [subject = ""] = message.split(": ", 1);
  // A notice that a job has died starts with its process id.
  if (EXPECTED.includes(subject) || /^ *\d+ +[^-+*/ ]/.test(message)) return undefined;
  const statements = script.nodes.filter(({ type }) =>
    /^(Command|Redirected|TestCommand|ArithmeticCommand|ArithmeticFor)$/.test(type),
  );
  if (!script.at(line, statements).some((node) => explains(node, subject, script))) return undefined;
  const advice = { problem: `a line of it did not run: ${message}`, cure: "mend it, or add `|| true` if it may fail" };
  return { ...scripts.lostAt(script, line, advice), endsCheck: true };
}

function explains(node: SyntaxNode, subject: string, script: ShellScript): boolean {
  const own = node.type === "Redirected" ? node.redirects.flatMap(nodesIn) : nodesIn(node);
  // A fault of arithmetic or of an expansion ends the whole statement, whatever stands around it.
  const isWorkedOut = (part: SyntaxNode): boolean =>
    /^Arithmetic(Expansion|Command|For)$/.test(part.type) ||
    (part.type === "ParameterExpansion" && part.text === subject);
  if (own.some(isWorkedOut) && !subject.includes("/")) return true;
  if (TESTS.includes(subject)) return node.type === "TestCommand" || nameOf(node) === subject;
  const words = own.filter((part) => part.type === "Word");
  const isOfLine = subject.includes("/") || words.some(({ value }) => value === subject) || nameOf(node) === "claim";
  const isAssigned = own.some((part) => part.type === "Assignment" && part.name === subject);
  return isAssigned || (isOfLine && fateOf(node, script, { isMissing: true }) === "dropped");
}

export interface Ended {
  notes: readonly Note[];
  claims: readonly ClaimMade[];
  /** The texts of all the claims that were heard. */
  texts: readonly string[];
  status: number;
  /** A child of the check still held its output when we stopped listening. */
  isHeldOpen: boolean;
}

export function claimsNeverMade(scripts: CheckScripts, ended: Ended): Loss[] {
  const { check } = scripts;
  const { notes, claims, status, isHeldOpen } = ended;
  const losses: Loss[] = [];
  const exit = notes.findLast(({ kind, isInSubshell }) => kind === "exit" && !isInSubshell);
  for (const { note, held } of status === 0 ? claims : []) {
    const [frame] = note.frames;
    const advice = {
      problem: "this claim was begun and never ended",
      cure: "let its command return and not exit, and wait for it",
    };
    if (held === undefined && frame?.script)
      losses.push({ ...scripts.lostAt(frame.script, frame.line, advice), endsCheck: true });
  }

  const makesClaims = (node: SyntaxNode): boolean =>
    nodesIn(node).some(
      (inner) => claimTextOf(inner) || nodesIn(check.functionNamed(nameOf(inner) ?? "") ?? inner).some(claimTextOf),
    );
  const jobs = isHeldOpen
    ? check.nodes.filter((node) => node.type === "Statement" && node.background && makesClaims(node))
    : [];
  const lastWait = check.commands.findLast((command) => nameOf(command) === "wait")?.pos ?? -1;
  for (const job of jobs.filter(({ pos }) => pos > lastWait))
    losses.push(
      scripts.lostAt(check, job, {
        problem: "this job makes claims, and the check may have ended before it",
        cure: "wait for it",
      }),
    );

  // Up to the line at which the check ended, each of its top-level statements has had its turn.
  const replacesItself = check.commands.some(
    (command) =>
      /^(exec|builtin|command)$/.test(nameOf(command) ?? "") &&
      wordsOf(command).length > 1 &&
      !/^-v$/i.test(wordsOf(command)[1]?.value ?? ""),
  );
  const linesMade = claims.flatMap(({ note }) =>
    note.frames.filter(({ script }) => script === check).map(({ line }) => line),
  );
  const endLine = exit?.frames.findLast(({ script }) => script === check)?.line;
  const reached =
    status === 0 && !replacesItself ? (endLine ?? Infinity) : linesMade.reduce((a, b) => Math.max(a, b), 0);
  for (const statement of check.root.commands.filter(
    (one) => check.lineOf({ pos: one.end - 1 }) < reached && !one.background,
  )) {
    const advice = whyNotMade(statement.command, scripts, linesMade, ended);
    if (advice) losses.push({ ...scripts.lostAt(check, statement, advice), endsCheck: true });
  }
  return losses;
}

function whyNotMade(
  node: SyntaxNode,
  scripts: CheckScripts,
  linesMade: readonly number[],
  { texts }: Ended,
): Pick<Loss, "problem" | "cure"> | undefined {
  const { check } = scripts;
  if (nameOf(node) === "claim" && scripts.usesLibrary && !scripts.defines("claim")) {
    const [first, last] = [check.lineOf(node), check.lineOf({ pos: node.end })];
    if (linesMade.some((line) => line >= first && line <= last)) return undefined;
    return {
      problem: "this claim was never made",
      cure: "mend its words, and source $VERIFY_LIB after any library that has a claim of its own",
    };
  }
  const pass = node.type === "AndOr" && !node.operators.includes("||") ? claimTextOf(node.commands.at(-1)) : undefined;
  if (!pass?.ok || pass.word.value.includes("%")) return undefined;
  const wanted = isLiteral(pass.word)
    ? readTags(pass.text.trim()).text
    : (pass.text.split(/[$`[]/, 1)[0] ?? "").trimEnd();
  if (texts.some((text) => text.startsWith(wanted))) return undefined;
  return {
    problem: `the condition before "ok - ${pass.text}" missed, and nothing said so`,
    cure: 'add || echo "not ok - ..."',
  };
}
