import { stripVTControlCharacters } from "node:util";

/** A line of a help text. A blank one has no text. */
export interface Line {
  indent: number;
  text: string;
  /** It is the title of a drawn box. */
  isBoxTitle?: boolean;
}

/** A line, and the lines that are indented below it. */
export interface Section {
  title: Line;
  body: Line[];
}

const LONGEST_LINE = 2000;
const TAB_STOP = 8;
const BORDER = /^\s*(?:[╭┌┏╔╰└┗╚├┣┡╠][─━═]|\+[-=])(.*)$/;
const UNDERLINE = /^\s*[-=─━═]{3,}$/;

/** As a terminal would show it, less colours and drawn boxes. A box becomes a title with indented lines. */
export function linesOf(help: string): Line[] {
  return help
    .replace(/^\uFEFF/, "")
    .split(/\r*\n|\r/)
    .map((written) => stripVTControlCharacters(written.slice(0, LONGEST_LINE)))
    .map((coloured) => expandTabs(coloured.replace(/[^\b][\b]/g, "").replaceAll("\u00a0", " ")).trimEnd())
    .filter((shown) => !UNDERLINE.test(shown))
    .map(lineOf);
}

function lineOf(shown: string): Line {
  const border = BORDER.exec(shown)?.[1];
  if (border !== undefined) {
    const title = border.replace(/[\u2500-\u257f]|[-=]*\+|[-=]{2,}|^-/g, "").trim();
    return { indent: 0, text: title && `${title}:`, isBoxTitle: title !== "" };
  }
  const open = shown.replace(/^(\s*)\|(.*)\|$/, "$1 $2").replace(/[│┃║]/g, " ");
  return { indent: open.length - open.trimStart().length, text: open.trim() };
}

function expandTabs(line: string): string {
  return line.split("\t").reduce((left, right) => left + " ".repeat(TAB_STOP - (left.length % TAB_STOP)) + right);
}

/** The lines below a title. Where they are not indented, they end at the first blank line. */
export function bodyAt(lines: readonly Line[], at: number): Line[] {
  const { indent, text } = lines[at] as Line;
  const isFlush = text.endsWith(":") && lines[at + 1]?.text !== "" && lines[at + 1]?.indent === indent;
  const belongs = (line: Line): boolean =>
    isFlush ? line.text !== "" && !line.text.endsWith(":") : line.text === "" || line.indent > indent;
  let end = at + 1;
  while (end < lines.length && belongs(lines[end] as Line)) end++;
  return lines.slice(at + 1, end);
}

/** Cuts lines into sections, each of which starts at a line that is not indented below another. */
export function sectionsOf(lines: readonly Line[]): Section[] {
  const sections: Section[] = [];
  for (let at = 0; at < lines.length; at++) {
    const title = lines[at] as Line;
    if (title.text === "") continue;
    const body = bodyAt(lines, at);
    sections.push({ title, body });
    at += body.length;
  }
  return sections;
}

export function hasText({ text }: Line): boolean {
  return text !== "";
}
