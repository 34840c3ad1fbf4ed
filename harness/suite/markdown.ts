import { Lexer, type Token, type Tokens } from "marked";
import { withinDeadline } from "../model/deadline.ts";
import { LIMITS, TOO_DEEP } from "../model/limits.ts";
import { Refusal } from "../model/refusal.ts";
import { readText } from "./text.ts";

export interface Heading {
  depth: number;
  text: string;
}

export function readBlocks(file: string): Token[] {
  return lexBlocks(readText(file, { most: LIMITS.markdownBytes }).replace(/\r\n?/g, "\n"), file);
}

export function isMarkdown(file: string): boolean {
  return /\.(md|markdown|mdx|mdc)$/i.test(file);
}

/** `file` is for messages. */
export function lexBlocks(text: string, file: string): Token[] {
  const lexer = new Lexer();
  const lex = lexer.blockTokens.bind(lexer);
  let depth = 0;
  // The lexer calls this for what is inside each quote and list item.
  lexer.blockTokens = ((...args: Parameters<typeof lex>) => {
    if (depth++ > LIMITS.nesting) throw new Refusal(`cannot read ${file}: ${TOO_DEEP}`);
    const blocks = lex(...args);
    depth--;
    return blocks;
  }) as typeof lex;
  // Blocks are all we read, and skipping the inline pass saves most of the time.
  const blocks = withinDeadline(LIMITS.parseSec, () => lexer.blockTokens(text, []));
  if (blocks) return blocks;
  throw new Refusal(`cannot read ${file}: its Markdown takes over the limit of ${LIMITS.parseSec} s to parse`);
}

export function headingsOf(blocks: readonly Token[]): Heading[] {
  return blocks.filter(isHeading).map(({ depth, text }) => ({ depth, text: plainText(text) }));
}

/** The top-level list items under a heading, its subsections included. Undefined without that heading. */
export function bulletsUnder(blocks: readonly Token[], title: string): string[] | undefined {
  const start = blocks.findIndex((block) => isHeading(block) && slugOf(plainText(block.text)) === slugOf(title));
  if (start < 0) return undefined;
  const { depth } = blocks[start] as Tokens.Heading;
  const rest = blocks.slice(start + 1);
  const end = rest.findIndex((block) => isHeading(block) && block.depth <= depth);
  return rest
    .slice(0, end < 0 ? undefined : end)
    .flatMap((block) => (block.type === "list" ? (block as Tokens.List).items : []))
    .map(leadOfItem);
}

/** A list item's first paragraph. */
export function leadOfItem({ tokens }: Tokens.ListItem): string {
  return tokens.find(({ type }) => type === "text" || type === "paragraph")?.raw.trim() ?? "";
}

/** Without link targets and emphasis, on one line. */
export function plainText(markdown: string): string {
  return markdown
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/\*\*|__|`/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

export function slugOf(text: string): string {
  return (
    text
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).join("-");
}

function isHeading(block: Token): block is Tokens.Heading {
  return block.type === "heading";
}
