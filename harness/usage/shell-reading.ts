import {
  type Assignment,
  type Command,
  forEachChild,
  parse,
  type Redirection,
  type SyntaxNode,
  type Word,
} from "unbash";
import type { Reading, Template, Use } from "./reading.ts";
import { ANY, emptyReading, pathsInProse } from "./reading.ts";
import type { CommandUse, CommandWord } from "./shell-commands.ts";
import { dropsHook, useOfCommand, useOfHider } from "./shell-commands.ts";
import type { KeyOf } from "./shell-words.ts";
import { literalOf, pathWorkedOut, templateOf } from "./shell-words.ts";

/** Where in a script a node stands. */
interface Context {
  /** The function around it, with the names of its locals. */
  within?: { name: string; locals: Set<string>; shifts: boolean };
  /** What it prints goes to a pipe, a file or a variable. */
  isOutputUsed: boolean;
  /** The use of what it starts: other than `start` in a text that is run out of sight. */
  startUse: Use;
  /** How many texts deep it is. */
  depth: number;
}

const DECLARING = new Set(["local", "declare", "typeset"]);
const ASSIGNING = new Set([...DECLARING, "export", "readonly"]);
/** These give a variable a value that only the run could tell. */
const FILLING = new Set(["read", "mapfile", "readarray", "getopts"]);
const DEEPEST = 3;

/** Reads a shell text. With `isCheck`, it is the suite's own. */
export function readShell(text: string, isCheck: boolean): Reading {
  const reader = new ShellReader(isCheck);
  reader.visit(parse(text), { isOutputUsed: false, startUse: "start", depth: 0 });
  return reader.finish();
}

class ShellReader {
  readonly #reading = emptyReading();
  #listsVariables = false;
  #unsetsAnyVariable = false;

  constructor(private readonly isCheck: boolean) {}

  finish(): Reading {
    const dropsHook = this.#reading.dropsHook || (this.#listsVariables && this.#unsetsAnyVariable);
    return { ...this.#reading, isShell: true, dropsHook };
  }

  visit(node: SyntaxNode, context: Context): void {
    let inner = context;
    switch (node.type) {
      case "Script":
        // bash may run what the parser could not follow. A nested text is only a guess at what a shell will get.
        if (context.depth === 0 && node.errors?.length) this.#reading.hidesAll = true;
        break;
      case "Function":
        this.#reading.functions.add(node.name.value);
        inner = { ...context, within: scopeOf(node.name.value, node.body) };
        break;
      case "Command":
        this.#command(node, context);
        break;
      case "Assignment":
        this.#assignment(node, context);
        break;
      case "For":
      case "Select":
        for (const word of node.wordlist ?? []) this.#refer(word, "read", context);
        this.#assign(
          keyIn(context)(node.name.value),
          node.wordlist?.map((word) => templateOf(word, keyIn(context))) ?? [[ANY]],
        );
        break;
      case "TestUnary":
        this.#refer(node.operand, node.operator === "-s" ? "read" : "look", context);
        break;
      case "Redirect":
        if (node.target && node.operator === "<") this.#refer(node.target, "read", context);
        break;
      case "HereString":
        if (node.target) this.#refer(node.target, "read", context);
        break;
      case "Pipeline":
        inner = { ...context, isOutputUsed: context.isOutputUsed || node.commands.length > 1 };
        break;
      case "Redirected":
        inner = { ...context, isOutputUsed: context.isOutputUsed || node.redirects.some(isToFile) };
        for (const redirect of node.redirects)
          if (redirect.type === "HereDoc") this.#prose(redirect.body.text, undefined);
        break;
      case "CommandExpansion":
      case "ProcessSubstitution":
        if (pathWorkedOut(node.script, keyIn(context))) return;
        inner = { ...context, isOutputUsed: true };
    }
    forEachChild(node, (child) => this.visit(child, inner));
  }

