import { basename, dirname, join, posix, relative } from "node:path";
import { once } from "../model/once.ts";
import { escapePattern } from "../model/words.ts";
import type { Template } from "./reading.ts";
import { ANY, STAR } from "./reading.ts";

/** Runs of wildcards, and the text between them. */
const PIECES = new RegExp(`[${ANY}${STAR}]+|[^${ANY}${STAR}]+`, "g");

const WILDCARD = new RegExp(`[${ANY}${STAR}]`);

/** Finds, among a fixed set of files, those that a value can name. */
export class FileIndex {
  /** Each file by its own name, and apart by the name of each folder above it. */
  readonly #byName = new Map<string, Entry[]>();
  readonly #byFolderName = new Map<string, Entry[]>();
  readonly #namedOnly = new Map<string, Entry[]>();
  readonly #found = new Map<string, string[]>();

  /** No folder above a root counts as a folder of the files in it. */
  constructor(
    files: readonly string[],
    private readonly roots: readonly string[],
    /** Files that only their full name finds. */
    namedOnly: Iterable<string> = [],
  ) {
    const add = (index: Map<string, Entry[]>, path: string, file: string): void => {
      if (index.has(basename(path))) index.get(basename(path))?.push({ path, file });
      else index.set(basename(path), [{ path, file }]);
    };
    for (const file of namedOnly) add(this.#namedOnly, file, file);
    for (const file of files) {
      add(this.#byName, file, file);
      const root = roots.find((one) => file.startsWith(`${one}/`)) ?? dirname(file);
      for (let folder = dirname(file); folder.length >= root.length && folder !== "/"; folder = dirname(folder))
        add(this.#byFolderName, folder, file);
    }
  }

  /** With `walks`, a folder names all that is in it. */
  named(value: string, walks: boolean): string[] {
    const key = `${walks}${value}`;
    const found = this.#found.get(key) ?? this.#search(this.locate(value), walks);
    this.#found.set(key, found);
    return found;
  }

  isInside = (value: string): boolean => this.roots.some((root) => value === root || value.startsWith(`${root}/`));

  isRoot(value: string): boolean {
    return this.roots.includes(tidy(value));
  }

  /** A path that lies elsewhere may lead to a copy, so its last two names still count. */
  readonly locate = once((value) => {
    const path = tidy(value);
    return !path.startsWith("/") || this.isInside(path) ? path : path.split("/").slice(1).slice(-2).join("/");
  });

  readonly isTelling = once((value) => isTelling(this.locate(value)));

  /** Whether any value of a word could name one of the files, or one that may come to stand beside them. */
  mayName(word: Template): boolean {
    const [name = "", folder = ""] = word
      .map((piece) => (typeof piece === "string" ? piece : ANY))
      .join("")
      .split("/")
      .reverse();
    return /\.(sh|bash)$/.test(name) || this.#byFolderName.has(folder) || this.#fitsSomeName(name);
  }

  readonly #fitsSomeName = once((name) => /^\.{0,2}$/.test(name) || this.#entriesNamed(name, true).length > 0);

  #search(value: string, walks: boolean): string[] {
    const entries = isTelling(value) ? this.#entriesNamed(basename(value), walks) : [];
    if (entries.length === 0) return [];
    const pattern = patternOf(value);
    // What the checkout's own folder is called is chance.
    const fits = ({ path }: Entry): boolean =>
      pattern.test(path) && (value.startsWith("/") || !this.roots.includes(path));
    return [...new Set(entries.filter(fits).map(({ file }) => file))];
  }

  #entriesNamed(name: string, walks: boolean): Entry[] {
    const indexes = walks ? [this.#byName, this.#byFolderName] : [this.#byName];
    if (!hasWildcard(name)) return [...indexes, this.#namedOnly].flatMap((index) => index.get(name) ?? []);
    const [start, end] = [name.slice(0, name.search(WILDCARD)), name.split(WILDCARD).at(-1) ?? ""];
    const fits = (other: string): boolean => other.endsWith(end) && other.startsWith(start);
    return indexes.flatMap((index) => [...index].filter(([other]) => fits(other)).flatMap(([, entries]) => entries));
  }
}

interface Entry {
  /** The file itself, or a folder above it. */
  path: string;
  file: string;
}

/**
 * Whether a value says anything of the file that it names. `$dir/$name` does not: whatever fills it was written
 * somewhere, or listed, and counts there.
 */
function isTelling(value: string): boolean {
  if (value.startsWith("/")) return true;
  const [name = "", folder = ""] = value.split("/").reverse();
  const ending = name.slice(Math.max(name.lastIndexOf(ANY), name.lastIndexOf(STAR)) + 1);
  const hasName = ending === name ? /[^.]/.test(name) : /[^.]\.\w|^\.\w/.test(ending);
  return hasName || (name.includes(STAR) && /[^.]/.test(folder) && !hasWildcard(folder));
}

/** Takes out `.` and `..`. What stands before a `..` that cannot be followed is dropped. */
function tidy(value: string): string {
  const climb = value.lastIndexOf("/..");
  const isLost = climb > 0 && value.lastIndexOf(ANY, climb) >= 0;
  const path = posix.normalize(isLost ? value.slice(value.lastIndexOf(ANY, climb) + 1).replace(/^[^/]*\//, "") : value);
  return path.replace(/^(\.\.?(\/|$))+|(?<=.)\/$/g, "");
}

function patternOf(value: string): RegExp {
  // Before an unknown text, a relative path tells nothing.
  const known = value.startsWith("/")
    ? value
    : value.slice(Math.max(value.lastIndexOf(ANY, value.lastIndexOf("/")), 0));
  const pieces = known.match(PIECES) ?? [];
  const body = pieces
    .map((piece) => (piece.includes(ANY) ? ".*" : piece.includes(STAR) ? "[^/]*" : escapePattern(piece)))
    .join("");
  return new RegExp(`${value.startsWith("/") ? "^" : known.startsWith(ANY) ? "" : "/"}${body}$`, "s");
}

/** A value as it is stored: from the checkout, with `**` and `*` for its wildcards. `./` starts one that is anchored. */
export function asPattern(value: string, checkout: string): string {
  const path = value.startsWith("/") ? `./${posix.relative(checkout, value)}` : value;
  return path.replaceAll(ANY, "**").replaceAll(STAR, "*");
}

/** Returns a function that gives those of `paths`, from the checkout, that any of some stored patterns names. */
export function patternMatcher(paths: readonly string[], checkout: string): (patterns: readonly string[]) => string[] {
  const index = new FileIndex(
    paths.map((path) => join(checkout, path)),
    [checkout],
  );
  const named = (pattern: string): string[] => {
    const value = pattern.replace(/\*{2,}/g, ANY).replaceAll("*", STAR);
    return index.named(value.startsWith("./") ? checkout + value.slice(1) : value, pattern.endsWith("/"));
  };
  return (patterns) =>
    paths.length === 0 ? [] : [...new Set(patterns.flatMap(named))].map((file) => relative(checkout, file));
}

export function hasWildcard(text: string): boolean {
  return text.includes(ANY) || text.includes(STAR);
}
