import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { Assignment, SyntaxNode } from "unbash";
import type { LostAssertion } from "../model/lost.ts";
import { once } from "../model/once.ts";
import type { Suite } from "../model/suite.ts";
import { readBytes } from "../suite/text.ts";
import { nameOf, ShellScript, wordsOf } from "./shell-script.ts";

export type Advice = Pick<LostAssertion, "problem" | "cure"> & {
  /** Where, if not at the node that was asked about. */ at?: SyntaxNode;
};

const helpersIn = once((dir: string): string[] =>
  readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((path) => !/\.verify\.\w+$/.test(path) && !path.split("/").includes("node_modules"))
    .map((path) => join(dir, path)),
);

/** A shell check with the helpers that it sources, parsed. */
export class CheckScripts {
  readonly check: ShellScript;
  /** The check, and the files of the suite that it sources by name. */
  readonly own: ShellScript[];
  /** It takes in code that was not read, which may set any variable or option. */
  readonly hasUnread: boolean = false;
  readonly #byFile = new Map<string, ShellScript | undefined>();

  /** `text` is the check as bash will get it. It refuses one that is past the parser's limits. */
  constructor(
    private readonly suite: Suite,
    file: string,
    text: string,
  ) {
    this.check = new ShellScript(file, text);
    this.#byFile.set(file, this.check);
    this.own = [this.check];
    for (const script of this.own) {
      for (const command of script.commands) {
        const [name, target] = wordsOf(command).map(({ value }) => value);
        this.hasUnread ||= name === "eval";
        if ((name !== "." && name !== "source") || /^\$\{?VERIFY_LIB\b/.test(target ?? "")) continue;
        const found = helpersIn(suite.checksDir).filter((path) => basename(path) === basename(target ?? ""));
        const [helper] = found.length === 1 ? found.map((path) => this.of(path)) : [];
        this.hasUnread ||= !helper;
        if (helper && !this.own.includes(helper)) this.own.push(helper);
      }
    }
  }

  /** Any file that bash names. Undefined for one that is gone or cannot be parsed. */
  of(file: string): ShellScript | undefined {
    const real = this.#byFile.has(file) || !existsSync(file) ? file : realpathSync(file);
    if (real === file || !this.#byFile.has(real)) {
      try {
        if (!this.#byFile.has(real)) this.#byFile.set(real, new ShellScript(real, readBytes(real).toString()));
      } catch {
        this.#byFile.set(real, undefined);
      }
    }
    return this.#byFile.get(real);
  }

  /** bash may know the check by the name of a clean copy, or of what a link leads to. */
  alsoCalled(file: string): void {
    this.#byFile.set(file, this.check);
  }

  get usesLibrary(): boolean {
    return this.own.some(({ text }) => text.includes("VERIFY_LIB"));
  }

  /** Whether a command of the check or a helper has this name, and a word that fits. */
  calls(name: string, word: RegExp): boolean {
    return this.own.some(({ commands }) =>
      commands.some((command) => nameOf(command) === name && wordsOf(command).some(({ value }) => word.test(value))),
    );
  }

  /** Whether the text of a command of this name fits. */
  mentions(name: string, pattern: RegExp): boolean {
    return this.own.some(({ commands, text }) =>
      commands.some((one) => nameOf(one) === name && pattern.test(text.slice(one.pos, one.end))),
    );
  }

  assignmentsOf(name: string): Assignment[] {
    return this.own.flatMap(({ nodes }) =>
      nodes.flatMap((node) => (node.type === "Assignment" && node.name === name ? [node] : [])),
    );
  }

  defines(name: string): boolean {
    return this.own.some((script) => script.functionNamed(name));
  }

  lostAt(
    script: Pick<ShellScript, "file" | "lineOf">,
    where: SyntaxNode | number,
    { at, ...advice }: Advice,
  ): LostAssertion {
    const line = typeof where === "number" ? where : script.lineOf(at ?? where);
    return { file: this.shown(script.file), line, ...advice };
  }

  shown(file: string): string {
    return relative(this.suite.configDir, file);
  }
}

/** bash cannot read a script with CRLF or a byte order mark. */
export function cleanScript(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString("latin1").replace(/^\xEF\xBB\xBF|\r+(?=\n|$)/g, ""), "latin1");
}
