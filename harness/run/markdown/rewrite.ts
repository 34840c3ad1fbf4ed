// Puts new output in a block, and keeps every other byte of the page.
import type { Rewrite } from "../rewrites.ts";
import { type Block, STATUS_LINE, type Step } from "./blocks.ts";
import { linesOf, type Mended } from "./match.ts";

export type NewOutputs = ReadonlyMap<Step, { output: readonly Mended[]; status: number }>;

export function rewriteBlock({ page, fence, steps }: Block, outputs: NewOutputs): Rewrite {
  const { lines, file, shown, source } = page;
  const { open, close = open, marks, margin } = fence;
  const lineEnd = /[\r\n]+$/.exec(lines[open] ?? "")?.[0] ?? "\n";
  const written = (text: string): string => (margin + text).trimEnd() + lineEnd;

  const pieces: string[][] = [];
  let longest = 0;
  let at = open + 1;
  for (const step of steps) {
    const { output, status } = outputs.get(step) ?? {};
    if (!output) continue;
    const texts = linesOf(output, step.output);
    for (const text of texts) longest = Math.max(longest, marksAtStart(text, marks));
    const fresh = output.map((line, index) =>
      typeof line === "number" && (index > 0 || !texts[0]?.startsWith(">"))
        ? (lines[step.outputAt + line] ?? "")
        : written(escaped(texts[index] ?? "", index)),
    );
    if (step.statusAt !== undefined && status === step.status) fresh.push(lines[step.statusAt] ?? "");
    else if (status !== 0 || STATUS_LINE.test(texts.at(-1) ?? "")) fresh.push(written(`[${status}]`));
    pieces.push(lines.slice(at, step.outputAt), fresh);
    at = step.end;
  }
  const fenced = (line = ""): string =>
    longest < marks.length ? line : line.replace(/`+|~+/, marks.charAt(0).repeat(longest + 1));
  const text = [fenced(lines[open]), ...pieces.flat(), ...lines.slice(at, close), fenced(lines[close])].join("");
  const from = lines.slice(0, open).join("").length;
  return { file, shown, source, from, to: from + lines.slice(open, close + 1).join("").length, text, line: open + 1 };
}

function marksAtStart(line: string, marks: string): number {
  return (marks.startsWith("`") ? /^\s*(`*)/ : /^\s*(~*)/).exec(line)?.[1]?.length ?? 0;
}

/** A backslash keeps a line of output from being read as a command, or as the rest of one. */
function escaped(line: string, index: number): string {
  const isTaken = /^(?:\\*\$|\\+>)(?:\s|$)/.test(line) || (index === 0 && /^>(?: |$)/.test(line));
  return isTaken ? `\\${line}` : line;
}
