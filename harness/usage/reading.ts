/** In a value: text that cannot be known, and a glob's wildcard. */
export const ANY = "\0";
export const STAR = "\u0001";

/** A word, as the pieces that it is put together from. */
export type Template = Piece[];
export type Piece = string | { variable: string } | { folderOf: Template } | { anyOf: Template[] };

/**
 * What may be done to a file that a word names. A `start` is seen when it happens, and a `look` asks only whether it is
 * there. A `walk` also reads what is in a folder. `source`, `eval` and `shell` run it unseen, and
 * `blind` all that it starts too.
 */
export type Use = "start" | "look" | "read" | "walk" | "source" | "eval" | "shell" | "blind";

export interface Reference {
  word: Template;
  use: Use;
  /** It is the program that runs unseen, so if its name is not known it may be any. */
  isTarget?: boolean;
  /** It is handed to something that may run it as a program. */
  mayRun?: boolean;
  /** The command that it is given to. Absent for the value of a variable, and in the suite's own texts. */
  command?: string;
  /** It was picked out of a longer text. Given to a function of the product's, that is a message. */
  isProse?: boolean;
  /** It is only kept in a variable. */
  isKept?: boolean;
  /** A message may name a script for people. So it counts only as a whole path into the checkout. */
  isPrinted?: boolean;
}

/** A file or a folder that is copied or linked. */
export interface Copy {
  from: Template;
  to: Template;
}

/** What one text may do with files. It depends on nothing but the text. */
export interface Reading {
  isShell: boolean;
  references: Reference[];
  /** Each value that a variable is given. A function's locals and arguments go by `function:name`. */
  assignments: Map<string, Template[]>;
  functions: Set<string>;
  /** The folders that it changes to. */
  folders: Template[];
  copies: Copy[];
  /** It takes BASH_ENV from all that it starts. */
  dropsHook: boolean;
  /** It can start any script without BASH_ENV, and which cannot be told. */
  hidesAll: boolean;
}

export function emptyReading(): Reading {
  return {
    isShell: false,
    references: [],
    assignments: new Map(),
    functions: new Set(),
    folders: [],
    copies: [],
    dropsHook: false,
    hidesAll: false,
  };
}

/** The words of a text that could be paths. A bare word such as `add` is prose more often than a file. */
export function pathsInProse(text: string): string[] {
  const words = text.match(/[\p{L}\p{N}_.+@*/-]+/gu) ?? [];
  const paths = words.map((word) => word.replace(/\.+$/, "")).filter((word) => /[./]/.test(word));
  return [...new Set(paths)].map((path) => path.replaceAll("*", STAR));
}
