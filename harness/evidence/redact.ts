import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LoginPieces } from "./logins.ts";
import { listEntries } from "./seal.ts";
import { secretValues } from "./secret-values.ts";
import { type Span, Spellings } from "./spellings.ts";
import { shapesIn } from "./token-shapes.ts";

export const REDACTED = "[redacted]";

/** Takes secrets out of what becomes evidence. */
export interface Redactor {
  /** From now on these are hidden too, also in pieces. */
  addLogin(secrets: readonly string[]): void;
  text(text: string): string;
  /**
   * For a kept file, which may be binary or an archive. It rejects what it cannot look into,
   * and names to `onDrop` each such member that it left out of an archive.
   */
  bytes(bytes: Buffer, onDrop?: (member: string) => void): Promise<Buffer>;
}

/** Each token that was met is looked for in every later text, so there is a limit. */
const MOST_LEARNED = 20;

export function makeRedactor(passed: readonly string[]): Redactor {
  const known = new Spellings();
  for (const value of secretValues(process.env, passed)) known.add(value);
  const logins = new LoginPieces();
  const most = known.size + MOST_LEARNED;

  const hide = (whole: string, mask: (length: number) => string = () => REDACTED): string => {
    // Stars keep the columns of a screen.
    const text = replaceSpans(whole, logins.spansIn(whole), (length) => "*".repeat(length));
    const { spans, tokens } = shapesIn(text);
    // Elsewhere the same token may be broken over two lines, where its shape does not show.
    for (const token of tokens) if (known.size < most) known.add(token);
    return replaceSpans(text, spans.concat(known.spansIn(text)), mask);
  };
  return {
    addLogin(secrets) {
      for (const secret of secrets) logins.add(secret);
    },
    text: (text) => hide(text),
    bytes: async (bytes, onDrop = () => {}) => (await import("./redact-file.ts")).redactFile(bytes, { hide, onDrop }),
  };
}

/** For a folder that is no evidence and may outlive the run, such as an agent's config under `--keep`. */
export function redactInPlace(redactor: Redactor, dir: string): void {
  for (const [path, isFile] of listEntries(dir)) {
    const text = isFile ? readFileSync(join(dir, path), "latin1") : "";
    const clean = redactor.text(text);
    if (clean !== text) writeFileSync(join(dir, path), clean, "latin1");
  }
}

function replaceSpans(text: string, spans: Span[], mask: (length: number) => string): string {
  if (spans.length === 0) return text;
  const merged: Span[] = [];
  for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  const pieces = merged.map(([from, to], index) => text.slice(merged[index - 1]?.[1] ?? 0, from) + mask(to - from));
  return pieces.join("") + text.slice(merged.at(-1)?.[1]);
}