  #command(node: Command, context: Context): void {
    const name = node.name?.value ?? "";
    const operands = node.args.filter((arg) => arg.type === "Word");
    const words = [...(node.name ? [node.name] : []), ...operands].map((word) => wordIn(word, context));
    const args = words.slice(1);
    const isOutputUsed = context.isOutputUsed || node.redirects.some(isToFile);
    const settings = [...node.prefix, ...node.args].filter((part) => part.type === "Assignment");
    const isHookDropped = settings.some((setting) => dropsHook(setting.text.replace(/["']/g, "")));

    for (const redirect of node.redirects) {
      // A here-document that is only shown is a message.
      if (redirect.type === "HereDoc" && (name !== "cat" || isOutputUsed)) this.#prose(redirect.body.text, name);
    }
    this.#listsVariables ||= name === "compgen" || (["env", "printenv"].includes(name) && args.length === 0);
    if (name === "unset" || (name === "export" && args.some(({ text }) => text === "-n"))) {
      this.#reading.dropsHook ||= args.some(({ text }) => text === "BASH_ENV");
      this.#unsetsAnyVariable ||= args.some(({ template }) => literalOf(template) === undefined);
      return;
    }
    if (name === "" || ASSIGNING.has(name)) {
      this.#reading.dropsHook ||= isHookDropped;
      return;
    }
    if (FILLING.has(name) || (name === "printf" && args[0]?.text === "-v"))
      for (const { text } of args) this.#assign(keyIn(context)(text), [[ANY]]);
    if (name === "cd" || name === "pushd") this.#reading.folders.push(...args.map(({ template }) => template));
    for (const [index, { template }] of /^[\w:.-]+$/.test(name) ? args.entries() : []) {
      this.#assign(`${name}:${index + 1}`, [template]);
      this.#assign(`${name}:@`, [template]);
    }
    const use = useOfCommand(words, { isCheck: this.isCheck, isOutputUsed });
    this.#take(use, { ...context, startUse: isHookDropped ? "blind" : context.startUse });
  }

  #assignment({ name, value, append }: Assignment, context: Context): void {
    const words = value.type === "Word" ? [value] : value.elements;
    // What a variable holds may reach a program that reads it.
    const values = words.map((word) => templateOf(word, keyIn(context)));
    for (const word of values) this.#reading.references.push({ word, use: "read", isKept: !this.isCheck });
    this.#assign(keyIn(context)(name), append && value.type === "Word" ? values.map((end) => [ANY, ...end]) : values);
    if (value.type === "ArrayValue") this.#take(useOfHider(words.map((word) => wordIn(word, context))), context);
  }

  #take({ references, nested }: CommandUse, context: Context): void {
    for (const reference of references) {
      const isHidden = reference.use === "start" && context.startUse !== "start";
      this.#reading.references.push(isHidden ? { ...reference, use: context.startUse, isTarget: true } : reference);
    }
    for (const { text, use } of context.depth < DEEPEST ? nested : [])
      this.visit(parse(text), {
        ...context,
        startUse: use === "start" ? context.startUse : use,
        depth: context.depth + 1,
      });
  }

  #refer(word: Word, use: Use, context: Context): void {
    this.#reading.references.push({ word: templateOf(word, keyIn(context)), use });
  }

  #prose(text: string, command: string | undefined): void {
    for (const path of pathsInProse(text))
      this.#reading.references.push({ word: [path], use: "read", command, isProse: true });
  }

  #assign(key: string, values: Template[]): void {
    const { assignments } = this.#reading;
    if (assignments.has(key)) assignments.get(key)?.push(...values);
    else assignments.set(key, values);
  }
}

function wordIn(word: Word, context: Context): CommandWord {
  return { template: templateOf(word, keyIn(context)), text: word.value };
}

function keyIn({ within }: Context): KeyOf {
  return (name) => {
    if (name === "*") return keyIn({ within } as Context)("@");
    const isArgument = name === "@" || /^[1-9]\d*$/.test(name);
    if (isArgument) return `${within?.name ?? ""}:${within?.shifts ? "@" : name}`;
    return within?.locals.has(name) ? `${within.name}:${name}` : name;
  };
}

function scopeOf(name: string, body: SyntaxNode): Context["within"] {
  const scope = { name, locals: new Set<string>(), shifts: false };
  const visit = (node: SyntaxNode): void => {
    if (node.type !== "Command") forEachChild(node, visit);
    else if (node.name?.value === "shift") scope.shifts = true;
    else if (DECLARING.has(node.name?.value ?? ""))
      for (const arg of node.args) scope.locals.add(arg.type === "Word" ? arg.value : arg.name);
  };
  visit(body);
  return scope;
}

function isToFile(redirect: Redirection): boolean {
  if (redirect.type !== "Redirect" || ![">", ">>", ">|", "&>", "&>>"].includes(redirect.operator)) return false;
  return !redirect.target?.value.startsWith("/dev/");
}
