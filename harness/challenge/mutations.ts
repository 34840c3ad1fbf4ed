// The small faults that are put into a command. Forcing a test to true or to false told little, so it is not among them.
import type { Command, SyntaxNode } from "unbash";
import type { ShellScript } from "../assertions/shell-script.ts";
import { nameOf, wordsOf } from "../assertions/shell-script.ts";
import type { CommandNode } from "../coverage/script-commands.ts";

export interface Mutation {
  kind: "flip the test" | "drop the write" | "drop the failure";
  /** The whole script, with every line where it was. */
  text(): string;
}

const TESTS = new Set(["[", "test"]);
const WRITERS = new Set("mv cp rm rmdir mkdir touch ln tee chmod install truncate".split(" "));
const GIT_WRITES = new Set("add commit merge rebase reset checkout switch push fetch pull clean update-ref".split(" "));

export function mutationOf(node: CommandNode, script: ShellScript): Mutation | undefined {
  const { text } = script;
  const written = text.slice(node.pos, node.end);
  const become = (kind: Mutation["kind"], replacement: string, part: SyntaxNode = node): Mutation => ({
    kind,
    text: () => text.slice(0, part.pos) + replacement + text.slice(part.end),
  });
  const breaksOf = ({ pos, end }: SyntaxNode): string => " \\\n".repeat(text.slice(pos, end).split("\n").length - 1);
  if (node.type !== "Command" || TESTS.has(nameOf(node) ?? "") || isClause(node, script)) {
    const hasBody = node.type === "Command" && node.redirects.some(({ type }) => type === "HereDoc");
    return hasBody || !isHeeded(node, script) ? undefined : become("flip the test", `{ ! ${written}; }`);
  }
  const [name, status = ""] = wordsOf(node).map(({ value }) => value);
  if ((name === "exit" || name === "return") && /^[1-9]\d*$/.test(status)) return become("drop the failure", ":");
  // The command itself still runs: whatever else it does must not catch the mutant.
  const target = fileWrittenBy(node);
  if (target) return become("drop the write", `/dev/null${breaksOf(target)}`, target);
  if (!isWriter(node)) return undefined;
  // What is piped in is still read, and a here-document keeps its start.
  const isPiped = script.parentOf(node)?.type === "Pipeline";
  const bodies = node.redirects.flatMap((one) => (one.type === "HereDoc" ? ` ${text.slice(one.pos, one.end)}` : []));
  const isLast = isPiped && (script.parentOf(node) as Extract<SyntaxNode, { type: "Pipeline" }>).commands[0] !== node;
  return become("drop the write", `${isLast ? "cat >/dev/null" : ":"}${breaksOf(node)}${bodies.join("")}`);
}

/** Any command is a test when an `if` asks it. */
function isClause(node: SyntaxNode, script: ShellScript): boolean {
  const [, list, outer] = script.around(node).filter((one) => one.type !== "Pipeline" || one.commands.length > 1);
  return (outer?.type === "If" || outer?.type === "Elif") && outer.clause === list && list.commands.length === 1;
}

/** `(( n++ ))` and `[ ... ] || true` decide nothing. */
function isHeeded(node: CommandNode, script: ShellScript): boolean {
  const parent = script.parentOf(node);
  if (parent?.type !== "AndOr")
    return node.type !== "ArithmeticCommand" || isClause(node, script) || script.around(node)[2]?.type === "While";
  return !(
    parent.commands.at(-2) === node &&
    parent.operators.at(-1) === "||" &&
    /^(true|:)$/.test(nameOf(parent.commands.at(-1)) ?? "")
  );
}

/** The word that names the file to which its output is redirected. */
function fileWrittenBy(command: Command): SyntaxNode | undefined {
  const targets = command.redirects.flatMap((one) =>
    one.type === "Redirect" &&
    /^&?>[>|]?$/.test(one.operator) &&
    (one.descriptor === undefined || (one.descriptor.type === "FileDescriptor" && one.descriptor.value === 1))
      ? (one.target ?? [])
      : [],
  );
  return nameOf(command) === "exec" ? undefined : targets.findLast(({ value }) => !value.startsWith("/dev/"));
}

function isWriter(command: Command): boolean {
  const [name = "", ...args] = wordsOf(command).map(({ value }) => value);
  return (
    WRITERS.has(name) ||
    (name === "sed" && args.some((arg) => arg.startsWith("-i"))) ||
    (name === "git" && args.some((arg) => GIT_WRITES.has(arg)))
  );
}
