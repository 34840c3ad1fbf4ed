// What a check prints must stay text in every format, and in the log of the CI job that prints the report.
import { withoutEscapes } from "../model/words.ts";

/** Controls, halves of a surrogate pair and the two non-characters: XML 1.0 has no way to write most of them. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\p{Cs}\u2028\u2029\uFFFE\uFFFF]/gu;
/** With `::` and `##[`, which GitHub's runner takes for commands. */
const MARKUP = /[&<>"']|(?<=:):|(?<=##)\[/g;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const NEEDS_CARE = /[^ !$-%(-9;=?-~]/;

/** Keeps lines and tabs, drops colours, and spells out whatever else cannot be shown. */
export function printable(text: string): string {
  return withoutEscapes(text)
    .replace(/\r+\n/g, "\n")
    .replace(UNPRINTABLE, (character) => {
      const hex = character.charCodeAt(0).toString(16);
      return hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, "0")}`;
    });
}

/** For the text and the quoted attributes of HTML and XML. */
export function escapeMarkup(text: string): string {
  if (!NEEDS_CARE.test(text)) return text;
  return printable(text).replace(MARKUP, (character) => ENTITIES[character] ?? `&#${character.charCodeAt(0)};`);
}

/** JSON, which is also YAML, without a raw control or a runner's command in it. */
export function quotedJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\x7f-\x9f\u2028\u2029]|(?<=##)\[/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
