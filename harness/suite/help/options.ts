import type { Help } from "../../model/help.ts";
import type { Line } from "./lines.ts";
import type { Synopsis } from "./usage.ts";

type Use = NonNullable<ReturnType<Help["options"]["get"]>>;

const OPTION = /(?<=^|[\s,|/[(])--?[^\s,|/=[\]<()-][^\s,|/=[\]<().]*/g;
/** Some parsers give the value's type a column of its own, and some put it at the end. */
const VALUE_COLUMN = /^(?:[A-Z][A-Z_]+(?: RANGE.*)?|<.*>|\[\S+\|\S+\])$/;
const VALUE_NOTE = /\[(?:string|number|array|choices:)/;

/** What the tool's own options do with the word after them. */
export function readOptions(lines: readonly Line[], synopses: readonly Synopsis[]): Help["options"] {
  const options = new Map<string, Use>();
  for (const word of synopses.flatMap(({ words }) => words).filter((one) => /^\[-.*\]$/.test(one))) {
    for (const choice of word.slice(1, -1).split(/\|(?=-)/)) {
      const use = useOf(choice);
      // `[-abc]` is three flags.
      const isBundle = use === "flag" && /^-[A-Za-z]{2,}$/.test(choice);
      const names = isBundle ? [...choice.slice(1)].map((letter) => `-${letter}`) : [];
      for (const name of [...names, ...(choice.match(OPTION) ?? [])]) if (use) options.set(name, use);
    }
  }
  const isTypedAtEnd = lines.some(({ text }) => text.endsWith("[boolean]"));
  for (const [at, { text, indent }] of lines.entries()) {
    const columns = text.replace(/^\* +/, "").split(/ {2,}/);
    const count = columns.findIndex((column) => !/^--?[^\s-]/.test(column));
    if (count === 0) continue;
    const head = columns.slice(0, count < 0 ? undefined : count).join(" ");
    const next = lines[at + 1];
    const below = next && next.indent > indent && !next.text.startsWith("-") ? [next.text] : [];
    const after = [...(count < 0 ? [] : columns.slice(count)), ...below];
    const names: string[] = head.match(OPTION) ?? [];
    const use = listedUse(names, head, after, isTypedAtEnd);
    for (const name of names) if (use) options.set(name, use);
  }
  return options;
}

function listedUse(names: string[], head: string, after: string[], isTypedAtEnd: boolean): Use | undefined {
  const about = after.join(" ");
  if (names.includes("--help") || (names.includes("-h") && /\b(help|usage)\b/i.test(about))) return "prints help";
  if (VALUE_COLUMN.test(after[0] ?? "") || VALUE_NOTE.test(about)) return "takes a value";
  if (isTypedAtEnd) return /\[(boolean|count)\]/.test(about) ? "flag" : undefined;
  return useOf(head);
}

/** Undefined for a value that may be left out, and for words that may be a description. */
function useOf(head: string): Use | undefined {
  const rest = head
    .replace(OPTION, "")
    .replace(/\.\.\.|(?<=^|\s)[,|/]+(?=\s|$)/g, "")
    .trim();
  if (rest === "") return "flag";
  const values = new Set(rest.split(/,? +/));
  return values.size === 1 && !rest.startsWith("[") ? "takes a value" : undefined;
}
