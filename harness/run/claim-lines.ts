import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import { COMPLAINT } from "../assertions/dropped-lines.ts";
import { readTags } from "../assertions/tags.ts";
import { LIMITS } from "../model/limits.ts";
import type { TapEvent } from "../runners/tap-reader.ts";
import { TapReader } from "../runners/tap-reader.ts";

/** One piece of a shell check's output. */
export type Line =
  /** `comment` is the whole line, when the claim was found inside one. */
  | { type: "claim"; ok: boolean; text: string; rows: string[]; comment?: string; detail?: string }
  | Extract<TapEvent, { type: "skipped point" | "plan" | "bail" }>
  /** bash speaks of a line of a script. */
  | { type: "complaint"; text: string }
  | { type: "skip"; reason: string }
  | { type: "warning"; text: string }
  /** From the shell library: `#verify <verb> <rest>`. */
  | { type: "library"; verb: string; rest: string }
  | { type: "text"; text: string };

/** Finds the lines worth a closer look without splitting the rest, of which there may be gigabytes. */
const TELLING = `not ok|ok[^ ]{0,8} (?:\\d|-)|1\\.\\.\\d|Bail out!|skip: |warn - |#verify |TAP version|# Subtest|${COMPLAINT.source}`;
const OUTSIDE_TAP = new RegExp(TELLING, "g");
const INSIDE_TAP = new RegExp(`^  |^\\}|${TELLING}`, "gm");
const ONLY_FAILURES = /^not ok /gm;

/** Turns a stream of output into lines, in bounded memory. */
export class LineReader {
  readonly #decoder = new StringDecoder();
  readonly #tap: TapReader | undefined;
  #pending = "";

  /** With `onlyFailures`, all else is text. */
  constructor(
    private readonly onLine: (line: Line) => void,
    { onlyFailures = false } = {},
  ) {
    this.#tap = onlyFailures ? undefined : new TapReader((event) => this.#fromTap(event));
  }

  write(data: Buffer): void {
    const text = this.#pending + this.#decoder.write(data);
    const whole = text.lastIndexOf("\n") + 1;
    this.#read(text.slice(0, whole));
    this.#pending = shorten(text.slice(whole));
  }

  end(): void {
    const rest = this.#pending + this.#decoder.end();
    if (rest !== "") this.#read(`${rest}\n`);
    this.#pending = "";
    this.#tap?.end();
  }

  #read(text: string): void {
    for (let done = 0; done < text.length; ) {
      const telling = this.#tap ? (this.#tap.isOpen ? INSIDE_TAP : OUTSIDE_TAP) : ONLY_FAILURES;
      telling.lastIndex = done;
      const match = telling.exec(text);
      const start = match ? text.lastIndexOf("\n", match.index) + 1 : text.length;
      if (start > done) this.#pass({ type: "text", text: text.slice(done, start) });
      if (!match) return;
      done = text.indexOf("\n", match.index) + 1;
      const line = plain(shorten(text.slice(start, done - 1)));
      if (!this.#tap?.take(line)) this.#pass(parseLine(line) ?? { type: "text", text: text.slice(start, done) });
    }
  }

  #pass(line: Line): void {
    if (line.type !== "text" || line.text.trim() !== "") this.#tap?.flush();
    this.onLine(line);
  }

  #fromTap(event: TapEvent): void {
    if (event.type === "other") this.onLine(parseLine(event.line) ?? { type: "text", text: `${event.line}\n` });
    else if (event.type === "comment") this.onLine({ type: "text", text: `${event.line}\n` });
    else if (event.type !== "point") this.onLine(event);
    else {
      const own = claim(event.ok, event.name);
      const rows = [own.rows, ...event.parents.map((name) => readTags(name).rows)].find(({ length }) => length > 0);
      this.onLine({ ...own, rows: rows ?? [], detail: event.detail });
    }
  }
}

/** Keeps both ends of an overlong line, and any failure in the part between. */
function shorten(line: string): string {
  const keep = LIMITS.lineCharacters;
  if (line.length <= keep * 8) return line;
  const hadFailure = line.slice(keep - 10, 10 - keep).includes("not ok - ");
  return `${line.slice(0, keep)} [line truncated] ${hadFailure ? "not ok - " : ""}${line.slice(-keep)}`;
}

function plain(raw: string): string {
  return (raw.includes("\u001b") ? stripVTControlCharacters(raw) : raw).trimEnd();
}

/** A line that is no TAP. A pass must be exact. A failure counts however it comes: coloured, indented, or glued to other output. */
export function parseLine(raw: string): Line | undefined {
  const line = plain(raw);
  const after = (pattern: RegExp): string | undefined => pattern.exec(line)?.[1];
  const [, verb, rest = ""] = /^#verify (\S+) ?(.*)$/s.exec(line) ?? [];
  if (verb !== undefined) return { type: "library", verb, rest };

  const passed = after(/^ok (?:\d+ )?- +(\S.*)$/s);
  if (passed !== undefined) return claim(true, passed);
  const failed = after(/^\s*not ok\b(?: \d+)?(?: -)? *(.*)$/s) ?? after(/not ok (?:\d+ )?- (.*)$/s);
  if (failed !== undefined)
    return { ...claim(false, failed), comment: line.startsWith("# ") ? `${line}\n` : undefined };

  const bail = after(/^\s*Bail out!\s*(.*)$/s);
  if (bail !== undefined) return { type: "bail", reason: bail };
  const skip = after(/^skip: (.*)$/s);
  if (skip !== undefined) return { type: "skip", reason: skip };
  const warning = after(/^warn - (.*)$/s);
  if (warning !== undefined) return { type: "warning", text: warning };
  return line.startsWith("/") && COMPLAINT.test(line) ? { type: "complaint", text: line } : undefined;
}

function claim(ok: boolean, written: string): Extract<Line, { type: "claim" }> {
  const { text, rows, known } = readTags(written);
  return { type: "claim", ok, text: known ? `${text} [known]` : text, rows };
}
