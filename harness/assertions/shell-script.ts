import type { Command, ParsedScript, SyntaxNode, Word } from "unbash";
import { forEachChild } from "unbash";
import { parseShell } from "../suite/shell.ts";

/** A parsed file of shell, in which a node can be found by its line and followed outward. */
export class ShellScript {
  readonly root: ParsedScript;
  readonly nodes: SyntaxNode[] = [];
  readonly commands: Command[] = [];
  readonly #parents = new Map<SyntaxNode, SyntaxNode>();
  readonly #lineStarts = [0];

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    this.root = parseShell(text);
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.#lineStarts.push(at + 1);
    this.nodes.push(this.root);
    for (const node of this.nodes) {
      if (node.type === "Command") this.commands.push(node);
      forEachChild(node, (child) => {
        this.#parents.set(child, node);
        this.nodes.push(child);
      });
    }
    this.commands.sort((a, b) => a.pos - b.pos);
  }

  parentOf(node: SyntaxNode): SyntaxNode | undefined {
    return this.#parents.get(node);
  }

  /** From the nearest outward. */
  around(node: SyntaxNode): SyntaxNode[] {
    const outer: SyntaxNode[] = [];
    for (let parent = this.parentOf(node); parent; parent = this.parentOf(parent)) outer.push(parent);
    return outer;
  }

  lineOf({ pos }: { pos: number }): number {
    let [low, high] = [0, this.#lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] as number) <= pos) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** bash may give any line of a command that has several, and of the command around a `$(...)`. */
  at<T extends SyntaxNode>(line: number, nodes: readonly T[]): T[] {
    const [start = Infinity, end = Infinity] = this.#lineStarts.slice(line - 1, line + 1);
    const spans = (node: SyntaxNode): boolean => node.pos < end && node.end > start;
    const own = nodes.filter(spans);
    const isJoined = (outer: SyntaxNode): boolean =>
      ["Command", "Pipeline", "AndOr"].includes(outer.type) && spans(outer);
    return own.length > 0 ? own : nodes.filter((node) => this.around(node).some(isJoined));
  }

  /** As it is written, cut to one short line. */
  quote(node: SyntaxNode): string {
    const text = this.text.slice(node.pos, node.end).replace(/\\?\s*\n\s*/g, " ");
    return `\`${text.length > 60 ? `${text.slice(0, 57)}...` : text}\``;
  }

  functionNamed(name: string): SyntaxNode | undefined {
    return this.nodes.find((node) => node.type === "Function" && node.name.value === name);
  }
}

/** The name and the arguments. */
export function wordsOf({ name, args }: Command): Word[] {
  return [...(name ? [name] : []), ...args.filter((arg) => arg.type === "Word")];
}

export function nameOf(node: SyntaxNode | undefined): string | undefined {
  return node?.type === "Command" ? node.name?.value : undefined;
}

export function nodesIn(node: SyntaxNode): SyntaxNode[] {
  const all = [node];
  for (const one of all) forEachChild(one, (child) => void all.push(child));
  return all;
}

const EXPANSIONS = new Set(["SimpleExpansion", "ParameterExpansion", "CommandExpansion", "ArithmeticExpansion"]);

export function isLiteral(word: Word): boolean {
  return !nodesIn(word).some(({ type }) => EXPANSIONS.has(type));
}

/** The variables that it expands with no default, as `$name` or `${name}`. Those in a `$(...)` belong to other commands. */
export function variablesIn(node: SyntaxNode): string[] {
  const name = node.type === "SimpleExpansion" || node.type === "ParameterExpansion" ? node.text : "";
  const names = /^\$\{?([A-Za-z_]\w*)\}?$/.exec(name)?.slice(1) ?? [];
  if (!EXPANSIONS.has(node.type)) forEachChild(node, (child) => void names.push(...variablesIn(child)));
  return names;
}
