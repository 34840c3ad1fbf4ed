import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Span } from "./spellings.ts";

/** The first would let a product's output switch the others off; the second reads files by their name. */
const UNWANTED = /filter-comments$|gcp$/;

/** Each hides its first group. The library knows only some URLs, and no key with a mark in front of each line. */
const OWN_SHAPES = [
  /:\/\/([^\s/:@"'<>]{0,256}:[^\s/"<>]{1,256}|[\w.~%+-]{20,256})@/dg,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:(?!-----)[\w\s+/=\\|#>:,-]){0,20000})/dg,
  /authorization\\?["']?[:=] ?\\?["']?(?:bearer|basic|token) ([\w.~+/=-]{8,})/dgi,
  /(?<![\w-])(eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{10,})/dg,
];

/** A colour code or an escape ends in a letter, after which the library would see no token begin. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: that is how a colour code starts
const GLUE = /(?:\x1b|\\u001b|\\e|\\033)\[[\d;]{0,20}m|\\[nrt](?=[a-zA-Z]{2,6}[_.-]|A[A-Z]{3})|%(?:20|3D|3A)/g;

/** On megabytes at once, some of the library's patterns overflow the stack. No token is longer than the overlap. */
const WINDOW = 256 * 1024;
const OVERLAP = 24 * 1024;

export interface Shapes {
  spans: Span[];
  /** What the library found. */
  tokens: Set<string>;
}

let found: { range: Span; message: Record<string, string> }[] = [];

// The rules are called directly: the library's runner keeps timing marks of every call, and slows as they pile up.
const context = {
  createTranslator: () => (_: string, data: object) => data,
  report: (finding: (typeof found)[number]) => found.push(finding),
};
const scanners = rules
  .filter(({ meta }) => !UNWANTED.test(meta.id))
  .map((rule) => rule.create(context as never, { enableIDScanRule: true }));

/** Finds well-known kinds of token, and credentials in URLs. */
export function shapesIn(text: string): Shapes {
  const shapes: Shapes = { spans: [], tokens: new Set() };
  for (let start = 0; start < text.length; start += WINDOW) {
    const { spans, tokens } = shapesInWindow(text.slice(start, start + WINDOW + OVERLAP));
    for (const [from, to] of spans) shapes.spans.push([start + from, start + to]);
    for (const token of tokens) shapes.tokens.add(token);
  }
  return shapes;
}

function shapesInWindow(text: string): Shapes {
  const content = text.replace(GLUE, (glue) => " ".repeat(glue.length));
  found = [];
  for (const scanner of scanners) void scanner.file?.({ content } as never);
  const shapes: Shapes = { spans: [], tokens: new Set() };
  for (const { range, message } of found) {
    const [token = ""] = Object.values(message);
    // The range of one rule starts at the name in front of the secret, and ends too soon.
    const at = content.indexOf(token, range[0]);
    // Credentials in a URL are hidden below, and its host stays readable.
    if (!message.CREDENTIAL && !message.URI) shapes.spans.push(at < 0 ? range : [at, at + token.length]);
    if (/^[\w./+=-]{20,300}$/.test(token)) shapes.tokens.add(token);
  }
  for (const shape of OWN_SHAPES)
    for (const { indices } of text.matchAll(shape)) shapes.spans.push(indices?.[1] as Span);
  return shapes;
}
