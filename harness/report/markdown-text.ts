// Foreign text in Markdown, where it has to stay text.
import { excerpt, oneLine } from "../model/words.ts";
import { escapeMarkup, printable } from "./escape.ts";
import { withoutCommands } from "./github.ts";

export const MARKS = { good: "✅", mixed: "🟡", bad: "❌" };

/** GitHub finds mentions, issues, addresses and emoji after it has rendered a page. No escape stops that, and only code does. */
const FOUND_BY_GITHUB = /@\w|#\d|\bgh-\d|:\/\/|(?<![a-z\d]):[\w+-]+:/i;
/** Such a thing with all that clings to it, so that two spans of code never touch. */
const WORDS = /([\w@#/.:+%=?~-]+)/;
const MARKUP = /[\\`*_[\]<>&|~#$@]|:(?=\S)|(?<=www)\./g;

/** No markup, link, mention or emoji comes of it. */
export function inline(text: string): string {
  let [written, plain] = ["", ""];
  for (const piece of flat(text).split(WORDS)) {
    if (FOUND_BY_GITHUB.test(piece)) {
      const word = piece.replace(/(?<=\w)[.?]+$/, "");
      written += `${plain.replace(MARKUP, "\\$&")}\`${word}\``;
      plain = piece.slice(word.length);
    } else plain += piece;
  }
  return written + plain.replace(MARKUP, "\\$&");
}

/** A span of code, in more backticks than it holds. */
export function code(text: string): string {
  const content = withoutCommands(flat(text)) || " ";
  const fence = "`".repeat(1 + Math.max(0, ...(content.match(/`+/g) ?? []).map((run) => run.length)));
  return fence.length > 1 ? `${fence} ${content} ${fence}` : `${fence}${content}${fence}`;
}

/** Lines as they are. It has to stand outside any list, where only its closing tag can end it. */
export function preformatted(text: string, most: number): string {
  return `<pre>\n${escapeMarkup(excerpt(text, most)).replaceAll("&quot;", '"').replaceAll("&#39;", "'")}\n</pre>`;
}

function flat(text: string): string {
  return printable(oneLine(excerpt(text, 1000))).trim();
}
