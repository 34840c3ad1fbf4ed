import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../model/refusal.ts";
import { writeState } from "./state.ts";

const ITEM = /^(\d{12})-[\w-]+\.txt$/;

/**
 * Requests that wait their turn, one file each. Of all who try to remove a file only one succeeds,
 * and that caller has the request: so there is no lock for a killed caller to leave behind.
 */
export class Queue {
  readonly #dir: string;

  constructor(state: string) {
    this.#dir = join(state, "queue");
  }

  add(text: string): void {
    // Counting on from the newest keeps the order when the clock is set back.
    const place = Number(ITEM.exec(this.#names().at(-1) ?? "")?.[1] ?? 0) + 1;
    writeState(join(this.#dir, `${String(place).padStart(12, "0")}-${randomUUID()}.txt`), text);
  }

  /** The oldest first. */
  list(most = Number.POSITIVE_INFINITY): string[] {
    return this.#read(most, () => {});
  }

  take(most = Number.POSITIVE_INFINITY): string[] {
    return this.#read(most, unlinkSync);
  }

  #read(most: number, claim: (file: string) => void): string[] {
    const texts: string[] = [];
    for (const file of this.#names().map((name) => join(this.#dir, name))) {
      if (texts.length >= most) break;
      try {
        const text = readFileSync(file, "utf8");
        claim(file);
        texts.push(text);
      } catch (error) {
        if (codeOf(error) !== "ENOENT") throw error;
      }
    }
    return texts;
  }

  #names(): string[] {
    return (existsSync(this.#dir) ? readdirSync(this.#dir) : []).filter((name) => ITEM.test(name)).sort();
  }
}
