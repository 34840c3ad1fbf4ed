// `run --verbose`: shows what a check does while it does it.
import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import type { CheckEvent } from "../model/check.ts";
import { describeExit } from "../model/exit.ts";
import { LIMITS } from "../model/limits.ts";

const POLL_MS = 100;
const READ_BYTES = 64 * 1024;

/** A file into which a command is still printing. */
interface Followed {
  file: string;
  descriptor?: number;
  decoder: StringDecoder;
  /** The end of a line is still to come. */
  pending: string;
}

export class LiveView {
  readonly #followed = new Map<string, Followed[]>();
  readonly #timer = setInterval(() => this.#poll(), POLL_MS).unref();
  #room = LIMITS.outputBytes;

  /** `show` gets whole lines, several at a time, so that a secret that spans lines can be redacted. */
  constructor(private readonly show: (mark: string, lines: string) => void) {}

  hear(event: CheckEvent): void {
    switch (event.type) {
      case "began":
      case "tests":
      case "server":
        this.#say("$", event.command);
        this.#follow(event.command, event.output);
        break;
      case "command":
        if (!this.#finish(event.command)) {
          this.#say("$", event.command);
          this.#say("|", event.output);
        }
        this.#say("->", `${describeExit(event.exit)} in ${event.ms} ms`);
        break;
      case "claim":
        this.#say(event.ok ? "held:" : "failed:", event.text);
        break;
      case "output":
        this.#say("|", event.text);
        break;
      case "note":
        this.#say("note:", event.text);
    }
  }

  close(): void {
    clearInterval(this.#timer);
    for (const command of this.#followed.keys()) while (this.#finish(command));
  }

  #follow(command: string, file: string): void {
    const followed = { file, decoder: new StringDecoder(), pending: "" };
    this.#followed.set(command, [...(this.#followed.get(command) ?? []), followed]);
  }

  #finish(command: string): boolean {
    const followed = this.#followed.get(command)?.shift();
    if (!followed) return false;
    this.#read(followed, true);
    if (followed.descriptor !== undefined) closeSync(followed.descriptor);
    return true;
  }

  #poll(): void {
    for (const followed of [...this.#followed.values()].flat()) this.#read(followed, false);
  }

  #read(followed: Followed, isLast: boolean): void {
    followed.descriptor ??= existsSync(followed.file) ? openSync(followed.file, "r") : undefined;
    const buffer = Buffer.alloc(READ_BYTES);
    while (followed.descriptor !== undefined && followed.pending.length < this.#room) {
      const bytes = readSync(followed.descriptor, buffer);
      if (bytes === 0) break;
      followed.pending += followed.decoder.write(buffer.subarray(0, bytes));
    }
    const whole = isLast ? followed.pending.length : followed.pending.lastIndexOf("\n") + 1;
    this.#say("|", followed.pending.slice(0, whole));
    followed.pending = followed.pending.slice(whole);
  }

  #say(mark: string, text: string): void {
    if (text.trim() === "" || this.#room <= 0) return;
    this.#room -= text.length;
    this.show(mark, text.replace(/^\n+/, "").trimEnd());
    if (this.#room <= 0) this.show("note:", "it has printed too much to show; the rest is left out");
  }
}
