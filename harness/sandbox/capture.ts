import { LIMITS, megabytes } from "../model/limits.ts";

/** Collects output up to the limit, and says so when there was more. */
export class Capture {
  readonly #chunks: Buffer[] = [];
  #bytes = 0;

  add(data: Buffer): void {
    const room = LIMITS.outputBytes - this.#bytes;
    if (room > 0) this.#chunks.push(Buffer.from(data.subarray(0, room)));
    this.#bytes += data.length;
  }

  get truncated(): boolean {
    return this.#bytes > LIMITS.outputBytes;
  }

  text(): string {
    const text = Buffer.concat(this.#chunks).toString();
    return this.truncated ? text + TRUNCATED : text;
  }
}

export const TRUNCATED = `\n[output truncated at ${megabytes(LIMITS.outputBytes)}]\n`;
