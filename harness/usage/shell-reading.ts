import {
  type Assignment,
  type Command,
  forEachChild,
  type Redirect,
  type Redirection,
  type SyntaxNode,
  type Word,
} from "unbash";
import { Refusal } from "../model/refusal.ts";
import { parseShell } from "../suite/shell.ts";
import type { Reading, Template, Use } from "./reading.ts";
import { ANY, emptyReading, pathsInProse } from "./reading.ts";
import { copiesIn, useOfCommand } from "./shell-commands.ts";
import { dropsHook, INCLUDERS, innerCommand, runsItsInput, useOfHider } from "./shell-hiders.ts";
import type { CommandUse, CommandWord, KeyOf } from "./shell-words.ts";
import { literalOf, literalsOf, pathWorkedOut, templateOf } from "./shell-words.ts";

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
  try {
    reader.visit(parseShell(text), { isOutputUsed: false, startUse: "start", depth: 0 });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...emptyReading(), isShell: true, hidesAll: true };
  }
  return reader.finish();
}

class ShellReader {
  readonly #reading = emptyReading();
  /** Commands whose meaning rests on a variable or a function, which may be defined further down. */
  readonly #indirect: { words: readonly CommandWord[]; context: Context }[] = [];
  /** The values with a space in them that each variable is given, as written. `eval` takes such a one for code. */
  readonly #code = new Map<string, string[]>();
  /** The functions that run their arguments as a command. */
  readonly #passers = new Set<string>();
  /** The variables that it takes from the environment of what it starts. */
  readonly #unexported: Template[] = [];
  #listsVariables = false;
  #setsPosix = false;
  #exportsOptions = false;

  constructor(private readonly isCheck: boolean) {}

  finish(): Reading {
    for (const { words, context } of this.#indirect) this.#indirectCommand(words, context);
    const mayBeHook = (name: Template): boolean =>
      literalsOf(name, this.#reading.assignments).includes("BASH_ENV") ||
      (this.#listsVariables && literalOf(name) === undefined);
    const dropsHook =
      this.#reading.dropsHook || this.#unexported.some(mayBeHook) || (this.#setsPosix && this.#exportsOptions);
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
      case "ParameterExpansion":
        this.#listsVariables ||= node.prefix === "!" && "BASH_ENV".startsWith(node.parameter);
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

    const startUse = isHookDropped ? "blind" : context.startUse;

    for (const redirect of node.redirects) {
      // A here-document that is only shown is a message.
      if (redirect.type === "HereDoc" && (name !== "cat" || isOutputUsed)) this.#prose(redirect.body.text, name);
      const input = inputOf(redirect);
      if (input === undefined || !runsItsInput(words)) continue;
      const isBlind = startUse === "blind" || useOfHider(words).references.some(({ use }) => use === "blind");
      this.#take({ references: [], nested: [{ text: input, use: isBlind ? "blind" : "eval" }] }, context);
    }
    this.#noteEnvironment(name, args);
    if (name === "unset") return;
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
    const output = node.redirects.filter(isToFile).at(-1)?.target;
    this.#reading.copies.push(...copiesIn(words, output && templateOf(output, keyIn(context))));
    const inner = innerCommand(words);
    if (context.within && /^\$\{?[@*]\}?$/.test(inner[0]?.text ?? "")) this.#passers.add(context.within.name);
    if (literalOf(inner[0]?.template ?? []) === undefined || INCLUDERS.has(inner[1]?.text ?? ""))
      this.#indirect.push({ words: inner, context });
    this.#take(useOfCommand(words, { isCheck: this.isCheck, isOutputUsed }), { ...context, startUse });
  }

  /** Finds the hider in `$shell FILE`, and in `quietly . FILE`, and the commands in `eval "$code"`. */
  #indirectCommand([head, ...args]: readonly CommandWord[], context: Context): void {
    if (!head) return;
    if (this.#passers.has(head.text)) this.#take(useOfHider(args), context);
    const [piece] = head.template;
    if (context.depth > 0 && typeof piece === "object" && "variable" in piece) {
      const nested = (this.#code.get(piece.variable) ?? []).map((text) => ({ text, use: context.startUse }));
      this.#take({ references: [], nested }, context);
    }
    const spellings = literalOf(head.template) ? [] : literalsOf(head.template, this.#reading.assignments);
    for (const spelling of new Set(spellings)) {
      const words = spelling.split(" ").map((text) => ({ text, template: [text] }));
      this.#take(useOfHider([...words, ...args]), context);
    }
  }

  /** Notes what a command does that may keep the scripts that come after it from reading BASH_ENV. */
  #noteEnvironment(name: string, args: readonly CommandWord[]): void {
    const has = (word: string): boolean => args.some(({ text }) => text === word);
    this.#listsVariables ||= name === "compgen" || (["env", "printenv"].includes(name) && args.length === 0);
    this.#setsPosix ||= name === "set" && has("posix");
    this.#exportsOptions ||= name === "export" && has("SHELLOPTS");
    if (name === "unset" || (name === "export" && has("-n")) || (DECLARING.has(name) && has("+x")))
      this.#unexported.push(...args.map(({ template }) => template));
  }

  #assignment({ name, value, append }: Assignment, context: Context): void {
    const words = value.type === "Word" ? [value] : value.elements;
    // What a variable holds may reach a program that reads it.
    const values = words.map((word) => withoutKey(word, templateOf(word, keyIn(context))));
    const key = keyIn(context)(name);
    if (value.type === "Word" && value.value.includes(" "))
      this.#code.set(key, [...(this.#code.get(key) ?? []), value.value]);
    for (const word of values) this.#reading.references.push({ word, use: "read", isKept: !this.isCheck });
    this.#assign(key, append && value.type === "Word" ? values.map((end) => [ANY, ...end]) : values);
    if (value.type === "ArrayValue") this.#take(useOfHider(words.map((word) => wordIn(word, context))), context);
  }

  #take({ references, nested }: CommandUse, context: Context): void {
    for (const reference of references) {
      // In a text for `eval`, a variable may hold any code. A program that is spelt out starts as it does anywhere.
      const isSpeltOut = context.startUse === "eval" && literalOf(reference.word.slice(-1)) !== undefined;
      const isHidden = reference.use === "start" && context.startUse !== "start" && !isSpeltOut;
      this.#reading.references.push(isHidden ? { ...reference, use: context.startUse, isTarget: true } : reference);
    }
    for (const { text, use } of context.depth < DEEPEST ? nested : []) {
      const inner = { ...context, startUse: use === "start" ? context.startUse : use, depth: context.depth + 1 };
      // In `eval ". '$file'"` the variable is expanded before the single quotes count.
      for (const spelling of new Set([text, /'.*\$/s.test(text) ? text.replaceAll("'", '"') : text]))
        this.visit(parseShell(spelling), inner);
    }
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

/** The value of an array's `[key]=value`. */
function withoutKey({ text }: Word, template: Template): Template {
  const at = text.startsWith("[")
    ? template.findIndex((piece) => typeof piece === "string" && piece.includes("="))
    : -1;
  return at < 0 ? template : [String(template[at]).replace(/^[^=]*=/, ""), ...template.slice(at + 1)];
}

function inputOf(redirect: Redirection): string | undefined {
  if (redirect.type === "HereDoc") return redirect.body.text;
  return redirect.type === "HereString" ? redirect.target?.value : undefined;
}

function isToFile(redirect: Redirection): redirect is Redirect {
  if (redirect.type !== "Redirect" || ![">", ">>", ">|", "&>", "&>>"].includes(redirect.operator)) return false;
  return !redirect.target?.value.startsWith("/dev/");
}
