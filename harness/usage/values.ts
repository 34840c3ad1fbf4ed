import { posix } from "node:path";
import type { Piece, Reading, Template } from "./reading.ts";
import { ANY } from "./reading.ts";

/** A text that ran in a check, or may have. */
export interface Text {
  /** What to call it in a message. */
  label: string;
  reading: Reading;
  /** Absent for a text that is in no file. */
  path?: string;
  isCheck: boolean;
  /** It was given to `bash -c`, so all its arguments were noted, if any were. */
  isInline?: boolean;
  /** It is installed on the machine, and neither the product's nor the suite's. */
  isForeign?: boolean;
}

const ARGUMENT = /:(\d+|@)$/;
const MOST_VALUES = 8;
const MOST_INSIDE = 64;

/** Works out what the words of one check's texts can stand for, whatever the order in which their lines run. */
export class Values {
  readonly #known = new Map<Text, Map<string, string[]>>();
  readonly #shared = new Map<string, string[]>();
  readonly #assigners = new Map<string, Text[]>();

  constructor(
    /** The texts that bash was started on, with their arguments. */
    private readonly started: ReadonlyMap<Text, readonly string[]>,
    private readonly env: Record<string, string>,
    /** Tells a value that leads into the checkout. Those are never merged away. */
    private readonly isInside: (value: string) => boolean,
  ) {}

  /** What was worked out before does not take this text's assignments in. */
  add(text: Text): void {
    if (this.#known.has(text)) return;
    this.#known.set(text, new Map());
    for (const key of text.reading.assignments.keys()) {
      if (this.#assigners.has(key)) this.#assigners.get(key)?.push(text);
      else this.#assigners.set(key, [text]);
    }
  }

  of(template: Template, text: Text): string[] {
    let values: string[] | undefined;
    for (const piece of template) {
      const ends = this.#ofPiece(piece, text);
      if (!values) values = ends;
      else if (ends.length === 1) values = values.map((start) => start + ends[0]);
      else values = this.#fewer(values.flatMap((start) => ends.map((end) => start + end)));
    }
    return values ?? [""];
  }

  #ofPiece(piece: Piece, text: Text): string[] {
    if (typeof piece === "string") return [piece];
    if ("anyOf" in piece) return piece.anyOf.flatMap((choice) => this.of(choice, text));
    if ("variable" in piece) return this.#ofVariable(piece.variable, text);
    return this.of(piece.folderOf, text).map((path) => {
      if (path.endsWith(ANY)) return ANY;
      return /(^|\/)\.\.?$/.test(path) ? `${path}/..` : posix.dirname(path);
    });
  }

  #ofVariable(key: string, text: Text): string[] {
    // In a library `$0` is the script that sourced it, so there it is both the library and unknown.
    if (key === "BASH_SOURCE" || key === "0")
      return [text.path ?? ANY, ...(key === "0" && !this.started.has(text) ? [ANY] : [])];
    const isOwn = key.startsWith(":") || (text.reading.assignments.has(key) && !ARGUMENT.test(key));
    const known = (isOwn && this.#known.get(text)) || this.#shared;
    const found = known.get(key);
    if (found) return found;
    const inherited = Object.hasOwn(this.env, key) ? [this.env[key] ?? ""] : [];
    // What it is while it is being worked out, as in `path=${path:-default}`.
    known.set(key, inherited.length > 0 ? inherited : [ANY]);
    const assigned = key.startsWith(":") ? this.#argumentsOf(text) : [];
    for (const assigner of isOwn ? [text] : (this.#assigners.get(key) ?? [])) {
      for (const template of assigner.reading.assignments.get(key) ?? []) assigned.push(...this.of(template, assigner));
    }
    const values = this.#fewer([...inherited, ...assigned]);
    known.set(key, values.length > 0 ? values : [ANY]);
    return known.get(key) ?? [];
  }

  /** A script's note may be cut short, so there only what was seen to lead into the checkout is taken as known. */
  #argumentsOf(text: Text): string[] {
    const args = this.started.get(text) ?? [];
    return text.isInline && args.length > 0 ? [...args] : [ANY, ...args.filter(this.isInside)];
  }

  /** A name that is merged away still counts where it is written. */
  #fewer(values: string[]): string[] {
    if (values.length < 2) return values;
    const distinct = [...new Set(values)];
    if (distinct.length <= MOST_VALUES) return distinct;
    const inside = distinct.filter(this.isInside);
    if (inside.length <= MOST_INSIDE) return [...inside, ANY];
    return [commonStart(inside) + ANY, ANY];
  }
}

function commonStart(values: readonly string[]): string {
  const sorted = values.toSorted();
  const [first = "", last = ""] = [sorted[0], sorted.at(-1)];
  const length = first.split("").findIndex((character, index) => character !== last[index]);
  return length < 0 ? first : first.slice(0, length);
}
