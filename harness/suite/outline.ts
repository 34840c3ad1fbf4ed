// The headings of a Markdown page as a reader sees them, and the anchors that lead to them.

import Slugger from "github-slugger";
import { Lexer, type Token, type Tokens } from "marked";
import { plainText, slugOf } from "./markdown.ts";

/** A heading, written in Markdown or in HTML. */
export interface Part {
  depth: number;
  /** Without markup, emoji and a final colon. */
  title: string;
  /** As GitHub makes it. */
  anchor: string;
  /** What stands between it and the next heading. */
  blocks: Token[];
}

const HTML_HEADING = /<h([1-6])\b[^<>]*>(.{0,2000}?)<\/h\1>/gis;
const DECORATION =
  /(?<![\w:]):[a-z_+-][\w+-]*:(?![\w])|:\d+:|\p{Extended_Pictographic}|\p{Emoji_Modifier}|\p{Regional_Indicator}|\uFE0F|\u200D|\{#[^{}]*\}/gu;
/** The inline lexer's time is not linear. */
const LONGEST_INLINE = 1000;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " " };

export function outlineOf(blocks: readonly Token[]): Part[] {
  const slugger = new Slugger();
  const parts: Part[] = [];
  const add = (depth: number, markdown: string): void => {
    const shown = shownText(markdown);
    parts.push({ depth, title: undecorated(shown), anchor: slugger.slug(shown), blocks: [] });
  };
  for (const block of blocks) {
    if (block.type === "heading") add(block.depth, block.text);
    else if (block.type !== "html") parts.at(-1)?.blocks.push(block);
    else if (!block.raw.trimStart().startsWith("<!--"))
      for (const [, depth, inner = ""] of block.raw.matchAll(HTML_HEADING)) add(Number(depth), inner.trim());
  }
  return parts;
}

/** The parts below one, at any depth. */
export function partsBelow(outline: readonly Part[], part: Part): Part[] {
  const rest = outline.slice(outline.indexOf(part) + 1);
  const end = rest.findIndex(({ depth }) => depth <= part.depth);
  return end < 0 ? rest : rest.slice(0, end);
}

/** The heading that a config names, by its words or by its anchor. */
export function partNamed(outline: readonly Part[], name: string): Part | undefined {
  const words = slugOf(undecorated(name));
  return (
    outline.find(({ anchor }) => anchor === name.toLowerCase()) ??
    outline.find(({ title }) => words !== "" && slugOf(title) === words)
  );
}

export function firstParagraph(blocks: readonly Token[]): string {
  for (const block of blocks) {
    const text = block.type === "paragraph" ? shownText(block.text).replace(/\s+/g, " ").trim() : "";
    if (text !== "") return text;
  }
  return "";
}

/** The text of inline Markdown, without images and tags. */
export function shownText(markdown: string): string {
  const textOf = (token: Token): string => {
    if (token.type === "image") return "";
    if (token.type === "br" || token.type === "html") return token.type === "br" || /^<br/i.test(token.raw) ? " " : "";
    const { tokens, text = "" } = token as Tokens.Generic;
    if (tokens) return tokens.map(textOf).join("");
    return token.type === "codespan"
      ? text
      : text.replace(/&(\w+);/g, (all: string, name: string) => ENTITIES[name] ?? all);
  };
  if (markdown.length > LONGEST_INLINE) return plainText(markdown);
  // The page's link definitions are not at hand.
  const unlinked = markdown
    .replace(/!\[[^[\]]*\](?:\[[^[\]]*\]|\([^()]*\))/g, "")
    .replace(/\[([^[\]]*)\]\[[^[\]]*\]/g, "$1");
  return Lexer.lexInline(unlinked).map(textOf).join("");
}

export function undecorated(text: string): string {
  return text.replace(DECORATION, "").replace(/\s+/g, " ").trim().replace(/ ?:$/, "");
}
