/** From one offset of a text up to another. */
export type Span = [from: number, to: number];

/** A line that a screen wrapped, or output that came in two writes and was marked line by line. */
const BREAK = String.raw`(?:\r?\n(?:  \| |# |> | {1,4})?)?`;
const ESCAPES: Record<string, string> = {
  "\t": String.raw`\\t| `,
  " ": String.raw`\+`,
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
};
/** A pattern for a whole key of some kilobytes would be too large to compile. */
const PIECE = 64;
const CUT = /\n(?: {2}\| | {4})?\[(?:\d+ characters left out|output truncated at \d+ MB)\]\n?(?: {2}\| | {4})?/g;
const SHORTEST_REMNANT = 4;

/** Finds known values, also quoted for a shell, escaped for JSON or a URL, in base64, broken over lines or cut short. */
export class Spellings {
  readonly #values = new Set<string>();
  readonly #patterns: RegExp[] = [];

  get size(): number {
    return this.#values.size;
  }

  add(value: string): void {
    if (this.#values.has(value)) return;
    this.#values.add(value);
    const characters = [...value];
    for (let at = 0; at < characters.length; at += PIECE) {
      const piece = characters.slice(Math.max(0, Math.min(at, characters.length - PIECE)), at + PIECE);
      this.#patterns.push(new RegExp(piece.map(spelt).join(BREAK), "g"));
    }
  }

  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (const pattern of this.#patterns)
      for (let match = pattern.exec(text); match; match = pattern.exec(text))
        spans.push([match.index, pattern.lastIndex]);
    for (const value of this.#values) {
      // The last characters of base64 depend on what follows.
      const encoded = Buffer.from(value)
        .toString("base64")
        .slice(0, Math.floor((Buffer.byteLength(value) * 4) / 3));
      for (let at = text.indexOf(encoded); at >= 0; at = text.indexOf(encoded, at + encoded.length))
        spans.push([at, at + encoded.length]);
    }
    for (const cut of this.#values.size > 0 ? text.matchAll(CUT) : [])
      for (const value of this.#values) spans.push(...remnants(text, cut.index, cut.index + cut[0].length, value));
    return spans;
  }
}

function spelt(character: string, index: number): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  const bytes = [...Buffer.from(character)];
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  const hex = (byte: number): string => byte.toString(16).padStart(2, "0");
  const anyCase = (digits: string): string => digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const ways = [
    units.map((unit) => `\\u${unit}`).join(""),
    units.map((unit) => `\\\\u${anyCase(unit)}`).join(""),
    bytes.map((byte) => `%${anyCase(hex(byte))}`).join(""),
    bytes.map((byte) => `\\\\${byte.toString(8).padStart(3, "0")}`).join(""),
    // A kept file is read byte by byte.
    ...(bytes.length > 1 ? [bytes.map((byte) => `\\x${hex(byte)}`).join("")] : []),
  ];
  if (ESCAPES[character]) ways.push(ESCAPES[character]);
  const quoting = String.raw`[\\'"]{0,6}`;
  return `${index === 0 ? "" : quoting}(?:${ways.join("|")})${/['"]/.test(character) ? quoting : ""}`;
}

/** What is left of a value on either side of a cut. */
function remnants(text: string, from: number, to: number, value: string): Span[] {
  const spans: Span[] = [];
  for (let length = SHORTEST_REMNANT; length < value.length; length++) {
    if (text.endsWith(value.slice(0, length), from)) spans.push([from - length, from]);
    if (text.startsWith(value.slice(-length), to)) spans.push([to, to + length]);
  }
  return spans;
}
