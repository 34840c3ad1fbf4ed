// What the observer does not follow: a name in a file that is no script, and a name for which there was no script yet.
// This only ever has a feature run again, so a word that looks like a name is reason enough.

import { basename, dirname, join, parse, relative } from "node:path";
import { once } from "../model/once.ts";
import { callerPath } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { readBytes } from "../suite/text.ts";
import { isExecutable } from "./survey.ts";
import type { User } from "./used.ts";
import { isOneFeatures } from "./used.ts";

/** A page for people names every script, and is named in many a message. */
const PAGE = /\.(md|mdx|rst|adoc|html)$/;
/** The file that a program takes its commands from, without being told to. */
const FILE_OF_PROGRAM = new Map([
  ...["npm", "pnpm", "yarn", "bun"].map((program) => [program, "package.json"] as const),
  ["composer", "composer.json"],
  ["just", "justfile"],
  ["rake", "Rakefile"],
  ["tox", "tox.ini"],
]);

interface Words {
  /** Each run of the characters that paths have, outside lines of comment. */
  paths: string[];
  /** The letters and digits between them. */
  parts: Set<string>;
}

/** Follows names from the texts of a feature to the files that they may stand for. All paths are from the checkout. */
export class Mentions {
  readonly #byName = new Map<string, string[]>();
  readonly #suiteScripts = new Set<string>();

  constructor(
    private readonly suite: Suite,
    private readonly survey: Survey,
  ) {
    const own = [...survey.suite.keys()].filter((path) => !isOneFeatures(suite, path)).map(this.#ofSuite);
    for (const path of own) if (/\.(sh|bash)$/.test(path)) this.#suiteScripts.add(path);
    for (const path of new Set([...survey.checkout.keys(), ...survey.beyond.keys(), ...own])) {
      const { base, name, ext } = parse(path);
      // A module is imported without its ending.
      for (const key of PAGE.test(path) ? [] : [base, ...(/^\.([cm]?[jt]s|rb)$/.test(ext) ? [name] : [])])
        this.#byName.set(key, [...(this.#byName.get(key) ?? []), path]);
    }
  }

  /** Those of `scripts` that the feature may reach through a list, a settings file or a module. */
  throughOtherFiles(feature: User, scripts: readonly string[]): string[] {
    if (scripts.length === 0) return [];
    const texts = this.#textsOf(feature);
    const reached = new Set(texts.flatMap(this.#namedIn).filter((path) => !this.#isScript(path)));
    for (const path of reached) {
      const isLibrary = this.#isScript(path) && !this.#isExecutable(path);
      // What a library starts would have been seen, and so would what a script does once it is started.
      for (const named of isLibrary || !this.#isScript(path) ? this.#namedIn(path) : [])
        if (!isLibrary || !this.#isExecutable(named)) reached.add(named);
    }
    return scripts.filter((path) => reached.has(path));
  }

  /** Those of `scripts`, which are new or newly executable, that the feature may now find where it found none or another. */
  newlyFound(feature: User, scripts: readonly string[]): string[] {
    if (scripts.length === 0) return [];
    const words = this.#textsOf(feature).map(this.#wordsIn);
    const has = (part: string): boolean => words.some(({ parts }) => parts.has(part));
    const setsPath = has("PATH") || "PATH" in this.suite.config.env.set;
    return scripts.filter((path) => {
      const isOnPath = setsPath || callerPath().includes(join(this.suite.checkout, dirname(path)));
      // `tool-$1` finds `tool-add`.
      if (isOnPath && this.#isExecutable(path) && partsOf(basename(path)).every(has)) return true;
      return words.some(({ paths }) => paths.some((word) => `/${word}`.endsWith(`/${path}`) && word.includes("/")));
    });
  }

  /** Its check, the support scripts that this names, and the scripts that it ran. */
  #textsOf({ check, ran = [] }: User): string[] {
    const texts = new Set([this.#ofSuite(check)]);
    for (const path of texts)
      for (const named of this.#namedIn(path)) if (this.#suiteScripts.has(named)) texts.add(named);
    return [...texts, ...ran];
  }

  readonly #namedIn = once((file): string[] => {
    const { paths, parts } = this.#wordsIn(file);
    const implied = [...FILE_OF_PROGRAM].flatMap(([program, name]) => (parts.has(program) ? name : []));
    const named = [...paths, ...implied].flatMap((word) => {
      const candidates = this.#byName.get(basename(word)) ?? [];
      // A bare word such as `add` is prose more often than a file, unless that lies beside the text.
      return /[./]/.test(word) || implied.includes(word)
        ? candidates
        : candidates.filter((path) => dirname(path) === dirname(file));
    });
    return [...new Set(named)];
  });

  readonly #wordsIn = once((file): Words => {
    const text = textOf(join(this.suite.checkout, file)).replace(/^[ \t]*#.*/gm, "");
    const paths = [...new Set(text.match(/[\p{L}\p{N}_.+@/-]+/gu))];
    return { paths, parts: new Set(paths.flatMap(partsOf)) };
  });

  #isScript(path: string): boolean {
    return this.survey.watched.has(path) || this.#suiteScripts.has(path);
  }

  #isExecutable(path: string): boolean {
    return isExecutable(this.survey.checkout.get(path) ?? "");
  }

  readonly #ofSuite = (path: string): string => relative(this.suite.checkout, join(this.suite.configDir, path));
}

function partsOf(word: string): string[] {
  return word.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Empty for what is gone or is no text. */
function textOf(file: string): string {
  try {
    const bytes = readBytes(file);
    return bytes.includes(0) ? "" : bytes.toString();
  } catch {
    return "";
  }
}
