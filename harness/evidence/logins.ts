import { SHORTEST_SECRET } from "./secret-values.ts";
import type { Span } from "./spellings.ts";

/** A screen wraps and cuts a long key, so every piece of this length counts. */
const PIECE = 12;
const WORD = /[!-~]+/g;

/** Finds the pieces of an agent's login. */
export class LoginPieces {
  readonly #lengths = new Set<number>();
  readonly #pieces = new Set<string>();

  add(login: string): void {
    const length = Math.min(PIECE, login.length);
    if (length < SHORTEST_SECRET) return;
    this.#lengths.add(length);
    for (let at = 0; at + length <= login.length; at++) this.#pieces.add(login.slice(at, at + length));
  }

  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (const { 0: word, index } of this.#pieces.size > 0 ? text.matchAll(WORD) : []) {
      for (const length of this.#lengths) {
        for (let at = 0; at + length <= word.length; at++)
          if (this.#pieces.has(word.slice(at, at + length))) spans.push([index + at, index + at + length]);
      }
    }
    return spans;
  }
}
