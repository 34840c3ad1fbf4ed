// Reads the commands of a check's blocks, and what each is expected to do.
import { relative } from "node:path";
import { parse } from "unbash";
import { readTags } from "../../assertions/tags.ts";
import { withinDeadline } from "../../model/deadline.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Feature, Suite } from "../../model/suite.ts";
import { type Fence, fencesOf, type Page, PageFault, readPage, withoutMargin } from "./page.ts";

export interface Step {
  command: string;
  /** Indexes into the page's lines: of its `$`, of its first line of output, and of its `[N]` if it has one. */
  at: number;
  outputAt: number;
  statusAt?: number;
  /** The index after its last line that is not blank. */
  end: number;
  output: string[];
  status: number;
}

export interface Block {
  page: Page;
  fence: Fence;
  /** The words of its claim. */
  text: string;
  rows: string[];
  steps: Step[];
}

const PROMPT = /^\$(?:[ \t\u00a0]|$)/;
const CONTINUATION = /^>(?: |$)/;
export const STATUS_LINE: RegExp = /^\[(\d{1,3})\]$/;

/** The feature file's own blocks, and then those of its examples. */
export function readBlocks({ configDir }: Suite, feature: Feature): Block[] {
  if (feature.fault) throw new PageFault(feature.fault);
  const own = readPage(feature.file, relative(configDir, feature.file));
  const found = (fencesOf(own) ?? []).map((fence) => ({ page: own, fence }));
  for (const { file, shown, anchor, line } of feature.examples ?? []) {
    const page = readPage(file, shown);
    const fences = fencesOf(page, anchor);
    if (!fences?.length) {
      const lacking = fences ? `console block${anchor ? ` under #${anchor}` : ""}` : `heading #${anchor}`;
      const cure = "name a section that has console blocks";
      throw new PageFault({ file: own.shown, line, problem: `${shown} has no ${lacking}`, cure });
    }
    found.push(...fences.map((fence) => ({ page, fence })));
  }
  const counts = new Map<string, number>();
  return found.map(({ page, fence }) => {
    const { text, rows, known } = readTags(fence.heading ?? "");
    const words = text || feature.name;
    const count = (counts.get(words) ?? 0) + 1;
    counts.set(words, count);
    const numbered = `${words}${count > 1 ? ` (block ${count})` : ""}${known ? " [known]" : ""}`;
    return { page, fence, text: numbered, rows, steps: stepsOf(page, fence) };
  });
}

export function stepsOf(page: Page, { open, close, marks, margin }: Fence): Step[] {
  const fault = (at: number, problem: string, cure: string): PageFault =>
    new PageFault({ file: page.shown, line: at + 1, problem, cure });
  const lineAt = (at: number): string => withoutMargin((page.lines[at] ?? "").trimEnd(), margin);
  const unclosed = (): PageFault => fault(open, "this console block is never closed", `end it with ${marks}`);
  if (close === undefined) throw unclosed();

  const steps: Step[] = [];
  let stray: number | undefined;
  for (let at = open + 1; at < close; ) {
    if (!PROMPT.test(lineAt(at))) {
      if (!/^(#|$)/.test(lineAt(at))) stray ??= at;
      at++;
      continue;
    }
    const typed = readCommand(lineAt, at, close);
    if (!typed) throw fault(at, "this here-document is never closed", "end it with its word, on a line of its own");
    const step = { at, outputAt: at + typed.length, command: typed.join("\n") };
    const output: string[] = [];
    for (at = step.outputAt; at < close && !PROMPT.test(lineAt(at)); at++) output.push(lineAt(at));
    // The next block's start would be taken for output, and `--update` would write over the prose between.
    if (output.some((line) => line.startsWith(marks))) throw unclosed();
    const end = step.outputAt + dropBlankEnd(output).length;
    const status = STATUS_LINE.exec(output.at(-1) ?? "")?.[1];
    if (status !== undefined) output.pop();
    const expected = dropBlankEnd(output).map((line) => line.replace(/^\\(?=\\*[$>](?:\s|$))/, ""));
    const statusAt = status === undefined ? undefined : end - 1;
    const isEmpty = typed.every((line) => /^\s*(#|$)/.test(line));
    if (!isEmpty || end > step.outputAt)
      steps.push({ ...step, end, statusAt, output: expected, status: Number(status ?? 0) });
  }
  if (steps.length === 0) throw fault(open, "this console block has no command", 'start each with "$ "');
  if (stray !== undefined) throw fault(stray, "this line comes before any command", 'start it with "$ ", or remove it');
  return steps;
}

function dropBlankEnd(lines: string[]): string[] {
  while (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Its lines as bash gets them. After a backslash and in a here-document, the `> ` may be left out. */
function readCommand(lineAt: (at: number) => string, start: number, close: number): string[] | undefined {
  const typed = [lineAt(start).slice(2)];
  const next = (): string => lineAt(start + typed.length);
  const hasNext = (): boolean => start + typed.length < close;
  let code = typed[0] ?? "";
  let documents = 0;
  for (;;) {
    const isOpen = /(?<!\\)(?:\\\\)*\\$/.test(code.slice(-1000));
    const words = isOpen || !code.includes("<<") ? [] : hereWords(code).slice(documents);
    for (const word of words) {
      const isMarked = CONTINUATION.test(next());
      do {
        if (!hasNext()) return undefined;
        typed.push(isMarked ? next().replace(CONTINUATION, "") : next());
      } while (typed.at(-1)?.replace(/^\t+/, "") !== word);
      documents++;
    }
    if (!hasNext() || !(isOpen || CONTINUATION.test(next()))) return typed;
    typed.push(next().replace(CONTINUATION, ""));
    code = code.includes("<<") ? typed.join("\n") : `${code}\n${typed.at(-1)}`;
  }
}

/** The words that end a command's here-documents, in order. */
function hereWords(code: string): string[] {
  const words: string[] = [];
  const collect = (_key: string, node: { type?: string; value?: string } | null): unknown => {
    if (node?.type === "HereDocDelimiter") words.push(node.value ?? "");
    return node;
  };
  withinDeadline(LIMITS.parseSec, () => JSON.stringify(parse(code), collect));
  return words;
}
