import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import { LIMITS } from "../model/limits.ts";
import { splitNames } from "../model/words.ts";

/** One piece of a shell check's output. */
export type Line =
  /** `comment` is the whole line, when the claim was found inside one. */
  | { type: "claim"; ok: boolean; text: string; rows: string[]; comment?: string }
  /** A numbered test of another TAP producer that did not run. */
  | { type: "skipped point"; text: string }
  | { type: "plan"; count: number }
  | { type: "bail"; reason: string }
  /** bash could not run a line of a script. */
  | { type: "shell error"; text: string }
  | { type: "skip"; reason: string }
  | { type: "warning"; text: string }
  /** From the shell library: `#verify <verb> <rest>`. */
  | { type: "library"; verb: string; rest: string }
  | { type: "text"; text: string };

/** Finds the lines worth a closer look without splitting the rest, of which there may be gigabytes. */
const TELLING = /not ok|ok (?:\d|-)|1\.\.\d|Bail out!|skip: |warn - |#verify |: line \d+: /g;

const SHELL_ERROR =
  /: line \d+: .*(?:not found|No such file|Permission denied|syntax error|substitution|division by|here-document|redirect)/;
export const ONLY_FAILURES = /^not ok /gm;

/** Turns a stream of output into lines, in bounded memory. */
export class LineReader {
  readonly #decoder = new StringDecoder();
  #pending = "";

  constructor(
    private readonly onLine: (line: Line) => void,
    private readonly telling: RegExp = TELLING,
  ) {}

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
  }

  #read(text: string): void {
    let done = 0;
    this.telling.lastIndex = 0;
    for (let match = this.telling.exec(text); match; match = this.telling.exec(text)) {
      const start = text.lastIndexOf("\n", match.index) + 1;
      const end = text.indexOf("\n", match.index);
      const line = parseLine(shorten(text.slice(start, end)));
      if (line) {
        if (start > done) this.onLine({ type: "text", text: text.slice(done, start) });
        this.onLine(line);
        done = end + 1;
      }
      this.telling.lastIndex = end + 1;
    }
    if (done < text.length) this.onLine({ type: "text", text: text.slice(done) });
  }
}

/** Keeps both ends of an overlong line, and any failure in the part between. */
function shorten(line: string): string {
  const keep = LIMITS.lineCharacters;
  if (line.length <= keep * 8) return line;
  const hadFailure = line.slice(keep - 10, 10 - keep).includes("not ok - ");
  return `${line.slice(0, keep)} [line truncated] ${hadFailure ? "not ok - " : ""}${line.slice(-keep)}`;
}

/** A pass must be exact. A failure counts however it comes: coloured, indented, or glued to other output. */
export function parseLine(raw: string): Line | undefined {
  const line = (raw.includes("\u001b") ? stripVTControlCharacters(raw) : raw).trimEnd();
  const after = (pattern: RegExp): string | undefined => pattern.exec(line)?.[1];
  const [, verb, rest = ""] = /^#verify (\S+) ?(.*)$/s.exec(line) ?? [];
  if (verb !== undefined) return { type: "library", verb, rest };
  const skipped = after(/^ok \d+ (?:- )?((?:.*\s)?# *(?:SKIP|TODO)\b.*)$/is);
  if (skipped !== undefined) return { type: "skipped point", text: skipped };

  const passed = after(/^ok (?:\d+ )?- +(\S.*)$/s);
  if (passed !== undefined) return claim(true, passed);
  const failed = after(/^\s*not ok\b(?: \d+)?(?: -)? *(.*)$/s) ?? after(/not ok (?:\d+ )?- (.*)$/s);
  if (failed !== undefined)
    return { ...claim(false, failed), comment: line.startsWith("# ") ? `${line}\n` : undefined };

  const count = after(/^1\.\.(\d+)(?:\s+#.*)?$/);
  if (count !== undefined) return { type: "plan", count: Number(count) };
  const bail = after(/^\s*Bail out!\s*(.*)$/s);
  if (bail !== undefined) return { type: "bail", reason: bail };
  const skip = after(/^skip: (.*)$/s);
  if (skip !== undefined) return { type: "skip", reason: skip };
  if (SHELL_ERROR.test(line)) return { type: "shell error", text: line };
  const warning = after(/^warn - (.*)$/s);
  return warning === undefined ? undefined : { type: "warning", text: warning };
}

function claim(ok: boolean, written: string): Extract<Line, { type: "claim" }> {
  // Read as text, a typed `[row: b]` would give its pass to the rows of the `# proves:` header.
  const tag = /\[rows?:([^[\]]*)\]$/i.exec(written);
  return {
    type: "claim",
    ok,
    text: tag ? written.slice(0, tag.index).trimEnd() : written,
    rows: splitNames(tag?.[1] ?? ""),
  };
}
