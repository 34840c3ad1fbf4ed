import { secretValues } from "./secret-values.ts";
import { type Span, Spellings } from "./spellings.ts";
import { shapesIn } from "./token-shapes.ts";

export const REDACTED = "[redacted]";

/** Takes secrets out of what becomes evidence. */
export interface Redactor {
  text(text: string): Promise<string>;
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
  const most = known.size + MOST_LEARNED;

  const hide = (text: string, mask: (length: number) => string = () => REDACTED): string => {
    const { spans, tokens } = shapesIn(text);
    // Elsewhere the same token may be broken over two lines, where its shape does not show.
    for (const token of tokens) if (known.size < most) known.add(token);
    return replaceSpans(text, spans.concat(known.spansIn(text)), mask);
  };
  return {
    text: async (text) => hide(text),
    bytes: async (bytes, onDrop = () => {}) => (await import("./redact-file.ts")).redactFile(bytes, { hide, onDrop }),
  };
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
