import type { ArithmeticCommand, Command, SyntaxNode, TestCommand } from "unbash";
import { forEachChild } from "unbash";
import { ShellScript } from "../assertions/shell-script.ts";

export type CommandNode = Command | TestCommand | ArithmeticCommand;

export interface ScriptCommand {
  node: CommandNode;
  /** Its text as bash will print it, as far as that can be foreseen, without white space or quotes. */
  words: string;
  /** Nothing but redirections can follow `words`. */
  isWhole: boolean;
  /** All of its text, in the same form. */
  text: string;
  /** The lines that bash may give for it. */
  from: number;
  to: number;
  /** The name of the function that it is in. */
  owner?: string;
}

const COMMANDS = new Set(["Command", "TestCommand", "ArithmeticCommand"]);
const SUBSTITUTIONS = new Set(["CommandExpansion", "ProcessSubstitution", "ArithmeticCommandExpansion"]);
/** bash stops at these too, and they are not counted. */
const HEADS = new Set(["For", "ArithmeticFor", "Case", "Select", "Function"]);
/** From here on bash prints a command in its own way. */
const REPRINTED = /\$\(|`|[<>=]\(|\$['"]/;

/** The commands of a script: the simple ones, `[[ ]]` and `(( ))`. Those in a `$(...)` count with the one around them. */
export class ScriptCommands {
  readonly script: ShellScript;
  /** In the order of the text. */
  readonly counted: ScriptCommand[] = [];
  readonly substituted: ScriptCommand[] = [];
  /** For each line on which a loop, a `case` or a function starts, the names of the functions. */
  readonly heads = new Map<number, string[]>();

  constructor(file: string, text: string) {
    this.script = new ShellScript(file, text);
    this.#visit(this.script.root, { source: text });
    this.counted.sort((a, b) => a.node.pos - b.node.pos);
  }

  /** The lines of the list or pipeline that a command is part of. */
  statementOf({ node }: ScriptCommand): [number, number] {
    return this.#linesOf(this.script.around(node).find(({ type }) => type === "Statement") ?? node);
  }

  #linesOf(node: SyntaxNode): [number, number] {
    const bodies =
      node.type === "Command"
        ? node.redirects.map((one) => (one.type === "HereDoc" ? (one.closing?.end ?? 0) : 0))
        : [];
    return [this.script.lineOf(node), this.script.lineOf({ pos: Math.max(node.end, ...bodies) - 1 })];
  }

  #visit(node: SyntaxNode, around: Around): void {
    const inner = { ...around };
    if (node.type === "Script") inner.source = node.source ?? around.source;
    if (node.type === "Function") inner.owner = node.name.value;
    if (!around.lines && (COMMANDS.has(node.type) || HEADS.has(node.type) || node.type === "Redirected"))
      inner.holder = node;
    if (SUBSTITUTIONS.has(node.type) && !around.lines) {
      // bash counts the lines of a substitution from the end of its command, and anew, with one command on each.
      const [from, to] = this.#linesOf(around.holder ?? node);
      inner.lines = [from, to + around.source.slice(node.pos, node.end).split(/[\n;|&]/).length];
    }
    if (HEADS.has(node.type) && !around.lines) {
      const name = node.type === "Function" ? [node.name.value] : [];
      for (const line of [node, ...(node.type === "Function" ? [node.body] : [])].map((one) => this.script.lineOf(one)))
        this.heads.set(line, [...(this.heads.get(line) ?? []), ...name]);
    }
    if (COMMANDS.has(node.type)) {
      const [from, to] = around.lines ?? this.#linesOf(node);
      const command = { ...spell(node as CommandNode, around.source), from, to, owner: around.owner };
      (around.lines ? this.substituted : this.counted).push(command);
    }
    forEachChild(node, (child) => this.#visit(child, inner));
  }
}

interface Around {
  /** The text that positions are in. */
  source: string;
  owner?: string;
  /** The command or the loop whose words are being gone through. */
  holder?: SyntaxNode;
  /** Inside a substitution, the lines that bash may give. */
  lines?: [number, number];
}

function spell(node: CommandNode, source: string): Pick<ScriptCommand, "node" | "words" | "isWhole" | "text"> {
  const textOf = ({ pos, end }: SyntaxNode): string => source.slice(pos, end);
  const parts = node.type === "Command" ? [...node.prefix, ...(node.name ? [node.name] : []), ...node.suffix] : [node];
  const isRedirection = ({ type }: SyntaxNode): boolean => ["Redirect", "HereString", "HereDoc"].includes(type);
  const words = parts
    .filter((part) => !isRedirection(part))
    .map(textOf)
    .join(" ");
  // A comment may stand between the lines of a test.
  const cut =
    node.type === "TestCommand" ? words.search(new RegExp(`${REPRINTED.source}|\\s#`)) : words.search(REPRINTED);
  return {
    node,
    words: squash(cut < 0 ? words : words.slice(0, cut)),
    isWhole: cut < 0,
    text: squash(`${words} ${parts.filter(isRedirection).map(textOf).join(" ")}`),
  };
}

/** Leaves out what bash changes when it prints a command. In a test, it writes `-n` before a lone word. */
export function squash(text: string): string {
  const bare = text.replace(/[\s"'\\;]+/g, "");
  return bare.startsWith("[[") ? bare.replaceAll("-n", "") : bare;
}
