import { statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { sha256 } from "../evidence/seal.ts";
import { LIMITS } from "../model/limits.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { readBytes } from "../suite/text.ts";
import { FileIndex } from "./file-index.ts";
import { languageOf, readingOf } from "./read-text.ts";
import type { Reading, Reference } from "./reading.ts";
import { literalOf } from "./shell-words.ts";
import { isExecutable, isLink } from "./survey.ts";
import { isOneFeatures, suitePathsIn } from "./used.ts";
import type { Text } from "./values.ts";

const PROGRAM_NAME = /\.(?:sh|bash|zsh|[cm]?[jt]s|py|rb|pl|php|bats|t)$/;

/** The scripts and programs of one tree and of its suite, by absolute path. Each is read at most once, and only if asked for. */
export class Scripts {
  readonly index: FileIndex;
  /** The product's own. */
  readonly #programs: string[];
  /** The files of a feature, which no other is taken to use unless it names them. */
  readonly ofOneFeature: Set<string>;
  readonly #ofSuite: Set<string>;
  readonly #watched: Set<string>;
  readonly #checks: Set<string>;
  readonly #known: Set<string>;
  readonly #texts = new Map<string, Text | undefined>();
  readonly #references = new Map<Reading, Reference[]>();
  #byContent: Map<string, string[]> | undefined;

  constructor(
    private readonly suite: Suite,
    survey: Survey,
    /** The real paths of the entry points, which git may ignore. */
    entryPoints: readonly string[],
  ) {
    const isSuites = suitePathsIn(suite, survey);
    const listed = [...survey.checkout]
      .filter(([path, hash]) => isProgram(path, hash) && !isSuites(path))
      .map(([path]) => join(suite.checkout, path));
    this.#programs = [...new Set([...listed, ...entryPoints])];
    this.#watched = new Set(listed.filter((file) => survey.watched.has(relative(suite.checkout, file))));
    const absolute = (path: string): string => join(suite.configDir, path);
    this.#ofSuite = new Set([...survey.suite.keys()].map(absolute));
    this.ofOneFeature = new Set([...survey.suite.keys()].filter((path) => isOneFeatures(suite, path)).map(absolute));
    const support = [...survey.suite]
      .filter(([path, hash]) => isProgram(path, hash))
      .map(([path]) => absolute(path))
      .filter((file) => !this.ofOneFeature.has(file));
    this.#checks = new Set(suite.features.map(({ file }) => file));
    this.#known = new Set([...this.#programs, ...this.#ofSuite]);
    this.index = new FileIndex([...this.#programs, ...support], [suite.checkout, suite.configDir], this.ofOneFeature);
  }

  has(file: string): boolean {
    return this.#known.has(file);
  }

  isWatched(file: string): boolean {
    return this.#watched.has(file);
  }

  /** Another feature's check is read only when it runs. */
  isSeenWhenStarted = (file: string): boolean => this.isWatched(file) || this.ofOneFeature.has(file);

  referencesOf = (reading: Reading): Reference[] => {
    const isWorthFollowing = ({ word, use, isTarget }: Reference): boolean =>
      isTarget || (use === "start" && literalOf(word)?.includes("/") !== false) || this.index.mayName(word);
    const references = this.#references.get(reading) ?? [
      ...new Map(reading.references.filter(isWorthFollowing).map((one) => [JSON.stringify(one), one])).values(),
    ];
    this.#references.set(reading, references);
    return references;
  };

  /** Undefined for what is no text. */
  textOf = (file: string): Text | undefined => {
    if (!this.#texts.has(file)) {
      const label = relative(this.#ofSuite.has(file) ? this.suite.configDir : this.suite.checkout, file);
      const isCheck = this.#ofSuite.has(file) || this.#checks.has(file);
      const isForeign = !isCheck && label.startsWith("..");
      const text = textFrom(contentOf(file), label.startsWith("..") ? basename(file) : label, file, isCheck);
      this.#texts.set(file, text && { ...text, isForeign });
    }
    return this.#texts.get(file);
  };

  /** The product's programs that have just this content. Of twins, those with the copy's own name. */
  originalsOf(content: Buffer, name: string): string[] {
    if (!this.#byContent) {
      this.#byContent = new Map();
      for (const file of this.#programs) {
        const hash = sha256(contentOf(file) ?? file);
        this.#byContent.set(hash, [...(this.#byContent.get(hash) ?? []), file]);
      }
    }
    const twins = this.#byContent.get(sha256(content)) ?? [];
    const namesakes = twins.filter((file) => basename(file) === name);
    return namesakes.length > 0 ? namesakes : twins;
  }
}

export function isProgram(path: string, hash: string): boolean {
  return isExecutable(hash) || isLink(hash) || PROGRAM_NAME.test(path);
}

export function textFrom(content: Buffer | undefined, label: string, path: string, isCheck: boolean): Text | undefined {
  if (content === undefined || content.includes(0)) return undefined;
  const source = new TextDecoder().decode(content).replaceAll("\r\n", "\n");
  return { label, path, isCheck, reading: readingOf(source, { language: languageOf(path, source), isCheck }) };
}

export function contentOf(file: string): Buffer | undefined {
  try {
    return statSync(file).size > LIMITS.outputBytes ? undefined : readBytes(file);
  } catch {
    return undefined;
  }
}
