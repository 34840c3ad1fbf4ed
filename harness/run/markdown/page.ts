// Finds the `console` blocks of a Markdown file, and the very lines on which they stand.
import GithubSlugger from "github-slugger";
import type { Token, Tokens } from "marked";
import { LIMITS } from "../../model/limits.ts";
import { describeLost, type LostAssertion } from "../../model/lost.ts";
import { Refusal } from "../../model/refusal.ts";
import { lexBlocks, plainText, slugOf } from "../../suite/markdown.ts";
import { readText } from "../../suite/text.ts";

export interface Page {
  file: string;
  shown: string;
  source: string;
  /** Each with its line end, so that together they are the source. */
  lines: string[];
  frontMatter?: string;
  parts: (Heading | Fence)[];
}

interface Heading {
  type: "heading";
  depth: number;
  text: string;
}

export interface Fence {
  type: "fence";
  heading: string | undefined;
  /** Indexes into the page's lines. `close` is absent when it is never closed. */
  open: number;
  close: number | undefined;
  /** Its backticks or tildes. */
  marks: string;
  /** What the lists and quotes around it put in front of each of its lines. */
  margin: string;
}

export class PageFault extends Refusal {
  constructor(readonly lost: LostAssertion) {
    super(describeLost(lost));
  }
}

const OPENER = /(?:```|~~~)[ \t]*console(?![\w-])/i;
/** The parser keeps no positions. So each line that may open a block is given its index, after this character. */
const INDEX = "\uE000";

export function readPage(file: string, shown: string): Page {
  return parsePage(readText(file, { keepMark: true, most: LIMITS.markdownBytes }), file, shown);
}

export function parsePage(source: string, file: string, shown: string): Page {
  const lines: string[] = source.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
  const bare = lines.map((line, at) => (at === 0 ? line.replace(/^\uFEFF/, "") : line).trimEnd());
  const first = bare.findIndex((line) => line !== "");
  const hasKeys = bare[first] === "---" && /^(?:#.*\n|\n)*["']?[\w-]+["']? *:/.test(bare.slice(first + 1).join("\n"));
  const end = hasKeys ? bare.indexOf("---", first + 1) : -1;
  // Blank lines stand in for those before it, so that a fault in it is told by its line in the file.
  const frontMatter = end < 0 ? undefined : "\n".repeat(first + 1) + bare.slice(first + 1, end).join("\n");
  const indexed = bare.map((line, at) => (at <= end ? "" : OPENER.test(line) ? `${line} ${INDEX}${at}` : line));

  const parts: Page["parts"] = [];
  let heading: string | undefined;
  for (const token of inOrder(lexBlocks(indexed.join("\n"), file))) {
    if (token.type === "heading") {
      heading = plainText(token.text.split(INDEX)[0]);
      parts.push({ type: "heading", depth: token.depth, text: heading });
    } else if (token.type === "code" && /^console(?![\w-])/i.test(token.lang ?? ""))
      parts.push({ type: "fence", heading, ...positionOf(token as Tokens.Code, bare) });
  }
  return { file, shown, source, lines, frontMatter, parts };
}

function* inOrder(tokens: readonly Token[]): Generator<Token> {
  for (const token of tokens) {
    if (token.type === "list") yield* inOrder(token.items);
    else if (token.type === "list_item" || token.type === "blockquote") yield* inOrder(token.tokens ?? []);
    else yield token;
  }
}

function positionOf({ lang = "", raw }: Tokens.Code, bare: readonly string[]): Omit<Fence, "type" | "heading"> {
  const open = Number(lang.split(INDEX).at(-1));
  const [, before = "", marks = "```"] = /^([^`~]*)(`+|~+)/.exec(bare[open] ?? "") ?? [];
  const margin = before.replace(/[^>\t]/g, " ");
  const last = open + raw.trim().split("\n").length - 1;
  const closer = withoutMargin(bare[last] ?? "", margin).trim();
  const isClosed = last > open && closer.startsWith(marks) && /^(`+|~+)$/.test(closer);
  return { open, close: isClosed ? last : undefined, marks, margin };
}

/** Taken from the source, because the parser turns the tabs in a list into spaces. */
export function withoutMargin(line: string, margin: string): string {
  let at = 0;
  for (const mark of margin) {
    if (mark === ">") at += /^[ \t]*>/.exec(line.slice(at))?.[0].length ?? 0;
    else if (line[at] === mark) at++;
    else if (mark === "\t") at += /^ {0,4}/.exec(line.slice(at))?.[0].length ?? 0;
  }
  return line.slice(at);
}

/** Those under a heading and its subheadings, or all. Undefined without that heading. */
export function fencesOf({ parts }: Page, anchor?: string): Fence[] | undefined {
  const fences = (some: Page["parts"]): Fence[] => some.filter((part) => part.type === "fence");
  if (anchor === undefined) return fences(parts);
  const slugger = new GithubSlugger();
  const headings = parts.filter((part) => part.type === "heading");
  const heading =
    headings.find(({ text }) => slugger.slug(text) === anchor) ??
    headings.find(({ text }) => slugOf(text) === slugOf(anchor));
  if (!heading) return undefined;
  const rest = parts.slice(parts.indexOf(heading) + 1);
  const end = rest.findIndex((part) => part.type === "heading" && part.depth <= heading.depth);
  return fences(rest.slice(0, end < 0 ? undefined : end));
}
